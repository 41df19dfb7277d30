#include "fuzzer/report/results.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "replay/finding/shelves.h"

json_t *summary_check(json_t *summary, const char *path, struct error *error)
{
	if (!summary || json_is_object(json_at(summary, "claims")))
		return summary;
	error_set(error, STATUS_BAD_INPUT, "%s is no campaign's summary: it has no \"claims\"",
		  path);
	json_decref(summary);
	return NULL;
}

/* A campaign keeps its folder locked. */
static bool is_locked(const char *folder)
{
	AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static void load_summary(struct results *results)
{
	AUTO_FREE char *path = format("%s/" SUMMARY_FILE, results->folder);
	struct error error;

	results->summary = summary_check(
		remains_read_json(results->folder, SUMMARY_FILE, SUMMARY_VERSION, &error), path,
		&error);
	if (!results->summary) {
		results->summary = json_object();
		results->summary_is_damaged = file_exists(path);
		text_add(&results->trouble, "%s", error.message);
	}
}

bool results_load(struct results *results, const char *folder, struct error *error)
{
	size_t size = strlen(folder);

	if (!folder_exists(folder))
		return bad_input(error, "%s: %s", folder,
				 file_exists(folder) ? "not a folder" : strerror(errno));

	bool is_running = is_locked(folder);
	if (!is_running && !folder_is_campaign(folder))
		return bad_input(error, "%s holds no campaign: it has no summary.json%s", folder,
				 folder_is_finding(folder)
					 ? "; it is one finding, so read its report.txt"
					 : "");
	while (size > 1 && folder[size - 1] == '/')
		size--;
	*results = (struct results){ .folder = format("%.*s", (int)size, folder) };
	load_summary(results);
	/* A merge holds the lock too. */
	results->is_running = is_running && !json_at(results->summary, "merged") &&
			      !json_flag_at(results->summary, "finished");
	results_load_findings(results);
	return true;
}

size_t results_count(const struct results *results, enum standing standing)
{
	size_t count = 0;

	for_each(finding, &results->findings)
		count += finding->standing == standing;
	return count;
}

void results_free(struct results *results)
{
	for_each(finding, &results->findings) {
		json_decref(finding->entry);
		json_decref(finding->details);
		json_decref(finding->variants);
		free(finding->folder);
		text_free(&finding->report);
		text_free(&finding->damage);
	}
	free(results->findings.items);
	json_decref(results->summary);
	text_free(&results->trouble);
	free(results->folder);
}
