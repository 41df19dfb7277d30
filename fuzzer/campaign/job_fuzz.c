/* The loop that takes programs from an engine, runs them and judges them. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/job.h"
#include "generators/tail.h"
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

static void lengthen(const struct job *job, struct numbered_program *next)
{
	next->tail_at = next->program.count;
	if (!next->entry)
		maybe_add_tail(&next->program, session_features(job->repro.session),
			       job->campaign->options->seed, next->number);
}

/* What needs a feature that only the former kernel had is skipped. */
static bool take_inherited(struct job *job, struct numbered_program *next)
{
	struct corpus_file *file = &job->campaign->corpus_file;
	bool is_taken = false;

	if (!file->inherited.programs.count)
		return false;
	pthread_mutex_lock(&job->campaign->lock);
	while (!is_taken && file->inherited_taken < file->inherited.programs.count) {
		next->program = log_program(&file->inherited, file->inherited_taken++);
		is_taken = !kernel_lacks(session_features(job->repro.session),
					 program_needs(&next->program), NULL);
		if (!is_taken) {
			program_free(&next->program);
			file->inherited_run++;
			job->campaign->omitted_programs++;
		}
	}
	pthread_mutex_unlock(&job->campaign->lock);
	if (is_taken)
		next->covers = engine_coverage(job);
	return is_taken;
}

static void fill_pipeline(struct job *job, struct pipeline *line)
{
	const struct options *options = job->campaign->options;

	while (line->count < PIPELINE &&
	       !(options->engine->must_learn_first && options->engine->must_learn_first(job))) {
		struct numbered_program next = { 0 };

		if (!campaign_take_number(job->campaign, &next.number))
			break;

		bool is_inherited = take_inherited(job, &next);
		if (!is_inherited && !options->engine->next(job, &next))
			break;
		line->is_inherited[(line->first + line->count) % PIPELINE] = is_inherited;
		lengthen(job, &next);
		job_suppress_crashes(job, &next);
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

static uint64_t cost_of(const struct trace *trace, size_t op_count)
{
	uint64_t begin = op_count ? trace->results[0].begin : 0, end = begin;

	for (size_t i = 0; i < op_count; i++)
		end = MAX(end, trace->results[i].end);
	return end - begin + OVERHEAD;
}

static void count_run(struct job *job, const struct numbered_program *next, const struct run *run,
		      const struct verdict *verdict, const struct marks *marks)
{
	struct campaign *campaign = job->campaign;
	struct error error;

	pthread_mutex_lock(&campaign->lock);
	campaign->programs++;
	campaign->untuned_programs += next->program.is_untuned;
	numbers_finish(&campaign->numbers, next->number);
	tally_add(&campaign->tally, &verdict->tally);
	reach_add(&campaign->reach, &run->coverage, marks);
	if (!corpus_file_add_reach(&campaign->corpus_file, &error))
		campaign_fail_to_write(campaign, &error);
	campaign_count_ending(campaign, session_features(job->repro.session), next, &run->trace);
	for_each(violation, &verdict->violations)
		if (violation->bug != NONE)
			campaign_count_known(campaign, &next->program, violation->bug,
					     violation->oracle);
	pthread_mutex_unlock(&campaign->lock);
}

/* What a tail reaches counts for the program, whose mutants get tails too. */
static void teach(struct job *job, const struct numbered_program *ran, struct lesson lesson)
{
	const struct engine *engine = job->campaign->options->engine;
	struct numbered_program given = *ran;

	given.program.count = ran->tail_at;
	given.program.is_untuned = false;
	lesson.program = &given;
	if (engine->learn)
		engine->learn(job, &lesson);
}

/* True if it used the guest. */
static bool judge_trace(struct job *job, const struct numbered_program *next, struct run *run)
{
	const struct features *features = session_features(job->repro.session);
	struct verdict verdict = judge(features, &next->program, &run->trace);
	const struct violation *violation = first_new_violation(&verdict);
	struct marks marks = marks_of(&run->coverage, &verdict.situations);
	bool used_guest = false, spoils_guest = verdict_spoils_guest(&verdict);

	count_run(job, next, run, &verdict, &marks);
	teach(job, next,
	      (struct lesson){ .coverage = &run->coverage,
			       .marks = &marks,
			       .cost = cost_of(&run->trace, next->tail_at),
			       .is_fertile = !violation && !spoils_guest &&
					     !run->trace.header.spoils_guest &&
					     run->trace.header.ending == ENDING_COMPLETE });
	if (violation) {
		struct failure failure =
			failure_of_violation(features, &next->program, &run->trace, violation);

		used_guest = job_investigate(job, &failure, next->number);
	}
	if (spoils_guest)
		session_retire_guest(job->repro.session);
	free(marks.items);
	verdict_free(&verdict);
	return used_guest;
}

/* After a failure the queued programs stay in the pipeline, and are handed over again. */
static void run_next(struct job *job, struct pipeline *line)
{
	struct campaign *campaign = job->campaign;
	const struct numbered_program *next = nth_in(line, 0);
	struct error error;
	uint64_t began = clock_now();
	struct run run = session_run(job->repro.session, &next->program, &error);

	job_charge_run(job, &run, clock_now() - began);
	line->queued -= line->queued > 0;
	if (run.outcome == RUN_TRACED || run.outcome == RUN_CRASHED)
		job->losses_in_a_row = 0;
	if (run.outcome != RUN_TRACED)
		teach(job, next, (struct lesson){ 0 });
	if (run.outcome == RUN_TRACED) {
		if (judge_trace(job, next, &run))
			line->queued = 0;
	} else if (run.outcome == RUN_CRASHED) {
		struct failure failure = failure_of_crash(job->repro.session, &next->program, &run);

		campaign_count_program(campaign, &campaign->programs, next);
		if (job_investigate(job, &failure, next->number))
			line->queued = 0;
	} else if (run.outcome == RUN_OMITTED) {
		campaign_count_program(campaign, &campaign->omitted_programs, next);
	} else if (run.outcome == RUN_FAILED && !interrupted()) {
		job_count_loss(job, next, &error);
		session_flush(job->repro.session);
		line->queued = 0;
	}
	if (line->is_inherited[line->first] && run.outcome != RUN_INTERRUPTED) {
		pthread_mutex_lock(&campaign->lock);
		campaign->corpus_file.inherited_run++;
		pthread_mutex_unlock(&campaign->lock);
	}
	run_free(&run);
	drop_first(line);
	job_count_boots(job);
}

void job_fuzz(struct job *job)
{
	const struct engine *engine = job->campaign->options->engine;
	struct pipeline line = { 0 };

	if (engine->start && !engine->start(job, &job->repro.error))
		job->repro.has_failed = true;
	while (!job_is_over(job)) {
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
