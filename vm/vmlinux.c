#include "vm/vmlinux.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "vm/arch.h"
#include "vm/image.h"

#define BANNER "Linux version "
#define LONGEST_BANNER 512

/*
 * A banner reads "RELEASE (USER@HOST) (COMPILER) #BUILD DATE". A bzImage's header has it without
 * the compiler, and an arm64 Image has all of it. So either holds both halves.
 */
static bool has_banner(struct mapping image, const char *banner, const char *build)
{
	size_t builder_end = strcspn(banner, ")");

	return memmem(image.bytes, image.size, banner, builder_end + 1) &&
	       memmem(image.bytes, image.size, build, strlen(build));
}

static bool is_source_of(struct mapping image, const char *path)
{
	struct mapping vmlinux = map_file(path);
	const char *at = vmlinux.bytes, *end = at + vmlinux.size;
	bool is_decided = false, is_same = false;

	while (!is_decided && (at = memmem(at, (size_t)(end - at), BANNER, strlen(BANNER)))) {
		at += strlen(BANNER);

		AUTO_FREE char *banner = format("%.*s", (int)MIN(end - at, LONGEST_BANNER), at);
		banner[strcspn(banner, "\n")] = '\0';

		/* A placeholder without a build number is linked in too. */
		const char *build = strstr(banner, ") #");
		is_decided = build && build[strlen(") #")] != ' ';
		is_same = is_decided && has_banner(image, banner, build + strlen(") "));
	}
	unmap_file(vmlinux);
	return is_same;
}

char *cache_folder(void)
{
	const char *cache = getenv("PERFIDY_CACHE"), *caches = getenv("XDG_CACHE_HOME");

	if (cache && *cache)
		return format("%s", cache);
	return caches && *caches ? format("%s/perfidy", caches)
				 : format("%s/.cache/perfidy", getenv("HOME") ?: "");
}

char *vmlinux_build_folder(const char *vmlinux)
{
	char *folder = format("%.*s", (int)(strrchr(vmlinux, '/') - vmlinux), vmlinux);
	AUTO_FREE char *path = format("%s/" BUILD_FOLDER_NOTE, folder);
	AUTO(text) note = { 0 };
	struct error ignored;

	if (file_read(path, PATH_MAX, &note, &ignored) && note.length) {
		free(folder);
		folder = format("%.*s", (int)strcspn(note.data, "\n"), note.data);
	}
	return folder;
}

char *vmlinux_find(const struct target *target)
{
	char *folder = target->is_host ? NULL : realpath(target->image, NULL), *found = NULL;
	struct error ignored;
	struct image image;

	if (!folder || !image_open(&image, folder, &ignored)) {
		free(folder);
		return NULL;
	}

	char *name = strrchr(folder, '/'), *cache = cache_folder();
	AUTO_FREE char *build = vmlinux_build_folder(folder);

	*name++ = '\0';

	const char *release = strchrnul(name, '-'); /* as in "vmlinuz-6.1.0-9-amd64" */
	char *candidates[] = {
		format("%s/vmlinux", folder),
		format("%s/vmlinux", build),
		format("%s/vmlinux%s", folder, release),
		format("%s/../../../vmlinux", folder),
		format("%s/build/vmlinux", folder),
		format("%s/fault-%s/build/vmlinux", cache, target->arch),
		format("%s/debug-%s/build/vmlinux", cache, target->arch),
	};
	for_each_in_array(candidate, candidates) {
		if (!found && arch_of_binary(*candidate) && is_source_of(image.plain, *candidate))
			found = realpath(*candidate, NULL);
		free(*candidate);
	}
	image_close(&image);
	free(cache);
	free(folder);
	return found;
}
