#include "fuzzer/campaign/worker.h"

#include "base/guard.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/job_diff.h"
#include "fuzzer/campaign/job_fuzz.h"
#include "fuzzer/campaign/triage.h"
#include "generators/areas.h"
#include "replay/reproduce/checked.h"

enum {
	KEPT_CONSOLES = 100,
	KEPT_LOGS = 10,
	GUEST_LIFE = 600000, /* in operations: a crash's log must be short enough to run again */
};

#define WAITING_STEP (50 * MILLISECOND)

static void keep_lost_console(void *context, const char *cause, const char *console,
			      const struct log *history)
{
	/* A guest's log is large as text, so one is written at a time. */
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	const struct campaign *campaign = ((struct job *)context)->campaign;
	uint64_t nth = counts_add(campaign->counts, COUNTER_LOST_GUESTS, 1);
	struct text text = { 0 };

	if (nth <= KEPT_CONSOLES) {
		text_add(&text, "%s\nperfidy: lost the guest: %s\n", console, cause);
		workspace_keep(campaign->workspace, LOST_SHELF, "console", &nth, &text);
	}
	if (nth <= KEPT_LOGS) {
		guard(&turn);
		log_print(history, &text);
		workspace_keep(campaign->workspace, LOST_SHELF, "log", &nth, &text);
	}
}

static void measure_hole(struct job *job)
{
	AUTO(program) program = hole_program(session_features(job->repro.session));
	struct error ignored; /* if no guest can be had, the first program will say so */
	AUTO(run) run = session_run(job->repro.session, &program, &ignored);

	if (run.outcome == RUN_TRACED) {
		guests_note_hole(job->campaign->guests, hole_measure(&program, &run.trace));
	} else if (run.outcome == RUN_CRASHED) {
		struct failure failure = failure_of_crash(job->repro.session, &program, &run);

		job_investigate(job, &failure, NULL, UNNUMBERED);
	}
}

static void ask_baseline(const struct job *job)
{
	const struct campaign *campaign = job->campaign;
	json_auto_t *baseline = guests_describe_baseline(campaign->guests, SIDE_FIRST);
	uint64_t began = clock_now();

	budget_note(campaign->budget, ASKING_THE_BASELINE, 1);
	if (guests_baseline(campaign->guests))
		findings_ask(campaign->findings, guests_baseline(campaign->guests), baseline);
	guests_seek_fixes(campaign->guests, job->repro.session, campaign->workspace);
	budget_note(campaign->budget, ASKING_THE_BASELINE, -1);
	budget_refund(campaign->budget, began);
}

/*
 * It is done even if --time is up. The baseline and the witnesses do not count against that, or it
 * could be spent before any program has run.
 */
static void take_up_earlier_work(struct job *job, struct crew *crew, bool is_first,
				 struct failures *witnesses)
{
	const struct campaign *campaign = job->campaign;

	job->repro.deadline = 0;
	if (is_first) {
		ask_baseline(job);
		crew->awaits_baseline = false;
	}
	while (crew->awaits_baseline)
		clock_sleep(WAITING_STEP);
	while (!interrupted() && !job->repro.has_failed &&
	       !workspace_has_failed(campaign->workspace, NULL) &&
	       triage_leftover(campaign, &job->repro))
		job_investigate_strays(job, UNNUMBERED);

	uint64_t began = clock_now();
	for_each(failure, witnesses)
		job_investigate(job, failure, NULL, UNNUMBERED);
	budget_refund(campaign->budget, began);
}

static void work(struct job *job, struct crew *crew, struct failures *witnesses)
{
	const struct campaign *campaign = job->campaign;
	struct reproduction *repro = &job->repro;
	bool is_first = guests_note_ready(campaign->guests);

	budget_start_fuzzing(campaign->budget);
	job_set_deadline(job);
	session_set_folder(repro->session, workspace_folder(campaign->workspace));
	for (enum side side = 0; side < SIDES && reproduction_side(repro, side); side++) {
		session_listen_for_losses(reproduction_side(repro, side), keep_lost_console, job);
		session_limit_history(reproduction_side(repro, side), GUEST_LIFE);
	}
	if (is_first && !repro->other && guests_lack_hole(campaign->guests))
		measure_hole(job);
	take_up_earlier_work(job, crew, is_first, witnesses);
	(repro->other ? job_compare : job_fuzz)(job);
	job_count_boots(job);
}

/* Or the generators would fall back on other areas, and those would pass in their place. */
static bool can_check_areas(const struct options *options, const struct features *features,
			    struct error *error)
{
	AUTO(text) why = { 0 };
	uint64_t needs = 0;
	bool has_oracle = false;

	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		if (areas_want(&options->areas, oracle_promise(oracle)->name)) {
			has_oracle |= oracle_applies(oracle, features);
			needs |= oracle_promise(oracle)->needs;
		}
	}
	if (!has_oracle)
		kernel_lacks(features, needs, &why);
	else if (options->areas.sources && !areas_offered_sources(&options->areas, features))
		text_add(&why, "this kernel offers no such event; see `perfidy probe`");
	return !why.length || no_target(error, "nothing was checked: --only %.200s: %.1000s",
					options->only, why.data);
}

static bool prepare(const struct campaign *campaign, struct reproduction *repro,
		    struct failures *witnesses)
{
	const struct kernels *kernels = &campaign->kernels;
	struct error *error = &repro->error;

	return (repro->session = guests_boot(kernels->target, error)) &&
	       (!kernels->other || (repro->other = guests_boot(kernels->other, error))) &&
	       guests_profile(campaign->guests, repro, campaign->given ? NULL : witnesses) &&
	       can_check_areas(&campaign->options, session_features(repro->session), error) &&
	       (!repro->other ||
		can_check_areas(&campaign->options, session_features(repro->other), error));
}

void *worker_run(void *context)
{
	struct crew *crew = context;
	struct job job = { .campaign = crew->campaign, .number = ++crew->numbered };
	struct failures witnesses = { 0 }; /* that failed while it took the profile */

	if (prepare(job.campaign, &job.repro, &witnesses))
		work(&job, crew, &witnesses);
	else
		job.repro.has_failed = true;
	session_delete(job.repro.session);
	session_delete(job.repro.other);
	if (job.repro.has_failed && !interrupted())
		workspace_fail(job.campaign->workspace, &job.repro.error);
	failures_free(&witnesses);
	reproduction_free(&job.repro);
	crew->running--;
	return NULL;
}
