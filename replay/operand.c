#include "replay/operand.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "oracles/verdict.h"
#include "program/parse.h"
#include "replay/builtin.h"
#include "replay/import/import.h"

/* A finding's folder stands for its trace, or for its program if a crash left no trace. */
static char *file_for(const char *operand)
{
	static const char *const names[] = { "trace.txt", "program.txt" };

	for_each_in_array(name, names) {
		char *path = format("%s/%s", operand, *name);

		if (file_exists(path))
			return path;
		free(path);
	}
	return format("%s", operand);
}

static bool import(struct operand *operand, struct lines *lines, enum foreign_format foreign,
		   char *const *later_paths, struct error *error)
{
	AUTO(import) import = { .later_paths = later_paths, .log.most_ops = operand->log.most_ops };
	bool is_read = import_read(&import, lines, foreign, error);
	size_t size;
	FILE *kept = import.account.format ? open_memstream(&operand->account, &size) : NULL;

	if (kept) {
		import_account_print(&import.account, kept);
		fclose(kept);
		fputs(operand->account, stderr);
	}
	operand->siblings = import.siblings.count;
	SWAP(operand->log, import.log);
	return is_read;
}

static bool parse(struct operand *operand, struct lines *lines, char *const *later_paths,
		  struct error *error)
{
	struct log *log = &operand->log;
	enum foreign_format foreign = import_format_of(lines);

	operand->has_trace = looks_like_recording(lines);
	if (operand->has_trace) {
		if (!parse_recording(lines, &operand->recording, error))
			return false;
		log_add_program(log, &operand->recording.program);
	} else if (!(foreign == NOT_FOREIGN
			     ? parse_log(lines, log, error)
			     : import(operand, lines, foreign, later_paths, error))) {
		return false;
	} else if (log->programs.count == 1 && log->op_count <= MAX_OPS) {
		operand->recording.program = log_program(log, 0);
	}
	return !log->check[0] || oracle_named(log->check) != NONE ||
	       bad_input(error, "%s: \"check %s\" names no oracle; see perfidy oracles",
			 operand->path, log->check);
}

/* A known bug's name, or a program's of the corpus, stands for it unless a file has that name. */
static bool open_named(struct lines *lines, const char *path, struct text *builtin_text,
		       struct error *error)
{
	const struct builtin *builtin = path_is_taken(path) ? NULL : builtin_named(path);

	if (!builtin)
		return lines_open_file(lines, path, error);
	text_add(builtin_text, "%s", builtin->text);
	return lines_open(lines, path, builtin_text, error);
}

static bool load(struct operand *operand, const char *path, char *const *later_paths,
		 size_t most_ops, struct error *error)
{
	AUTO(text) builtin_text = { 0 };
	struct lines lines;

	*operand = (struct operand){ .path = file_for(path), .log.most_ops = most_ops };

	bool loaded = open_named(&lines, operand->path, &builtin_text, error) &&
		      parse(operand, &lines, later_paths, error);
	if (!loaded && lines.is_cut)
		strncat(error->message, " (the file's last line is cut short)",
			sizeof(error->message) - strlen(error->message) - 1);
	lines_close(&lines);
	if (!loaded)
		operand_free(operand);
	return loaded;
}

bool operand_load_log(struct operand *operand, const char *path, struct error *error)
{
	return load(operand, path, NULL, MAX_LOG_OPS, error);
}

bool operand_load_first(struct operand *operand, char *const *paths, struct error *error)
{
	return load(operand, paths[0], paths + 1, MAX_LOG_OPS, error);
}

bool operand_load_only(struct operand *operand, char *const *paths, size_t most_ops,
		       struct error *error)
{
	return load(operand, paths[0], paths + 1, most_ops, error) &&
	       import_refuse_rest(paths[1 + operand->siblings], error);
}

bool operand_add_earlier(struct operand *operand, const char *path, struct error *error)
{
	AUTO_FREE char *log_path = format("%s/culprits.txt", path);
	AUTO(operand) earlier = { 0 };

	if (!file_exists(log_path)) {
		free(log_path);
		log_path = format("%s/log.txt", path);
	}

	bool loaded = !operand->recording.program.count || !file_exists(log_path) ||
		      operand_load_log(&earlier, log_path, error);

	if (earlier.log.programs.count > 1) {
		struct log own = operand->log;

		log_drop_last(&earlier.log);
		log_add_program(&earlier.log, &operand->recording.program);
		operand->log = earlier.log;
		earlier.log = own;
	}
	return loaded;
}

bool operand_can_run(const struct operand *operand, struct error *error)
{
	for_each(entry, &operand->log.programs)
		if (entry->count > MAX_OPS)
			return bad_input(
				error,
				"%s: a program of %zu operations is past the limit of %d for "
				"one run" TAKEN_IN_PIECES,
				operand->path, entry->count, MAX_OPS);
	return true;
}

bool operand_load(struct operand *operand, const char *path, struct error *error)
{
	if (!operand_load_log(operand, path, error))
		return false;
	if (operand->recording.program.count)
		return true;
	if (operand_can_run(operand, error))
		error_set(error, STATUS_BAD_INPUT, "%s: expected one program, not a log of %zu",
			  operand->path, operand->log.programs.count);
	operand_free(operand);
	return false;
}

void operand_free(struct operand *operand)
{
	recording_free(&operand->recording);
	log_free(&operand->log);
	free(operand->path);
	free(operand->account);
	operand->path = operand->account = NULL;
}

bool program_is_encoded(const struct program *program, const struct features *features,
			const char *path, struct error *error)
{
	for_each(op, program) {
		const struct catalog *entry = catalog_find(features->catalog, op->name);

		if (entry && !entry->is_encoded && op->arg[OPEN_SOURCE] == SOURCE_HARDWARE)
			return bad_input(
				error,
				"%s%slibpfm4 has no hardware event \"%s\" on this %s machine; "
				"`perfidy probe` lists them",
				path ?: "", path ? ": " : "", op->name, features->arch);
	}
	return true;
}
