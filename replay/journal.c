#include "replay/journal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

static bool claim_path(struct journal *journal, struct error *error)
{
	char *path = format("%s/" JOURNAL_NAME, journal->folder ?: ".");

	if (!file_exists(path)) {
		journal->path = path;
		return true;
	}
	error_set(error, STATUS_BAD_INPUT,
		  "%s is left from an earlier run, and may have crashed the machine: rename it, or "
		  "choose another --out",
		  path);
	free(path);
	return false;
}

bool journal_write(struct journal *journal, const struct program *program, struct error *error)
{
	struct text text = { 0 };

	if (!journal->path && !claim_path(journal, error))
		return false;
	program_print(program, &text);

	bool written = file_write_durably(journal->path, text.data, text.length, error);
	text_free(&text);
	return written;
}

void journal_close(struct journal *journal)
{
	if (journal->path)
		unlink(journal->path);
	free(journal->path);
	journal->path = NULL;
}
