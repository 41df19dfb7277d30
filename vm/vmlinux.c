#include "vm/vmlinux.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "vm/arch.h"
#include "vm/cache.h"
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
	AUTO(mapping) vmlinux = map_file(path);
	const char *at = vmlinux.bytes, *end = at + vmlinux.size;

	if (!arch_of_elf(vmlinux))
		return false;
	while ((at = memmem(at, (size_t)(end - at), BANNER, strlen(BANNER)))) {
		at += strlen(BANNER);

		AUTO_FREE char *banner = format("%.*s", (int)MIN(end - at, LONGEST_BANNER), at);
		banner[strcspn(banner, "\n")] = '\0';

		/* A placeholder without a build number is linked in too. */
		const char *build = strstr(banner, ") #");
		if (build && build[strlen(") #")] != ' ')
			return has_banner(image, banner, build + strlen(") "));
	}
	return false;
}

char *vmlinux_build_folder(const char *vmlinux)
{
	int length = (int)(strrchr(vmlinux, '/') - vmlinux);
	AUTO_FREE char *path = format("%.*s/" BUILD_FOLDER_NOTE, length, vmlinux);
	AUTO(text) note = { 0 };
	struct error ignored;

	if (file_read(path, PATH_MAX, &note, &ignored) && note.length)
		return format("%.*s", (int)strcspn(note.data, "\n"), note.data);
	return format("%.*s", length, vmlinux);
}

char *vmlinux_find(const struct target *target)
{
	AUTO_FREE char *folder = target->is_host ? NULL : realpath(target->image, NULL);
	AUTO(image) image = { 0 };
	struct error ignored;

	if (!folder || !image_open(&image, folder, &ignored))
		return NULL;

	AUTO_FREE char *build = vmlinux_build_folder(folder), *cache = cache_folder();
	char *name = strrchr(folder, '/'), *found = NULL;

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
		if (!found && is_source_of(image.plain, *candidate))
			found = realpath(*candidate, NULL);
		free(*candidate);
	}
	return found;
}
