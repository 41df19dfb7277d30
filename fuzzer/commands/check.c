/* perfidy check: judges the values that another tool's trace has recorded. */
#include <inttypes.h>
#include <stdio.h>

#include "base/prose.h"
#include "fuzzer/commands/commands.h"
#include "oracles/judge.h"
#include "oracles/oracle.h"
#include "program/headline.h"
#include "program/omission.h"
#include "replay/import/import.h"
#include "replay/reproduce/checked.h"

/* The promises that hold whatever the tasks did. */
#define WITHIN_ONE_READ AS(time_order)
#define ACROSS_CALLS                                                                               \
	(AS(call_result) | AS(read_layout_kept) | AS(read_identity) | AS(read_group) |             \
	 AS(time_monotonic) | AS(count_monotonic))

struct outcome {
	struct text output;
	uint64_t claims, failures;
	struct file_line unjudged; /* the first line that is; or line 0 */
};

static void add_place(struct text *out, struct file_line line)
{
	text_add_plain(out, line.file);
	text_add(out, ":%zu", line.number);
}

static void name_by_line(const void *context, struct value value, struct text *out)
{
	const struct recorded_run *run = context;

	text_add(out, "%s at line %zu", value.kind == VALUE_WORD ? value.name : "the result",
		 run->origins.items[value.op].line.number);
}

static void show_failure(const struct recorded_run *run, const struct trace *trace,
			 const struct violation *violation, struct text *out)
{
	add_place(out, run->origins.items[violation->claim.op].line);
	text_add(out, ": impossible by %s: %s\n", oracle_promise(violation->oracle)->name,
		 claim_headline(&violation->claim, trace));
	claim_explain_with(&violation->claim, trace, "  ", name_by_line, run, out);
	if (violation->bug != NONE)
		text_add(out, "  it fits the known bug %s: %s\n", known_bugs[violation->bug]->name,
			 known_bugs[violation->bug]->symptom);
}

static void judge_by(uint64_t promises, const struct recorded_run *run, struct outcome *outcome)
{
	struct features features = features_assumed();
	struct trace trace = { .results = run->results.items,
			       .count = run->results.count,
			       .data = run->data };

	features.host_omits = BIT(OMIT_SYSCTLS); /* its limits are not ours */

	AUTO(verdict) verdict = judge_as_written(
		&(struct run_to_check){ &features, &run->program, &trace, promises });
	for_each(violation, &verdict.violations)
		show_failure(run, &trace, violation, &outcome->output);
	outcome->failures += verdict.violations.count;
	for_each_bit(oracle, promises)
		outcome->claims += verdict.tally.claims[oracle];
	if (!outcome->unjudged.number)
		outcome->unjudged = verdict.followed < run->origins.count
					    ? run->origins.items[verdict.followed].line
					    : run->lost_at;
}

static void judge_run(struct recorded_run *run, struct outcome *outcome)
{
	judge_by(WITHIN_ONE_READ, run, outcome);
	for (size_t op = 0; op < run->results.count; op++)
		if (run->origins.items[op].is_unordered)
			run->results.items[op].size = 0;
	judge_by(ACROSS_CALLS, run, outcome);
}

static void add_command(char *const *paths, struct text *out)
{
	text_add(out, "To try it in a guest, with --kernel for the reporter's kernel:\n"
		      "    perfidy minimize --out small");
	for (; *paths; paths++) {
		text_add(out, " %s", **paths == '-' && (*paths)[1] ? "./" : "");
		prose_add_shell_word(out, *paths);
	}
	text_add(out, "\n");
}

enum exit_status command_check(const struct options *options)
{
	AUTO(recorded) recorded = { 0 };
	AUTO(import) import = { .recorded = &recorded };
	AUTO(text) why = { 0 };
	struct outcome outcome = { 0 };
	struct text *out = &outcome.output;
	struct error error;
	bool is_read = import_operands(&import, options->operands, &error);

	for_each(run, &recorded.runs)
		if (is_read)
			judge_run(run, &outcome);
	if (import.account.format && (!outcome.claims || outcome.unjudged.number))
		import_account_print(&import.account, stderr);
	if (!is_read)
		return error_report(&error);
	if (recorded.cut_reads.count) {
		add_place(out, recorded.cut_reads.first);
		text_add(out, ": some values of %zu read%s are not shown; use strace -s 2048\n",
			 recorded.cut_reads.count, plural(recorded.cut_reads.count));
	}
	text_add(out, "claims: %" PRIu64 ", impossible: %" PRIu64 "\n", outcome.claims,
		 outcome.failures);
	if (outcome.failures)
		add_command(options->operands, out);
	fputs(out->data, stdout);
	fflush(stdout);
	text_free(out);
	if (outcome.unjudged.number) {
		add_place(&why, outcome.unjudged);
		text_add(&why, ": the calls from here on cannot be followed");
	} else if (!outcome.claims) {
		text_add(&why, "the trace shows no value to judge; strace -f -v -s 2048 does");
	}
	return outcome.failures ? STATUS_FINDING
	       : why.length	? report_nothing_checked(why.data)
				: STATUS_CLEAN;
}
