#include "replay/reproduce/journal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum {
	LONGEST_JOURNAL = 1000000 /* in operations; then it starts afresh */
};

static bool claim_path(struct journal *journal, struct error *error)
{
	char *path = format("%s/" JOURNAL_NAME, journal->folder ?: ".");

	if (!path_is_taken(path)) {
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

static bool append_durably(const char *path, const struct text *text, struct error *error)
{
	FILE *file = fopen(path, "ae");
	bool written = file && fwrite(text->data, 1, text->length, file) == text->length &&
		       fflush(file) == 0 && fdatasync(fileno(file)) == 0;

	if (!written)
		error_set(error, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
	if (file)
		fclose(file);
	return written;
}

bool journal_write(struct journal *journal, const struct program *program, struct error *error)
{
	struct text text = { 0 };

	if (!journal->path && !claim_path(journal, error))
		return false;
	if (journal->op_count > LONGEST_JOURNAL)
		journal->op_count = 0;
	text_add(&text, "%s", journal->op_count ? "\n" : "");
	program_print(program, &text);

	bool written = journal->op_count
			       ? append_durably(journal->path, &text, error)
			       : file_write_durably(journal->path, text.data, text.length, error);
	journal->op_count += program->count;
	text_free(&text);
	return written;
}

void journal_close(struct journal *journal)
{
	if (journal->path)
		unlink(journal->path);
	free(journal->path);
	journal->path = NULL;
	journal->op_count = 0;
}
