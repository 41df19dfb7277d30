#include "fuzzer/mutants/journal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool take_line(const char *line, const char *place, json_t *heading, json_t *results,
		      struct error *error)
{
	json_error_t cause;
	json_auto_t *record = json_loads(line, 0, &cause);
	const char *key;
	json_t *value;

	if (!record)
		return bad_input(error, "%s: damaged: %s", place, cause.text);
	if (*json_string_at(record, "name"))
		return !json_object_set(results, json_string_at(record, "name"), record);
	if (!field_check_version(record, place, MUTANT_JOURNAL_VERSION, error))
		return false;
	json_object_foreach(heading, key, value)
		if (!json_equal(value, json_at(record, key)))
			return bad_input(
				error,
				"%s: these results are for another %s: go on likewise, or choose another --out",
				place, key);
	return true;
}

FILE *mutant_journal_open(const char *folder, json_t *heading, json_t *results, struct error *error)
{
	AUTO_FREE char *path = format("%s/" MUTANT_JOURNAL, folder), *line = NULL;
	FILE *journal = fopen(path, "a+e");
	size_t capacity = 0, number = 0;
	bool is_whole = journal || bad_input(error, "%s: %s", path, strerror(errno));
	off_t size = 0;

	/* A kill can leave half a line. */
	for (ssize_t length; is_whole && (length = getline(&line, &capacity, journal)) > 0 &&
			     line[length - 1] == '\n';
	     size += length) {
		AUTO_FREE char *place = format("%s:%zu", path, ++number);

		is_whole = take_line(line, place, heading, results, error);
	}
	if (is_whole && (ferror(journal) || ftruncate(fileno(journal), size) != 0 ||
			 fseek(journal, 0, SEEK_END) != 0))
		is_whole = bad_input(error, "%s: %s", path, strerror(errno));
	if (is_whole && (number || mutant_journal_add(journal, heading, error)))
		return journal;
	if (journal)
		fclose(journal);
	return NULL;
}

bool mutant_journal_add(FILE *journal, json_t *line, struct error *error)
{
	AUTO(text) text = { 0 };

	field_print(json_incref(line), true, &text);
	return (fputs(text.data, journal) >= 0 && fflush(journal) == 0) ||
	       no_target(error, "cannot write " MUTANT_JOURNAL ": %s", strerror(errno));
}
