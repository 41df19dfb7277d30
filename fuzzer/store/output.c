#include "fuzzer/store/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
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
#include "fuzzer/store/kept_kernel.h"
#include "replay/finding/shelves.h"
#include "replay/reproduce/journal.h"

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

#define HASH_PATTERN "????????????????"

/* All that fuzz, diff and merge write at the top of their folder. */
static const char *const campaign_files[] = {
	SUMMARY_FILE,	STATE_FILE,	   FINDINGS_SHELF,
	VARIANTS_SHELF, UNCONFIRMED_SHELF, PENDING_SHELF,
	LOST_SHELF,	"known",	   "unfinished",
	"explained",	"aside",	   "afl",
	"corpus.txt",	"coverage.txt",	   "corpus.jsonl",
	"kernel",	"baseline",	   FORMER_KERNEL_PREFIX HASH_PATTERN,
	SCRATCH_NAME,
};

static const char *const patch_files[] = { "campaign",	 "tests",      "reached",
					   "patch.json", "patch.html", "reply.txt" };

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
	while (count && fnmatch(patterns[count - 1], name, 0) != 0)
		count--;
	return count;
}

static bool is_in_the_way(const char *name, enum output_kind kind)
{
	/* Their readers tell the two kinds of folder apart by these, so none may mix. */
	static const char *const signs[] = { FINDING_FILE,   REPORT_FILE,	"program.txt",
					     "trace.txt",    SUMMARY_FILE,	STATE_FILE,
					     FINDINGS_SHELF, UNCONFIRMED_SHELF, PENDING_SHELF };

	if (kind == OUTPUT_PATCH)
		return matches_any(name, patch_files, ARRAY_SIZE(patch_files));
	return matches_any(name, signs, ARRAY_SIZE(signs)) ||
	       (kind == OUTPUT_FINDING
			? matches_any(name, finding_files, ARRAY_SIZE(finding_files))
			: matches_any(name, campaign_files, ARRAY_SIZE(campaign_files)));
}

bool output_is_free(const char *folder, enum output_kind kind, struct error *error)
{
	AUTO(paths) paths = folder_paths(folder);

	for_each(path, &paths)
		if (is_in_the_way(basename(*path), kind))
			return bad_input(error,
					 "%s holds earlier results, or a file that these would "
					 "replace (%s): move it, or choose another --out",
					 folder, basename(*path));
	return true;
}

static bool check_free(const char *folder, int fd, struct error *error)
{
	if (fd < 0 || access(folder, W_OK) != 0)
		return bad_input(error, "cannot write to %s: %s", folder, strerror(errno));
	if (!lock(fd))
		return bad_input(error, "another perfidy is writing to %s", folder);
	if (faccessat(fd, JOURNAL_NAME, F_OK, 0) == 0)
		return bad_input(error,
				 "%s holds earlier results: " JOURNAL_NAME " may have crashed the "
				 "machine; rename it, or choose another --out",
				 folder);
	return true;
}

static bool claim(const char *folder, struct error *error)
{
	/* It stays open, and so locked, until the process ends. */
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool is_free = check_free(folder, fd, error);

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
	if (claim(folder, error))
		return folder;
	free(folder);
	return NULL;
}

char *output_create(const char *wanted, enum output_kind kind, struct error *error)
{
	if (wanted && !folder_create(wanted, error))
		return NULL;

	char *folder = wanted ? format("%s", wanted) : create_dated(error);
	if (folder && claim(folder, error) && output_is_free(folder, kind, error))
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
	AUTO_FREE char *partial = format(LOGS "/latest.%d.part", getpid()),
		       *former = output_latest();

	/* Anything but a link to a folder beside it is somebody else's. */
	if ((former || !path_is_taken(LOGS "/latest")) &&
	    symlink(folder + strlen(LOGS "/"), partial) == 0 &&
	    rename(partial, LOGS "/latest") != 0)
		unlink(partial);
}
