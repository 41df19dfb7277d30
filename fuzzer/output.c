#include "fuzzer/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "replay/journal.h"

#define LOGS "logs"

static char *create_dated(struct error *error)
{
	time_t now = time(NULL);
	struct tm local;
	char date[32];

	if (!folder_create(LOGS, error))
		return NULL;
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

static bool check_unused(const char *folder, int fd, struct error *error)
{
	static const char *const results[] = {
		"summary.json", "findings",    "unconfirmed", "pending",      "known",
		"unfinished",	"report.txt",  "program.txt", "original.txt", "trace.txt",
		"repro.c",	"console.log", "log.txt",     "culprits.txt", "explained",
		"aside",	"afl",	       "corpus.txt",  "coverage.txt", JOURNAL_NAME,
	};

	if (fd < 0 || access(folder, W_OK) != 0)
		return bad_input(error, "cannot write to %s: %s", folder, strerror(errno));
	if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		return bad_input(error, "another perfidy is writing to %s", folder);
	for_each_in_array(name, results)
		if (faccessat(fd, *name, F_OK, 0) == 0)
			return bad_input(error,
					 "%s holds earlier results (%s): remove it, or choose "
					 "another --out",
					 folder, *name);
	return true;
}

char *output_create(const char *wanted, struct error *error)
{
	if (!wanted)
		return create_dated(error);
	if (!folder_create(wanted, error))
		return NULL;

	/* It stays open, and so locked, until the process ends. */
	int fd = open(wanted, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (check_unused(wanted, fd, error))
		return format("%s", wanted);
	if (fd >= 0)
		close(fd);
	return NULL;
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
