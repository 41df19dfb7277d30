/* perfidy emit */
#include <stdio.h>

#include "fuzzer/commands.h"
#include "fuzzer/operand.h"
#include "oracles/verdict.h"
#include "replay/emit.h"

/* The first new failure, or else the first known one. False if there is neither. */
static bool emit_failure(const struct recording *recording, struct text *out)
{
	struct verdict verdict =
		judge(&recording->features, &recording->program, &recording->trace);
	const struct failure *chosen = NULL;

	for_each(failure, &verdict.failures)
		if (!chosen || (chosen->quirk != NONE && failure->quirk == NONE))
			chosen = failure;
	if (chosen)
		emit_c(&(struct reproducer){ .features = &recording->features,
					     .program = &recording->program,
					     .trace = &recording->trace,
					     .title = chosen->claim.complaint,
					     .claims = &chosen->claim,
					     .claim_count = 1 },
		       out);
	verdict_free(&verdict);
	return out->length;
}

enum exit_status command_emit(const struct options *options)
{
	struct text source = { 0 };
	struct operand operand;
	struct error error;

	if (!operand_load(&operand, options->operands[0], &error))
		return error_report(&error);
	if (!operand.has_trace || !emit_failure(&operand.recording, &source))
		emit_program(&operand.recording.program, &source);
	fputs(text_string(&source), stdout);
	text_free(&source);
	operand_free(&operand);
	return STATUS_CLEAN;
}
