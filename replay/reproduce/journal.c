#include "replay/reproduce/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum {
	LONGEST_JOURNAL = 1000000 /* in operations; then it starts afresh */
};

static bool append_durably(const char *path, const struct text *text, struct error *error)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	return (fd >= 0 && write_all(fd, text->data, text->length) && fdatasync(fd) == 0) ||
	       bad_input(error, "cannot write %s: %s", path, strerror(errno));
}

bool journal_write(struct journal *journal, const struct program *program, struct error *error)
{
	AUTO_FREE char *path = format("%s/" JOURNAL_NAME, journal->folder ?: ".");
	bool goes_on = journal->op_count && journal->op_count <= LONGEST_JOURNAL;
	AUTO(text) text = { 0 };

	if (!journal->path && path_is_taken(path))
		return bad_input(
			error,
			"%s is left from an earlier run, and may have crashed the machine: "
			"rename it, or choose another --out",
			path);
	journal->path = journal->path ?: format("%s", path);
	journal->op_count = (goes_on ? journal->op_count : 0) + program->count;
	text_add(&text, "%s", goes_on ? "\n" : "");
	program_print(program, &text);
	return goes_on ? append_durably(journal->path, &text, error)
		       : file_write_durably(journal->path, text.data, text.length, error);
}

void journal_close(struct journal *journal)
{
	if (journal->path)
		unlink(journal->path);
	free(journal->path);
}
