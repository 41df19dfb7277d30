#include "fuzzer/operand.h"

#include <stdlib.h>

#include "base/file.h"
#include "oracles/verdict.h"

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

static bool parse(struct operand *operand, const struct text *text, struct error *error)
{
	struct program *program = &operand->recording.program;

	operand->has_trace = looks_like_recording(text);
	if (!(operand->has_trace ? recording_parse(&operand->recording, operand->path, text, error)
				 : program_parse(program, operand->path, text, error)))
		return false;
	return !program->check[0] || oracle_named(program->check) != NONE ||
	       bad_input(error, "%s: \"check %s\" names no oracle; see perfidy oracles",
			 operand->path, program->check);
}

bool operand_load(struct operand *operand, const char *path, struct error *error)
{
	struct text text = { 0 };

	*operand = (struct operand){ .path = file_for(path) };

	bool loaded = file_read(operand->path, MAX_TRACE_BYTES, &text, error) &&
		      parse(operand, &text, error);
	text_free(&text);
	if (!loaded)
		operand_free(operand);
	return loaded;
}

void operand_free(struct operand *operand)
{
	recording_free(&operand->recording);
	free(operand->path);
	operand->path = NULL;
}

bool operand_is_encoded(const struct operand *operand, const struct features *features,
			struct error *error)
{
	for_each(op, &operand->recording.program) {
		const struct catalog *entry = catalog_find(features->catalog, op->name);

		if (entry && !entry->is_encoded && op->arg[OPEN_SOURCE] == SOURCE_HARDWARE) {
			error_set(error, STATUS_BAD_INPUT,
				  "%s: libpfm4 has no hardware event \"%s\" on this %s machine; "
				  "`perfidy probe` lists them",
				  operand->path, op->name, features->arch);
			return false;
		}
	}
	return true;
}
