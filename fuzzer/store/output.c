#include "fuzzer/store/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "replay/finding/saved_report.h"
#include "replay/finding/shelves.h"
#include "replay/lab/journal.h"

#define LOGS "logs"
/* A perfidy that was killed a moment ago may not have let go yet. */
#define PATIENCE SECOND

static char *create_dated(struct error *error)
{
	time_t now = time(NULL);
	struct tm local;
	char date[32];

	if (!folder_create(LOGS, error)) {
		struct error cause = *error;

		error_set(error, cause.status, "%s; --out names another", cause.message);
		return NULL;
	}
	strftime(date, sizeof(date), "%Y-%m-%d-%H%M%S", localtime_r(&now, &local));
	for (int nth = 1;; nth++) {
		char *path = nth == 1 ? format(LOGS "/%s", date) : format(LOGS "/%s-%d", date, nth);

		if (mkdir(path, 0777) == 0)
			return path;

		int cause = errno;
		error_set(error, STATUS_BAD_INPUT, "cannot create the folder %s: %s", path,
			  strerror(cause));
		free(path);
		if (cause != EEXIST)
			return NULL;
	}
}

static bool lock(int fd)
{
	uint64_t start = clock_now();

	while (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		if (clock_now() - start > PATIENCE)
			return false;
		clock_sleep(20 * MILLISECOND);
	}
	return true;
}

static bool check_free(const char *folder, int fd, bool may_hold_results, struct error *error)
{
	static const char *const results[] = {
		SUMMARY_FILE, FINDINGS_SHELF, VARIANTS_SHELF, UNCONFIRMED_SHELF, PENDING_SHELF,
		"known",      "unfinished",   REPORT_FILE,    "program.txt",	 "original.txt",
		"trace.txt",  "repro.c",      "console.log",  "log.txt",	 "culprits.txt",
		"explained",  "aside",	      "afl",	      "corpus.txt",	 "coverage.txt",
		STATE_FILE,   "corpus.jsonl", "lost",
	};

	if (fd < 0 || access(folder, W_OK) != 0)
		return bad_input(error, "cannot write to %s: %s", folder, strerror(errno));
	if (!lock(fd))
		return bad_input(error, "another perfidy is writing to %s", folder);
	if (faccessat(fd, JOURNAL_NAME, F_OK, 0) == 0)
		return bad_input(error,
				 "%s holds earlier results: " JOURNAL_NAME " may have crashed the "
				 "machine; rename it, or choose another --out",
				 folder);
	for_each_in_array(name, results)
		if (!may_hold_results && faccessat(fd, *name, F_OK, 0) == 0)
			return bad_input(error,
					 "%s holds earlier results (%s): remove it, or choose "
					 "another --out",
					 folder, *name);
	return true;
}

static bool claim(const char *folder, bool may_hold_results, struct error *error)
{
	/* It stays open, and so locked, until the process ends. */
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool is_free = check_free(folder, fd, may_hold_results, error);

	if (!is_free && fd >= 0)
		close(fd);
	return is_free;
}

char *output_claim(const char *wanted, struct error *error)
{
	char *folder = format("%s", wanted), *real = NULL;
	struct stat status;

	for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
		folder[--length] = '\0';
	/* The next campaign will point logs/latest elsewhere. */
	if (lstat(folder, &status) == 0 && S_ISLNK(status.st_mode))
		real = realpath(folder, NULL);
	if (real) {
		free(folder);
		folder = real;
	}
	if (claim(folder, true, error))
		return folder;
	free(folder);
	return NULL;
}

char *output_create(const char *wanted, struct error *error)
{
	if (wanted && !folder_create(wanted, error))
		return NULL;

	char *folder = wanted ? format("%s", wanted) : create_dated(error);
	if (folder && claim(folder, false, error))
		return folder;
	free(folder);
	return NULL;
}

char *output_latest(void)
{
	char name[NAME_MAX + 1];
	ssize_t length = readlink(LOGS "/latest", name, sizeof(name));

	return length > 0 && !memchr(name, '/', (size_t)length)
		       ? format(LOGS "/%.*s", (int)length, name)
		       : NULL;
}

/* The link is a convenience: a file system without symbolic links does without. */
void output_mark_latest(const char *folder)
{
	char *partial = format(LOGS "/latest.%d.part", getpid());

	if (symlink(folder + strlen(LOGS "/"), partial) == 0 &&
	    rename(partial, LOGS "/latest") != 0)
		unlink(partial);
	free(partial);
}
