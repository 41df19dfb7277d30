#include "fuzzer/store/kept_kernel.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "vm/kernel_config.h"
#include "vm/vmlinux.h"

#define CONFIG_MARK "# From "
#define LARGEST_IMAGE ((size_t)1 << 30)
#define LARGEST_COPIED_VMLINUX ((off_t)256 << 20)

static bool read_image(struct kernel_image *image, const char *path, struct error *error)
{
	struct utsname machine;
	bool is_read = true;

	*image = (struct kernel_image){ 0 };
	if (path)
		is_read = file_read(path, LARGEST_IMAGE, &image->bytes, error);
	else if (uname(&machine) == 0)
		text_add(&image->bytes, "%s %s", machine.release, machine.version);
	snprintf(image->hash, sizeof(image->hash), "%016" PRIx64,
		 hash_bytes(text_string(&image->bytes), image->bytes.length));
	return is_read;
}

bool kernel_image_read(struct kernel_image *image, const struct target *target, struct error *error)
{
	return read_image(image, target->is_host ? NULL : target->image, error);
}

static bool holds(const char *path, const struct kernel_image *image)
{
	struct kernel_image kept;
	struct error ignored;
	bool is_same = read_image(&kept, path, &ignored) && strcmp(kept.hash, image->hash) == 0;

	text_free(&kept.bytes);
	return is_same;
}

/* Before a boot only the image's name, as in "vmlinuz-6.1.0-9-amd64", can tell the release. */
static bool keep_config(const struct target *target, const char *staged, struct error *error)
{
	const char *dash = strchr(basename(target->image), '-');
	AUTO(text) config = { 0 }, origin = { 0 }, kept = { 0 };

	if (kernel_config_find(target, dash && isdigit((unsigned char)dash[1]) ? dash + 1 : "",
			       &config, &origin)) {
		text_add(&kept, CONFIG_MARK);
		text_add_plain(&kept, text_string(&origin));
		text_add(&kept, "\n%s", text_string(&config));
	}
	return !kept.length || save_text(staged, "config", &kept, error);
}

static void copy_if_small(const char *from, const char *to)
{
	AUTO_CLOSE int source = open(from, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fstat(source, &status) == 0 && status.st_size <= LARGEST_COPIED_VMLINUX &&
	    !file_copy(source, to))
		unlink(to);
}

/* A build replaces the file rather than writes to it, so a hard link is as good as a copy. */
static bool keep_vmlinux(const char *vmlinux, const char *build, const char *staged,
			 struct error *error)
{
	AUTO_FREE char *kept = format("%s/vmlinux", staged);
	struct text note = { 0 };

	if (link(vmlinux, kept) != 0)
		copy_if_small(vmlinux, kept);
	text_add(&note, "%s\n", build);
	return save_text(staged, BUILD_FOLDER_NOTE, &note, error);
}

static bool stage(const struct kernel_image *image, const struct target *target, const char *staged,
		  struct error *error)
{
	AUTO_FREE char *path = format("%s/" KEPT_IMAGE, staged), *vmlinux = vmlinux_find(target);
	AUTO_FREE char *build = vmlinux ? vmlinux_build_folder(vmlinux) : NULL;

	return folder_create(staged, error) &&
	       file_write(path, image->bytes.data, image->bytes.length, error) &&
	       keep_config(target, staged, error) && scratch_sync(staged, error) &&
	       (!vmlinux || keep_vmlinux(vmlinux, build, staged, error));
}

bool is_kept_kernel(const char *folder)
{
	static const char *const names[] = { KEPT_IMAGE, "config", "vmlinux", BUILD_FOLDER_NOTE };
	AUTO_FREE char *config = format("%s/config", folder);

	return (folder_has(folder, KEPT_IMAGE) || file_exists(config)) &&
	       file_is_replaceable(config, CONFIG_MARK) &&
	       folder_has_only(folder, names, ARRAY_SIZE(names));
}

bool kernel_image_can_keep(const struct kernel_image *image, const struct target *target,
			   const char *parent, const char *name, struct error *error)
{
	AUTO_FREE char *folder = format("%s/%s", parent, name),
		       *path = format("%s/" KEPT_IMAGE, folder);

	return target->is_host || !path_is_taken(folder) || is_kept_kernel(folder) ||
	       folder_has_only(folder, NULL, 0) || holds(path, image) ||
	       bad_input(error,
			 "%s would be replaced, and holds files that no campaign wrote: move them",
			 folder);
}

bool kernel_image_keep(const struct kernel_image *image, struct target *target,
		       const struct scratch *scratch, const char *parent, const char *name,
		       struct error *error)
{
	if (target->is_host)
		return true;

	AUTO_FREE char *folder = format("%s/%s", parent, name),
		       *staged = scratch_path(scratch, name);
	char *path = format("%s/" KEPT_IMAGE, folder);
	bool is_kept = holds(path, image);

	if (!is_kept && stage(image, target, staged, error)) {
		scratch_discard(scratch, folder);
		is_kept = scratch_move(staged, parent, name, error);
	}
	free(target->image);
	target->image = path;
	return is_kept;
}
