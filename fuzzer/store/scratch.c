#include "fuzzer/store/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define RESERVE_NAME "reserve"

enum {
	RESERVE_SIZE = 512 << 10,
	SWEEPS = 50, /* a compiler's last stage may outlive us, and still write there */
};

bool cannot_write(const char *path, struct error *error)
{
	return no_target(error, "cannot write %s: %s", path, strerror(errno));
}

static _Noreturn void sweep(const char *path, int lifeline, int locked)
{
	struct stat status;
	char byte;

	setsid();
	prctl(PR_SET_NAME, "perfidy-sweeper");
	dup2(lifeline, STDIN_FILENO);
	dup2(locked, STDOUT_FILENO);
	close_range(STDERR_FILENO, ~0U, 0);
	TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1));
	for (int i = 0; i < SWEEPS && fstat(STDOUT_FILENO, &status) == 0 && status.st_nlink; i++) {
		clock_sleep(i ? 20 * MILLISECOND : 0);
		folder_remove(path);
	}
	_exit(0);
}

/* It holds the folder's lock. Without it, the next campaign there removes what is left. */
static void start_sweeper(struct scratch *scratch)
{
	AUTO_CLOSE int locked = open(scratch->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int ends[2];

	if (locked < 0 || flock(locked, LOCK_EX) != 0 || pipe2(ends, O_CLOEXEC) != 0)
		return;

	pid_t child = fork();
	if (child == 0 && fork() == 0) {
		close(ends[1]);
		sweep(scratch->path, ends[0], locked);
	}
	if (child == 0)
		_exit(0);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	close(ends[0]);
	scratch->lifeline = ends[1];
}

static void remove_after_sweeper(const char *path, int lifeline)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lifeline >= 0)
		close(lifeline);
	if (fd >= 0)
		flock(fd, LOCK_EX);
	folder_remove(path);
}

bool scratch_open(struct scratch *scratch, const char *parent, bool has_sweeper,
		  struct error *error)
{
	*scratch = (struct scratch){ format("%s/" SCRATCH_NAME, parent), -1 };
	remove_after_sweeper(scratch->path, -1);
	if (mkdir(scratch->path, 0777) != 0)
		return cannot_write(scratch->path, error);
	if (has_sweeper)
		start_sweeper(scratch);

	AUTO_FREE char *absolute = realpath(scratch->path, NULL), *zeroes = allocate(RESERVE_SIZE);
	AUTO_FREE char *reserve = format("%s/" RESERVE_NAME, scratch->path);
	if (absolute)
		setenv("TMPDIR", absolute, 1);
	return file_write(reserve, zeroes, RESERVE_SIZE, error);
}

void scratch_close(struct scratch *scratch)
{
	if (scratch->path)
		remove_after_sweeper(scratch->path, scratch->lifeline);
	free(scratch->path);
	scratch->path = NULL;
}

char *scratch_path(const struct scratch *scratch, const char *name)
{
	return format("%s/%d-%s", scratch->path, gettid(), name);
}

void scratch_release_reserve(const struct scratch *scratch)
{
	AUTO_FREE char *path = format("%s/" RESERVE_NAME, scratch->path);

	unlink(path);
}

bool scratch_move(const char *staged, const char *folder, const char *name, struct error *error)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);

	return folder_create(folder, error) &&
	       (rename(staged, path) == 0 || cannot_write(path, error));
}

bool scratch_write(const struct scratch *scratch, const char *folder, const char *name,
		   struct text *text, enum durability durability, struct error *error)
{
	AUTO_FREE char *staged = scratch_path(scratch, name), *path = format("%s/%s", folder, name);
	bool is_written = (file_write(staged, text_string(text), text->length, error) &&
			   (durability != AT_ONCE || path_sync(staged))) ||
			  cannot_write(path, error);

	is_written = is_written && scratch_move(staged, folder, name, error);
	if (is_written && durability == AT_ONCE)
		path_sync(folder);
	if (!is_written)
		unlink(staged);
	text_free(text);
	return is_written;
}

bool scratch_sync(const char *staged, struct error *error)
{
	AUTO(paths) paths = folder_paths(staged);
	bool is_synced = true;

	for_each(path, &paths)
		is_synced = is_synced && (path_sync(*path) || cannot_write(*path, error));
	path_sync(staged);
	return is_synced;
}

void scratch_discard(const struct scratch *scratch, const char *path)
{
	AUTO_FREE char *moved = scratch_path(scratch, "discarded");

	folder_remove(rename(path, moved) == 0 ? moved : path);
}
