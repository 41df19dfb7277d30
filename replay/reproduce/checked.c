#include "replay/reproduce/checked.h"

bool kernel_lacks(const struct features *features, uint64_t needs, struct text *why)
{
	uint64_t lacking = needs & ~features->offered;

	for_each_bit(feature, why ? lacking : 0)
		text_add(why, "%s %s (%s)",
			 feature == next_bit(lacking, 0) ? "this kernel does not offer" : ",",
			 feature_specs[feature].name, feature_specs[feature].without);
	return lacking;
}

/* That the kernel lived is a check only of a program that is about a crash. */
static bool has_claims(const struct program *program, const struct tally *tally)
{
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (tally->claims[oracle] &&
		    (starts_with(program->check, "kernel.") ||
		     !starts_with(oracle_promise(oracle)->name, "kernel.")))
			return true;
	return false;
}

enum checking checking_of(const struct features *features, const struct program *program,
			  const struct trace *trace, const struct tally *tally, struct text *why)
{
	size_t finished = trace_finished(trace, program);

	if (kernel_lacks(features, program_needs(program), why))
		return CHECKING_LACKS_FEATURE;
	if (trace->header.ending != ENDING_COMPLETE || finished < program->count) {
		if (why)
			text_add(why, "the program did not finish: %zu of its %zu operations ended",
				 finished, program->count);
		return CHECKING_UNFINISHED;
	}
	if (has_claims(program, tally) && !tally->untold)
		return CHECKED_TO_ITS_END;
	if (why)
		text_add(why, "%s",
			 tally->untold ?: "no oracle has a claim to make about the program");
	return CHECKING_NO_CLAIM;
}

enum exit_status report_nothing_checked(const char *why)
{
	struct error error;

	error_set(&error, STATUS_NO_TARGET, "nothing was checked: %.2000s", why);
	return error_report(&error);
}
