/* perfidy run */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/profile/profile.h"
#include "program/headline.h"
#include "replay/operand.h"
#include "replay/reproduce/checked.h"
#include "replay/reproduce/failure.h"
#include "replay/show.h"
#include "vm/annotate.h"

enum result_kind {
	PASSED,
	KNOWN,
	FAILED,
	UNFINISHED,
	SKIPPED,
	RESULT_KINDS
};

struct batch {
	const struct options *options;
	struct expected known;
	VECTOR(struct operand) operands;
	struct target *target; /* NULL, like the session, until a program needs a guest */
	struct session *session;
	bool has_heard_witnesses;
	unsigned results[RESULT_KINDS], programs;
	size_t part;	     /* of a log, from 1; 0 for a lone program */
	struct text output;  /* about the current program */
	struct text reasons; /* why programs were not checked to their end */
};

/* Whether it is known, and fails nothing. */
static bool show_symptom(struct batch *batch, const struct features *features,
			 const struct symptom *symptom, const char *headline)
{
	bool is_known = symptom->bug != NONE || expected_has(&batch->known, symptom);
	struct text *out = &batch->output;

	if (is_known)
		text_add(out, "known (%s): %s\n",
			 symptom->bug == NONE ? "--known" : known_bugs[symptom->bug]->name,
			 headline);
	else
		text_add(out, "new: %s\n", headline);
	if (symptom->returned) {
		text_add(out, "  %s. ", symptom->title);
		bug_print_return(features, symptom->returned, out);
		text_add(out, "\n");
	}
	return is_known;
}

static bool show_failure(struct batch *batch, const struct violation *violation,
			 const struct recording *recording)
{
	struct text *out = &batch->output;
	struct symptom symptom = symptom_of_violation(violation, &recording->trace);

	text_add(out, "\n%s at r%" PRIu32 ", ", oracle_promise(violation->oracle)->name,
		 violation->claim.op);

	bool is_known = show_symptom(batch, &recording->features, &symptom,
				     claim_headline(&violation->claim, &recording->trace));
	claim_explain(&violation->claim, &recording->trace, "  ", out);
	return is_known;
}

static enum result_kind note_unchecked(struct batch *batch, enum result_kind kind, const char *why)
{
	text_add(&batch->output, "%s: %s\n", kind == SKIPPED ? "skipped" : "not checked", why);
	if (!strstr(text_string(&batch->reasons), why))
		text_add(&batch->reasons, "%s%s", batch->reasons.length ? "; " : "", why);
	return kind;
}

static enum result_kind show_verdict(struct batch *batch, const struct recording *recording)
{
	struct text *out = &batch->output;
	AUTO(verdict) verdict = judge(&recording->features, &recording->program, &recording->trace);
	size_t known = 0, violations = verdict.violations.count;
	int checked = oracle_named(recording->program.check);
	uint64_t claims = 0;

	trace_show(&recording->program, &recording->trace, out);
	for_each(violation, &verdict.violations)
		known += show_failure(batch, violation, recording);
	if (program_first_reuse(&recording->program) < recording->program.count)
		text_add(
			out,
			"\nFrom r%zu on, where an actor's name is given again, only a crash counts. "
			"`perfidy minimize`\njudges the rest in pieces.\n",
			program_first_reuse(&recording->program));
	for_each_in_array(count, verdict.tally.claims)
		claims += *count;
	if (checked != NONE)
		text_add(out, "\n%s, which it is to check, made %" PRIu64 " of the claims.",
			 recording->program.check, verdict.tally.claims[checked]);
	text_add(out, "\nclaims: %" PRIu64 ", new failures: %zu, known failures: %zu\n", claims,
		 violations - known, known);
	if (batch->session && verdict_spoils_guest(&verdict))
		session_retire_guest(batch->session);

	AUTO(text) why = { 0 };
	enum checking checking = checking_of(&recording->features, &recording->program,
					     &recording->trace, &verdict.tally, &why);
	enum result_kind kind = violations > known ? FAILED : known ? KNOWN : PASSED;

	/* Nothing after a new failure is judged, even if --known accepts that one. */
	const struct violation *accepted = first_new_violation(&verdict);
	if (kind == KNOWN && accepted && accepted->claim.op + 1 < recording->program.count)
		kind = note_unchecked(
			batch, UNFINISHED,
			"what follows the failure that --known accepts is not judged");
	else if (kind != FAILED && checking != CHECKED_TO_ITS_END)
		kind = note_unchecked(batch, checking == CHECKING_UNFINISHED ? UNFINISHED : SKIPPED,
				      why.data);
	return kind;
}

static bool skip_if_unable(struct batch *batch, const struct program *program)
{
	AUTO(text) why = { 0 };
	struct error refusal;

	if (!session_allows(batch->session, program, &refusal))
		text_add(&why, "%s", refusal.message);
	else if (!kernel_lacks(session_features(batch->session), program_needs(program), &why))
		return false;
	batch->results[note_unchecked(batch, SKIPPED, why.data)]++;
	return true;
}

static bool is_input(const struct batch *batch, const char *path)
{
	struct stat output, input;

	for_each(operand, &batch->operands)
		if (stat(path, &output) == 0 && stat(operand->path, &input) == 0 &&
		    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return true;
	return false;
}

/* Of the same program: it is what an earlier `run --out` left there. */
static bool is_earlier_trace(const char *path, const struct program *program)
{
	AUTO(text) wanted = { 0 }, found = { 0 };
	AUTO(operand) earlier = { 0 };
	struct error ignored;

	if (!file_is_replaceable(path, "perfidy trace ") || !operand_load(&earlier, path, &ignored))
		return false;
	program_print(program, &wanted);
	program_print(&earlier.recording.program, &found);
	return strcmp(wanted.data, found.data) == 0;
}

/* The file's name, less its extension. Operands that share one are told apart by position. */
static char *trace_path(const struct batch *batch, const struct operand *operand)
{
	const char *name = basename(operand->path), *dot = strrchr(name, '.');
	int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
	AUTO(text) stem = { 0 };

	text_add(&stem, "%s/%.*s", batch->options->out, length, name);
	for (const struct operand *other = batch->operands.items; other < operand; other++) {
		const char *taken = basename(other->path);

		if (strncmp(taken, name, (size_t)length) == 0 &&
		    (!taken[length] || taken[length] == '.')) {
			text_add(&stem, ".%td", operand - batch->operands.items + 1);
			break;
		}
	}
	if (batch->part)
		text_add(&stem, "-%zu", batch->part);

	char *path = format("%s.trace", stem.data);
	if (is_input(batch, path) || !is_earlier_trace(path, &operand->recording.program)) {
		free(path);
		path = path_unused(stem.data, ".trace");
	}
	return path;
}

static bool judge_and_store(struct batch *batch, const struct operand *operand, struct error *error)
{
	AUTO(text) text = { 0 };

	batch->results[show_verdict(batch, &operand->recording)]++;
	if (!batch->options->out)
		return true;
	recording_print(&operand->recording, &text);

	AUTO_FREE char *path = trace_path(batch, operand);
	if (!file_write(path, text.data, text.length, error))
		return false;
	text_add(&batch->output, "stored in %s\n", path);
	return true;
}

static void show_crash(struct batch *batch, const struct recording *recording,
		       const struct run *run)
{
	struct symptom symptom = symptom_of_crash(&run->crash);

	symptom_judge_crash(&symptom, &recording->features, &recording->program);
	crash_annotate(batch->target,
		       text_string(&run->console) + MIN(run->crash.offset, run->console.length),
		       &batch->output);
	text_add(&batch->output, "\n%s, ", run->crash.is_hang ? "kernel.hang" : "kernel.crash");
	batch->results[show_symptom(batch, &recording->features, &symptom, run->crash.title)
			       ? KNOWN
			       : FAILED]++;
}

static void show_heading(struct batch *batch, const struct operand *operand, const char *how)
{
	text_add(&batch->output, "%s== ", batch->programs++ ? "\n" : "");
	text_add_plain(&batch->output, operand->path);
	if (batch->part)
		text_add(&batch->output, ", program %zu", batch->part);
	text_add(&batch->output, ", %s ", how);
	text_add_plain(&batch->output, operand->recording.features.release);
	if (batch->options->target.fault) {
		text_add(&batch->output, " with fault ");
		text_add_plain(&batch->output, batch->options->target.fault);
	}
	text_add(&batch->output, "%s\n",
		 operand->recording.program.is_untuned ? ", with the kernel's own settings" : "");
}

static bool boot(struct batch *batch, const struct program *first, struct error *error)
{
	return (batch->target = target_new(&batch->options->target, error)) &&
	       (batch->session = session_for(batch->target, first, error)) &&
	       kernel_profile_complete(
		       batch->session,
		       (struct profiling){ .known = &batch->known, .only_recalls = true }, error);
}

/* The witnesses wait until an excuse is needed, so that the first programs get a fresh guest. */
static bool hear_witnesses(struct batch *batch, const struct program *program,
			   const struct trace *trace, struct error *error)
{
	AUTO(verdict) verdict = judge(session_features(batch->session), program, trace);
	bool is_due = !batch->has_heard_witnesses && verdict.violations.count &&
		      verdict.violations.items[0].bug != NONE;

	batch->has_heard_witnesses |= is_due;
	if (is_due && verdict_spoils_guest(&verdict))
		session_retire_guest(batch->session);
	return !is_due ||
	       kernel_profile_complete(batch->session, (struct profiling){ .known = &batch->known },
				       error);
}

static bool run_in_guest(struct batch *batch, struct operand *operand, struct error *error)
{
	struct recording *recording = &operand->recording;
	struct features stored = recording->features;

	if (!batch->session && !boot(batch, &recording->program, error))
		return false;
	recording->program.is_untuned =
		target_is_untuned(batch->target, recording->program.is_untuned);
	session_set_folder(batch->session, batch->options->out);
	recording->features = *session_features(batch->session);
	show_heading(batch, operand, "run on");
	if (skip_if_unable(batch, &recording->program))
		return true;

	AUTO(run) run = session_run(batch->session, &recording->program, error);
	bool can_judge = run.outcome == RUN_TRACED &&
			 hear_witnesses(batch, &recording->program, &run.trace, error);

	recording->features = *session_features(batch->session);
	kernel_profile_inherit(&recording->features, &stored);
	if (run.outcome == RUN_CRASHED) {
		show_crash(batch, recording, &run);
		return true;
	}
	trace_free(&recording->trace);
	recording->trace = run.trace;
	run.trace = (struct trace){ 0 };
	return can_judge &&
	       program_is_encoded(&recording->program, &recording->features, operand->path,
				  error) &&
	       judge_and_store(batch, operand, error);
}

static bool run_operand(struct batch *batch, struct operand *operand, struct error *error)
{
	bool went_on;

	if (operand->has_trace && !options_name_target(batch->options)) {
		kernel_profile_accept(&operand->recording.features, &batch->known);
		show_heading(batch, operand, "recorded on");
		went_on = judge_and_store(batch, operand, error);
	} else {
		went_on = run_in_guest(batch, operand, error);
	}
	fputs(text_string(&batch->output), stdout);
	fflush(stdout);
	text_truncate(&batch->output, 0);
	return went_on;
}

static bool run_log(struct batch *batch, struct operand *operand, struct error *error)
{
	batch->part = 0;
	if (operand->log.programs.count <= 1)
		return run_operand(batch, operand, error);
	while (batch->part < operand->log.programs.count) {
		recording_free(&operand->recording);
		operand->recording.program = log_program(&operand->log, batch->part++);
		if (!run_operand(batch, operand, error))
			return false;
	}
	return true;
}

static bool run_all(struct batch *batch, struct error *error)
{
	const unsigned *results = batch->results;

	if (!expected_load(&batch->known, batch->options->known, batch->options->known_count,
			   error))
		return false;
	/* Every file is read first, so that a slip in the last does not cost a boot. */
	for (char **path = batch->options->operands; *path; path++) {
		struct operand *operand = vector_add(&batch->operands);

		if (!operand_load_first(operand, path, error) || !operand_can_run(operand, error))
			return false;
		path += operand->siblings;
	}
	if (batch->options->out && !folder_create(batch->options->out, error))
		return false;
	for_each(operand, &batch->operands)
		if (!run_log(batch, operand, error))
			return false;
	if (batch->programs > 1)
		printf("\n%u programs: %u passed, %u showed only known bugs, %u failed, "
		       "%u did not finish, %u skipped\n",
		       batch->programs, results[PASSED], results[KNOWN], results[FAILED],
		       results[UNFINISHED], results[SKIPPED]);
	return true;
}

enum exit_status command_run_programs(const struct options *options)
{
	struct batch batch = { .options = options };
	struct error error;
	enum exit_status status = run_all(&batch, &error) ? STATUS_CLEAN : error_report(&error);

	if (!status && batch.results[UNFINISHED] + batch.results[SKIPPED] == batch.programs) {
		fflush(stdout);
		status = report_nothing_checked(text_string(&batch.reasons));
	}
	session_delete(batch.session);
	target_delete(batch.target);
	for_each(operand, &batch.operands)
		operand_free(operand);
	free(batch.operands.items);
	expected_free(&batch.known);
	text_free(&batch.output);
	text_free(&batch.reasons);
	return batch.results[FAILED] ? STATUS_FINDING : status;
}
