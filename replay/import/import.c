#include "replay/import/import.h"

#include "base/interrupt.h"
#include "replay/import/formats.h"
#include "replay/import/strace_files.h"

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
	[FOREIGN_PERF_VERBOSE] = { "the output of perf -vv", is_perf_verbose_line,
				   read_perf_verbose },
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
	return bad_line(
		lines, error,
		"this is no perf_fuzzer log, syzkaller program or log, or output of strace or perf -vv");
}

static bool is_sibling(const char *first, const char *other)
{
	return other && strace_file_pid(first) && strace_file_pid(other) &&
	       strrchr(first, '.') - first == strrchr(other, '.') - other &&
	       strncmp(first, other, (size_t)(strrchr(first, '.') - first)) == 0;
}

static bool open_siblings(struct import *import, const char *first, struct error *error)
{
	for (char *const *path = import->later_paths; path && is_sibling(first, *path); path++)
		if (!lines_open_file(vector_add(&import->siblings), *path, error))
			return false;
	return true;
}

bool import_read(struct import *import, struct lines *lines, enum foreign_format format,
		 struct error *error)
{
	struct import_account *account = &import->account;

	if (format == NOT_FOREIGN)
		return refuse_unknown(lines, error);
	if (format != FOREIGN_STRACE)
		import->recorded = NULL; /* only strace shows what the kernel answered */
	else if (!open_siblings(import, lines->name, error))
		return false;
	*account = (struct import_account){ .file = lines->name, .format = formats[format].name };

	struct builder *builder = builder_new(lines, import);
	formats[format].read(builder);
	builder_next_program(builder);

	bool is_full = builder->is_full, has_opened = builder->has_opened;
	builder_delete(builder);
	account->programs = import->log.programs.count;
	account->operations = import->log.op_count;
	for_each(sibling, &import->siblings)
		if (lines_failed(sibling, error))
			return false;
	if (lines_failed(lines, error))
		return false;
	if (interrupted())
		return bad_line(lines, error, "interrupted");
	if (is_full)
		return bad_line(lines, error, "more than the limit of %zu operations%s",
				log_limit(&import->log),
				log_limit(&import->log) == MAX_OPS ? TAKEN_IN_PIECES : "");
	return has_opened || bad_input(error, "%s: no event could be carried over", lines->name);
}

bool import_refuse_rest(const char *path, struct error *error)
{
	return !path ||
	       bad_input(error,
			 "unexpected \"%.200s\": only the files of one strace -ff go together",
			 path);
}

bool import_operands(struct import *import, char *const *paths, struct error *error)
{
	struct lines lines;

	import->later_paths = paths + 1;

	bool is_read = lines_open_file(&lines, paths[0], error) &&
		       import_read(import, &lines, import_format_of(&lines), error) &&
		       import_refuse_rest(paths[1 + import->siblings.count], error);
	lines_close(&lines);
	return is_read;
}

void import_free(struct import *import)
{
	for_each(sibling, &import->siblings)
		lines_close(sibling);
	free(import->siblings.items);
	log_free(&import->log);
	import_account_free(&import->account);
}
