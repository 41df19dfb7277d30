#include "replay/import/import.h"

#include "base/interrupt.h"
#include "replay/import/formats.h"

/* A program's output or a covering letter may resemble a format, so many lines have a say. */
#define ENOUGH_VOTES 100

static const struct {
	const char *name;
	bool (*is_typical)(const char *line);
	void (*read)(struct builder *builder);
} formats[] = {
	[FOREIGN_PERF_FUZZER] = { "a perf_fuzzer log", is_perf_fuzzer_line, read_perf_fuzzer },
	[FOREIGN_SYZKALLER] = { "syzkaller's calls", is_syzkaller_line, read_syzkaller },
	[FOREIGN_STRACE] = { "strace output", is_strace_line, read_strace },
};

static bool is_own_heading(char *line)
{
	const char *first = next_word(&line), *second = next_word(&line) ?: "";

	return is_named(first, "perfidy") &&
	       (is_named(second, "program") || is_named(second, "trace"));
}

enum foreign_format import_format_of(struct lines *lines)
{
	enum foreign_format best = NOT_FOREIGN;
	size_t votes[ARRAY_SIZE(formats)] = { 0 };

	lines_look_ahead(lines);
	for (char *line; votes[best] < ENOUGH_VOTES && (line = lines_next_with_comment(lines));) {
		for (size_t format = NOT_FOREIGN + 1; format < ARRAY_SIZE(formats); format++)
			if (formats[format].is_typical(line) && ++votes[format] > votes[best])
				best = (enum foreign_format)format;
		if (best == NOT_FOREIGN && is_own_heading(line))
			break;
	}
	lines_go_back(lines);
	return best;
}

static bool refuse_unknown(struct lines *lines, struct error *error)
{
	if (lines_failed(lines, error))
		return false;
	if (!lines_next_with_comment(lines))
		return bad_line(lines, error, "the file is empty");
	return bad_line(lines, error,
			"this is no perf_fuzzer log, syzkaller program or log, or strace output");
}

bool import_read(struct lines *lines, enum foreign_format format, struct log *log,
		 struct import_account *account, struct error *error)
{
	*log = (struct log){ 0 };
	*account = (struct import_account){ .file = lines->name, .format = formats[format].name };
	if (format == NOT_FOREIGN)
		return refuse_unknown(lines, error);

	struct builder *builder = builder_new(lines, log, account);
	formats[format].read(builder);

	bool is_complete = builder_finish(builder);
	account->programs = log->programs.count;
	account->operations = log->op_count;
	if (lines_failed(lines, error))
		return false;
	if (interrupted())
		return bad_line(lines, error, "interrupted");
	if (!is_complete)
		return bad_line(lines, error, "more than the limit of %d operations", MAX_LOG_OPS);
	return log->op_count || bad_input(error, "%s: no call could be carried over", lines->name);
}
