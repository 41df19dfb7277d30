#include "fuzzer/campaign/job.h"

#include "base/interrupt.h"
#include "fuzzer/campaign/schedule.h"
#include "fuzzer/campaign/triage.h"

enum {
	MAX_LOSSES_IN_A_ROW = 3
};

/* How long after --time a failure may still be worked on. */
#define OVERTIME (30 * SECOND)

void job_set_deadline(struct job *job)
{
	const struct options *options = &job->campaign->options;

	if (options->time && !options->stop_on_finding)
		job->repro.deadline = budget_end(job->campaign->budget) + OVERTIME;
}

bool job_is_over(const struct job *job)
{
	const struct campaign *campaign = job->campaign;

	return job->repro.has_failed || workspace_has_failed(campaign->workspace, NULL) ||
	       interrupted() || findings_are_enough(campaign->findings) ||
	       clock_now() >= budget_end(campaign->budget);
}

struct program job_generate(const struct job *job, uint64_t number)
{
	const struct options *options = &job->campaign->options;

	return generate_towards(&job->campaign->leads, session_features(job->repro.session),
				&options->areas, options->seed, number);
}

enum coverage_kind job_coverage(const struct job *job)
{
	return offers(session_features(job->repro.session), FEATURE_KCOV) ? COVER_EDGES
									  : COVER_NOTHING;
}

void job_choose_settings(const struct job *job, struct numbered_program *next)
{
	const struct campaign *campaign = job->campaign;
	const struct options *options = &campaign->options;
	struct progress done = { budget_usage(campaign->budget).fuzzing_time,
				 next->number / MAX(options->shards, 1U) };
	struct progress budget = { options->time, options->programs };

	next->program.is_untuned = target_is_untuned(
		campaign->kernels.target,
		campaign->given ? next->program.is_untuned : is_time_for_untuned(done, budget));
}

static bool sort_out(struct job *job, struct failure *failure, const struct log *history,
		     uint64_t number)
{
	const struct symptom *symptom = &failure->symptom;

	if (symptom->bug == NONE || goal_hunts(&job->campaign->goal, symptom))
		return triage(job->campaign, &job->repro, failure, history, number);
	counts_add_known(job->campaign->counts, &failure->recording.program, symptom->bug,
			 symptom->oracle);
	failure_free(failure);
	return false;
}

void job_investigate_strays(struct job *job, uint64_t number)
{
	while (job->repro.strays.count) {
		struct failure stray = job->repro.strays.items[--job->repro.strays.count];

		sort_out(job, &stray, NULL, number);
	}
}

bool job_investigate(struct job *job, struct failure *failure, const struct log *history,
		     uint64_t number)
{
	bool used_guest = sort_out(job, failure, history, number);

	job_investigate_strays(job, number);
	return used_guest;
}

void job_count_program(struct job *job, const struct numbered_program *ran)
{
	counts_add_program(job->campaign->counts, COUNTER_PROGRAMS, ran->number,
			   ran->program.is_untuned);
	job->losses_in_a_row = 0;
}

void job_count_known(const struct job *job, const struct program *program,
		     const struct verdict *verdict)
{
	for_each(violation, &verdict->violations)
		if (violation->bug != NONE)
			counts_add_known(job->campaign->counts, program, violation->bug,
					 violation->oracle);
}

void job_count_loss(struct job *job, const struct numbered_program *next, const struct error *error)
{
	const struct campaign *campaign = job->campaign;
	struct text text = { 0 };

	if (counts_add_program(campaign->counts, COUNTER_LOST_PROGRAMS, next->number, false) <=
	    KEPT_EXAMPLES) {
		program_print(&next->program, &text);
		workspace_keep(campaign->workspace, "unfinished", "lost", &next->number, &text);
	}
	if (++job->losses_in_a_row == MAX_LOSSES_IN_A_ROW)
		workspace_fail(campaign->workspace, error);
}

void job_count_boots(struct job *job)
{
	unsigned boots = session_boots(job->repro.session) +
			 (job->repro.other ? session_boots(job->repro.other) : 0);

	counts_add(job->campaign->counts, COUNTER_BOOTS, boots - job->boots_counted);
	job->boots_counted = boots;
}
