#include "fuzzer/operand.h"

#include "base/file.h"
#include "oracles/verdict.h"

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

	*operand = (struct operand){ .path = path };

	bool loaded =
		file_read(path, MAX_TRACE_BYTES, &text, error) && parse(operand, &text, error);
	text_free(&text);
	if (!loaded)
		operand_free(operand);
	return loaded;
}

void operand_free(struct operand *operand)
{
	recording_free(&operand->recording);
}
