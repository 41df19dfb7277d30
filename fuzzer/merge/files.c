/* What a merged campaign takes over as it is. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "fuzzer/merge/merge.h"
#include "fuzzer/store/kept_kernel.h"

/* -1 for anything but a regular file. */
static off_t size_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/* What cannot be read is only remarked on: it must not cost the other findings. */
static bool copy_file(struct merge *merge, const char *from, const char *folder,
		      struct error *error)
{
	AUTO_FREE char *to = format("%s/%s", folder, basename(from));
	AUTO_CLOSE int source = open(from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	if (source < 0) {
		note_add(&merge->remarks, "left out", "%s: %s", from, strerror(errno));
		return true;
	}
	return file_copy(source, to) ||
	       bad_input(error, "cannot copy %s to %s: %s", from, merge->folder, strerror(errno));
}

bool merge_copy_folder(struct merge *merge, const char *from, const char *shelf, const char *name,
		       struct error *error)
{
	AUTO_FREE char *staged = scratch_path(&merge->scratch, "folder");
	AUTO_FREE char *place = format("%s/%s", merge->folder, shelf);
	AUTO(paths) paths = folder_paths(from);
	bool is_done = folder_create(staged, error);

	for_each(path, &paths)
		if (is_done && size_of(*path) >= 0)
			is_done = copy_file(merge, *path, staged, error);
	return is_done && scratch_move(staged, place, name, error);
}

/* The reports of findings from before a --new-kernel name the former kernels. */
static bool copy_kernels(struct merge *merge, const char *campaign, struct error *error)
{
	AUTO(paths) paths = folder_paths(campaign);

	for_each(path, &paths) {
		const char *name = basename(*path);
		bool is_kernel = strcmp(name, "kernel") == 0 || strcmp(name, "baseline") == 0 ||
				 starts_with(name, FORMER_KERNEL_PREFIX);

		if (is_kernel && is_real_folder(*path) && folder_has(*path, KEPT_IMAGE) &&
		    !folder_has(merge->folder, name) &&
		    !merge_copy_folder(merge, *path, ".", name, error))
			return false;
	}
	return true;
}

static bool copy_shorter(struct merge *merge, const char *campaign, const char *shelf,
			 struct error *error)
{
	AUTO_FREE char *from = format("%s/%s", campaign, shelf),
		       *to = format("%s/%s", merge->folder, shelf);
	AUTO(paths) paths = is_real_folder(from) ? folder_paths(from) : (struct paths){ 0 };
	bool is_done = true;

	for_each(path, &paths) {
		AUTO_FREE char *kept = format("%s/%s", to, basename(*path));
		off_t size = size_of(*path), kept_size = size_of(kept);

		if (is_done && size > 0 && (kept_size < 0 || size < kept_size))
			is_done = folder_create(to, error) && copy_file(merge, *path, to, error);
	}
	return is_done;
}

static bool copy_variants(struct merge *merge, const char *campaign, struct error *error)
{
	AUTO_FREE char *from = format("%s/" VARIANTS_SHELF, campaign),
		       *to = format("%s/" VARIANTS_SHELF, merge->folder);
	AUTO(paths) paths = is_real_folder(from) ? folder_paths(from) : (struct paths){ 0 };
	bool is_done = true;

	for_each(path, &paths)
		if (is_done && is_real_folder(*path) && !folder_has(to, basename(*path)))
			is_done = merge_copy_folder(merge, *path, VARIANTS_SHELF, basename(*path),
						    error);
	return is_done;
}

bool merge_copy_keepsakes(struct merge *merge, struct error *error)
{
	for_each(input, &merge->inputs) {
		const char *campaign = input->results.folder;

		if (!copy_kernels(merge, campaign, error) ||
		    !copy_variants(merge, campaign, error) ||
		    !copy_shorter(merge, campaign, "known", error) ||
		    !copy_shorter(merge, campaign, "explained", error))
			return false;
	}
	return true;
}
