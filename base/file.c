#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void close_descriptor(const int *fd)
{
	int cause = errno;

	close(*fd);
	errno = cause;
}

bool file_read(const char *path, size_t limit, struct text *content, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[16384];
	ssize_t size = -1;

	for (size_t total = 0; fd >= 0 && (size = read(fd, block, sizeof(block))) > 0;) {
		if ((total += (size_t)size) > limit)
			return bad_input(error, "%s: larger than the limit of %zu bytes", path,
					 limit);
		text_add_bytes(content, block, (size_t)size);
	}
	return size == 0 || bad_input(error, "%s: %s", path, strerror(errno));
}

bool write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0)
			return false;
		bytes += written;
		size -= (size_t)written;
	}
	return true;
}

bool file_copy(int source, const char *path)
{
	int copy = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	ssize_t size = copy >= 0;

	while (size > 0)
		size = sendfile(copy, source, NULL, 64 << 20);
	return copy >= 0 && close(copy) == 0 && size == 0;
}

bool path_sync(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
}

static bool replace(const char *path, const void *bytes, size_t size, bool syncs,
		    struct error *error)
{
	AUTO_FREE char *partial = format("%s.%d.part", path, gettid());
	int fd = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	bool done = fd >= 0 && write_all(fd, bytes, size) && (!syncs || fsync(fd) == 0);

	if (fd >= 0 && close(fd) != 0)
		done = false;
	if (!done || rename(partial, path) != 0) {
		int cause = errno;

		done = bad_input(error, "cannot write %s: %s", path, strerror(cause));
		unlink(partial);
		errno = cause;
	}
	return done;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
	return replace(path, bytes, size, false, error);
}

bool file_write_durably(const char *path, const void *bytes, size_t size, struct error *error)
{
	if (!replace(path, bytes, size, true, error))
		return false;

	AUTO_FREE char *folder = realpath(path, NULL);
	/* A folder that cannot be opened or synced is left to the file system. */
	for (char *slash; folder && (slash = strrchr(folder, '/')); *slash = '\0') {
		slash[1] = '\0';
		path_sync(folder);
	}
	return true;
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool path_is_taken(const char *path)
{
	return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

char *path_unused(const char *stem, const char *suffix)
{
	char *path = format("%s%s", stem, suffix);

	for (int nth = 2; path_is_taken(path); nth++) {
		free(path);
		path = format("%s-%d%s", stem, nth, suffix);
	}
	return path;
}

bool is_real_file(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_replaceable(const char *path, const char *mark)
{
	FILE *file = is_real_file(path) ? fopen(path, "re") : NULL;

	if (!file)
		return !path_is_taken(path);
	while (*mark && getc(file) == (unsigned char)*mark)
		mark++;
	fclose(file);
	return !*mark;
}

bool folder_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_real_folder(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_create(const char *path, struct error *error)
{
	AUTO_FREE char *parent = format("%s", path);

	for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(parent, 0777);
		*slash = '/';
	}
	if (mkdir(path, 0777) == 0)
		return true;

	int cause = errno;
	return folder_exists(path) ||
	       bad_input(error, "cannot create the folder %s: %s", path, strerror(cause));
}

char *folder_create_temporary(struct error *error)
{
	const char *parent = getenv("TMPDIR");
	char *path = format("%s/perfidy-XXXXXX", parent && *parent ? parent : "/tmp");

	if (mkdtemp(path))
		return path;
	error_set(error, STATUS_NO_TARGET, "cannot create %s: %s", path, strerror(errno));
	free(path);
	return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

struct paths folder_paths(const char *folder)
{
	struct paths paths = { 0 };
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			*vector_add(&paths) = format("%s/%s", folder, entries[i]->d_name);
		free(entries[i]);
	}
	free((void *)entries);
	return paths;
}

void paths_free(struct paths *paths)
{
	for_each(path, paths)
		free(*path);
	free((void *)paths->items);
	*paths = (struct paths){ 0 };
}

bool folder_has(const char *folder, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);

	return file_exists(path);
}

bool folder_has_only(const char *folder, const char *const *names, size_t count)
{
	DIR *stream = is_real_folder(folder) ? opendir(folder) : NULL;
	size_t strangers = 0;

	if (!stream)
		return false;
	for (const struct dirent *entry; (entry = readdir(stream));) {
		bool is_named = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");

		for (size_t i = 0; i < count; i++)
			is_named |= strcmp(entry->d_name, names[i]) == 0;
		strangers += !is_named;
	}
	closedir(stream);
	return !strangers;
}

bool save_text(const char *folder, const char *name, struct text *text, struct error *error)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);
	bool saved = folder_create(folder, error) &&
		     file_write(path, text_string(text), text->length, error);

	text_free(text);
	return saved;
}
