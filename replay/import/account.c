#include "replay/import/account.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/prose.h"

enum {
	MAX_ROWS = 4096, /* Linux has a tenth as many system calls */
	PAGE_WIDTH = 100,
};

struct row {
	enum fate fate;
	const char *reason;
	char name[CALL_NAME_SIZE];
	struct line_tally tally;
};

static int compare_reasons(const struct row *a, const struct row *b)
{
	if (a->fate != b->fate)
		return (int)a->fate - (int)b->fate;
	return a->reason == b->reason ? 0 : strcmp(a->reason, b->reason);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare_reasons(a, b) ?: strcmp(a->name, b->name);
}

void import_account_note(struct import_account *account, enum fate fate, const char *reason,
			 const char *name, struct file_line line)
{
	struct row key = { .fate = fate, .reason = reason };

	memcpy(key.name, name, strnlen(name, sizeof(key.name) - 1));

	struct row **found = tfind(&key, &account->rows, compare_rows);
	if (!found && account->row_count >= MAX_ROWS) {
		strcpy(key.name, "(others)");
		found = tfind(&key, &account->rows, compare_rows);
	}
	if (!found) {
		found = tsearch(duplicate(&key, sizeof(key)), &account->rows, compare_rows);
		account->row_count++;
	}
	if (!found)
		abort();
	line_tally_add(&(*found)->tally, line);
}

struct printer {
	FILE *out;
	const char *file; /* whose lines go by their numbers alone */
	const struct row *previous;
	size_t column;
};

static void print_row(const void *node, VISIT visit, void *state)
{
	static const char *const fates[FATES] = { "carried over", "changed: ", "left out: " };
	const struct row *row = *(const struct row *const *)node;
	struct printer *printer = state;
	AUTO(text) item = { 0 };

	if (visit != postorder && visit != leaf)
		return;
	text_add_plain(&item, row->name);
	if (row->tally.first.file == printer->file)
		text_add(&item, " %zu (line %zu)", row->tally.count, row->tally.first.number);
	else
		text_add(&item, " %zu (%s:%zu)", row->tally.count, row->tally.first.file,
			 row->tally.first.number);
	if (!printer->previous || compare_reasons(printer->previous, row)) {
		fprintf(printer->out, "\n  %s%s", fates[row->fate], row->reason);
		printer->column = PAGE_WIDTH;
	} else {
		fputc(',', printer->out);
	}
	if (printer->column + item.length + 2 > PAGE_WIDTH) {
		fputs("\n     ", printer->out);
		printer->column = 5;
	}
	fprintf(printer->out, " %s", item.data);
	printer->column += item.length + 2;
	printer->previous = row;
}

void import_account_print(const struct import_account *account, FILE *out)
{
	const size_t *calls = account->calls;
	size_t total = calls[FATE_CARRIED] + calls[FATE_CHANGED] + calls[FATE_LEFT_OUT];

	fprintf(out, "%s: %s, read as %zu operation%s in %zu program%s\n", account->file,
		account->format, account->operations, plural(account->operations),
		account->programs, plural(account->programs));
	fprintf(out, "%zu call%s: %zu carried over, %zu changed, %zu left out", total,
		plural(total), calls[FATE_CARRIED], calls[FATE_CHANGED], calls[FATE_LEFT_OUT]);
	twalk_r(account->rows, print_row, &(struct printer){ .out = out, .file = account->file });
	fputc('\n', out);
	if (account->other_lines.count)
		fprintf(out, "%s:%zu: no call is on this line (%zu such line%s)\n",
			account->other_lines.first.file, account->other_lines.first.number,
			account->other_lines.count, plural(account->other_lines.count));
	if (account->cut_line.number)
		fprintf(out, "%s:%zu: the last line is cut short; it was read as far as it goes\n",
			account->cut_line.file, account->cut_line.number);
	if (account->remark)
		fprintf(out, "%s: %s\n", account->file, account->remark);
}

void import_account_free(struct import_account *account)
{
	tdestroy(account->rows, free);
	*account = (struct import_account){ 0 };
}
