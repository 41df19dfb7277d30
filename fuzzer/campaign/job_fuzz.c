#include "fuzzer/campaign/job_fuzz.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/revisit.h"
#include "fuzzer/campaign/triage.h"
#include "replay/reproduce/checked.h"

enum {
	PIPELINE = 8, /* the program that runs, and those that wait in the guest */
};

/* Of a run, besides its operations. */
#define OVERHEAD MILLISECOND

/* A ring. The guest has been handed the first `queued` of `count`. */
struct pipeline {
	struct numbered_program ahead[PIPELINE];
	bool is_inherited[PIPELINE]; /* from another kernel's corpus */
	size_t first, count, queued;
	struct crash last_crash; /* without a title, unless the last run ended in it */
};

static struct numbered_program *nth_in(struct pipeline *line, size_t nth)
{
	return &line->ahead[(line->first + nth) % PIPELINE];
}

/* Now and then the first actor ends with its events open, as a reproducer's does. */
static struct manner manner_of(const struct numbered_program *next)
{
	return (struct manner){ .covers = next->covers,
				.reuses_first_actor = hash_of(next->number) % 32 != 0 };
}

static void suppress_crashes(const struct campaign *campaign, struct numbered_program *next)
{
	size_t length = suppressions_safe_length(campaign->suppressions, &next->program,
						 budget_run_time(campaign->budget));

	counts_add(campaign->counts, COUNTER_SHORTENED, length < next->program.count);
	next->program.count = length;
}

/* What needs a feature that only the former kernel had is skipped. */
static bool take_inherited(const struct job *job, struct numbered_program *next)
{
	while (feedback_take_inherited(job->campaign->feedback, &next->program)) {
		if (!kernel_lacks(session_features(job->repro.session),
				  program_needs(&next->program), NULL)) {
			next->covers = job_coverage(job);
			return true;
		}
		program_free(&next->program);
		feedback_finish_inherited(job->campaign->feedback);
	}
	return false;
}

static void fill_pipeline(struct job *job, struct pipeline *line)
{
	const struct options *options = &job->campaign->options;

	while (line->count < PIPELINE &&
	       !(options->engine->must_learn_first && options->engine->must_learn_first(job))) {
		struct numbered_program next = { 0 };

		if (!counts_take_number(job->campaign->counts, &next.number))
			break;

		bool is_inherited = take_inherited(job, &next);
		if (!is_inherited && !options->engine->next(job, &next))
			break;
		line->is_inherited[(line->first + line->count) % PIPELINE] = is_inherited;
		suppress_crashes(job->campaign, &next);
		job_choose_settings(job, &next);
		*nth_in(line, line->count++) = next;
	}
	while (line->queued < line->count &&
	       session_queue(job->repro.session, &nth_in(line, line->queued)->program,
			     manner_of(nth_in(line, line->queued))))
		line->queued++;
}

static void drop_first(struct pipeline *line)
{
	program_free(&nth_in(line, 0)->program);
	line->first = (line->first + 1) % PIPELINE;
	line->count--;
}

static uint64_t cost_of(const struct trace *trace)
{
	uint64_t begin = trace->count ? trace->results[0].begin : 0, end = begin;

	for (size_t i = 0; i < trace->count; i++)
		end = MAX(end, trace->results[i].end);
	return end - begin + OVERHEAD;
}

static void teach(struct job *job, const struct numbered_program *ran, struct lesson lesson)
{
	const struct engine *engine = job->campaign->options.engine;
	struct numbered_program given = *ran;

	given.program.is_untuned = false;
	lesson.program = &given;
	if (engine->learn)
		engine->learn(job, &lesson);
}

/* For a soak, whose traces are judged again when the model changes. */
static void keep_trace(const struct campaign *campaign, const struct recording *recording,
		       uint64_t number)
{
	const char *folder = getenv("PERFIDY_TRACES");
	struct text text = { 0 };
	struct error error;

	if (!folder || !*folder)
		return;

	AUTO_FREE char *name =
		format("%" PRIu64 "-%" PRIu64 ".trace", campaign->options.seed, number);
	recording_print(recording, &text);
	workspace_check(campaign->workspace, save_text(folder, name, &text, &error), &error);
}

/* True if it used the guest. */
static bool judge_trace(struct job *job, const struct numbered_program *next, struct run *run)
{
	const struct features *features = session_features(job->repro.session);
	const struct recording recording = { *features, next->program, run->trace };
	AUTO(verdict) verdict = judge(features, &next->program, &run->trace);
	const struct violation *violation = first_new_violation(&verdict);
	struct marks marks = marks_of(&run->coverage, &verdict.situations);
	bool used_guest = false, spoils_guest = verdict_spoils_guest(&verdict);

	feedback_add_reach(job->campaign->feedback, &run->coverage, &marks);
	counts_add_ending(job->campaign->counts, &recording, next->number);
	keep_trace(job->campaign, &recording, next->number);
	counts_add_tally(job->campaign->counts, &verdict.tally);
	job_count_known(job, &next->program, &verdict);
	job_count_program(job, next);
	teach(job, next,
	      (struct lesson){ .trace = &run->trace,
			       .coverage = &run->coverage,
			       .marks = &marks,
			       .cost = cost_of(&run->trace),
			       .is_fertile = !violation && !spoils_guest &&
					     !run->trace.header.spoils_guest &&
					     run->trace.header.ending == ENDING_COMPLETE });
	if (violation) {
		struct failure failure =
			failure_of_violation(features, &next->program, &run->trace, violation);

		used_guest = job_investigate(job, &failure, session_history(job->repro.session),
					     next->number);
	}
	if (spoils_guest)
		session_retire_guest(job->repro.session);
	free(marks.items);
	return used_guest;
}

/* After a failure the queued programs stay in the pipeline, and are handed over again. */
static void run_next(struct job *job, struct pipeline *line)
{
	const struct campaign *campaign = job->campaign;
	const struct numbered_program *next = nth_in(line, 0);
	struct error error;
	uint64_t began = clock_now();
	struct run run = session_run(job->repro.session, &next->program, &error);

	/* The run after a crash has had to wait for a new guest. */
	const struct crash *crash = run.outcome == RUN_CRASHED ? &run.crash : &line->last_crash;
	if (crash->title[0])
		suppressions_charge(campaign->suppressions, crash, clock_now() - began);
	line->last_crash = run.outcome == RUN_CRASHED ? run.crash : (struct crash){ 0 };
	line->queued -= line->queued > 0;
	if (run.outcome != RUN_TRACED)
		teach(job, next, (struct lesson){ 0 });
	if (run.outcome == RUN_TRACED) {
		if (judge_trace(job, next, &run))
			line->queued = 0;
	} else if (run.outcome == RUN_CRASHED) {
		struct failure failure = failure_of_crash(job->repro.session, &next->program, &run);

		job_count_program(job, next);
		if (job_investigate(job, &failure, NULL, next->number))
			line->queued = 0;
	} else if (run.outcome == RUN_OMITTED) {
		counts_add_program(campaign->counts, COUNTER_OMITTED, next->number, false);
	} else if (run.outcome == RUN_FAILED && !interrupted()) {
		job_count_loss(job, next, &error);
		session_flush(job->repro.session);
		line->queued = 0;
	}
	if (line->is_inherited[line->first] && run.outcome != RUN_INTERRUPTED)
		feedback_finish_inherited(campaign->feedback);
	run_free(&run);
	drop_first(line);
	job_count_boots(job);
}

void job_fuzz(struct job *job)
{
	const struct engine *engine = job->campaign->options.engine;
	struct pipeline line = { 0 };

	if (engine->start && !engine->start(job, &job->repro.error))
		job->repro.has_failed = true;
	while (!job_is_over(job)) {
		job_set_deadline(job);
		if (revisit_finding(job->campaign, &job->repro)) {
			job_investigate_strays(job, UNNUMBERED);
			line.queued = 0;
			continue;
		}
		fill_pipeline(job, &line);
		if (!line.count)
			break;
		run_next(job, &line);
	}
	while (line.count)
		drop_first(&line);
	if (engine->stop)
		engine->stop(job);
}
