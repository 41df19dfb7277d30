/* perfidy emit */
#include <stdio.h>

#include "fuzzer/commands/commands.h"
#include "program/headline.h"
#include "program/reshape.h"
#include "replay/emit/emit.h"
#include "replay/operand.h"
#include "replay/reproduce/checked.h"
#include "replay/reproduce/failure.h"

enum {
	ERRATIC_RUNS = 100 /* a trace has no rate, and such bugs show in a few runs of a hundred */
};

/* The first new failure, or else the first known one. False if there is neither. */
static bool emit_failure(const struct recording *recording, struct text *out)
{
	AUTO(verdict) verdict = judge(&recording->features, &recording->program, &recording->trace);
	const struct violation *chosen = chief_violation(&verdict);
	struct program program = recording->program;

	if (!chosen)
		return false;

	bool is_erratic = chosen->bug != NONE && known_bugs[chosen->bug]->is_erratic;
	snprintf(program.check, sizeof(program.check), "%s", oracle_promise(chosen->oracle)->name);
	emit_c(&(struct reproducer){ .features = &recording->features,
				     .program = &program,
				     .trace = &recording->trace,
				     .title = claim_headline(&chosen->claim, &recording->trace),
				     .claims = &chosen->claim,
				     .claim_count = 1,
				     .runs_to_show = is_erratic ? ERRATIC_RUNS : 0 },
	       out);
	return out->length;
}

/* Only a guest's libpfm4 can encode a name, and only its PMU says how many events fit. */
static bool learn_hardware(const struct options *options, const struct program *program,
			   struct features *features, struct error *error)
{
	bool must_ask = program_has_unknown_events(program, features, NULL) ||
			options->target.kernel || options->target.arch;

	if (!(program_needs(program) & BIT(FEATURE_COUNTERS)))
		return true;
	if (!must_ask && !features->arch[0])
		fputs("perfidy: checks that rest on the number of counters are left out; name a guest "
		      "that has a PMU, as with --arch arm64\n",
		      stderr);
	if (!must_ask)
		return true;

	struct target *target = target_new(&options->target, error);
	struct session *session = target ? session_new(target, error) : NULL;
	bool has_learnt = session && session_survey(session, program, NULL, error);
	if (has_learnt)
		*features = *session_features(session);
	session_delete(session);
	target_delete(target);
	return has_learnt;
}

static bool emit_whole(const struct options *options, const struct operand *operand,
		       struct text *out, struct error *error)
{
	const struct program *program = &operand->recording.program;
	struct features features =
		operand->has_trace ? operand->recording.features : features_assumed();
	AUTO(text) why = { 0 };

	if (kernel_lacks(&features, program_needs(program), &why)) {
		fprintf(stderr, "perfidy: %s: %s; the C is for one that does\n", operand->path,
			why.data);
		features = features_assumed();
	}
	if (!learn_hardware(options, program, &features, error) ||
	    !program_is_encoded(program, &features, operand->path, error))
		return false;
	if (program_first_reuse(program) < program->count &&
	    !starts_with(program->check, "kernel."))
		fprintf(stderr,
			"perfidy: nothing is checked from operation %zu on, where an actor's name is "
			"given again\n",
			program_first_reuse(program));
	emit_predicted(&features, program, NULL, out);
	return true;
}

static bool load(struct operand *operand, char *const *paths, struct error *error)
{
	if (!operand_load_only(operand, paths, MAX_OPS, error))
		return false;
	return operand->recording.program.count ||
	       log_join(&operand->log, &operand->recording.program) ||
	       bad_input(error,
			 "%s: as one program, the log is past the limit of %d operations or of %d "
			 "actors; `perfidy minimize` takes it",
			 operand->path, MAX_OPS, MAX_ACTORS);
}

enum exit_status command_emit(const struct options *options)
{
	AUTO(text) source = { 0 };
	AUTO(operand) operand = { 0 };
	struct error error;

	if (!load(&operand, options->operands, &error))
		return error_report(&error);
	if (!(operand.has_trace && emit_failure(&operand.recording, &source)) &&
	    !emit_whole(options, &operand, &source, &error))
		return error_report(&error);
	fputs(text_string(&source), stdout);
	return STATUS_CLEAN;
}
