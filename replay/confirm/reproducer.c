/* Compiles a finding's repro.c on the host, and runs it in the guest. */
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "program/schedule.h"
#include "replay/confirm/confirm.h"
#include "replay/emit/compile.h"

enum {
	SHOWS_THE_BUG = 1, /* the reproducer's exit statuses */
	CANNOT_TELL = 4,
	USUAL_RUNS = 5,
	CRASH_RUNS = 2,	   /* each of which makes many tries */
	BLIND_DELAY = 500, /* microseconds, where a crash has left no times */
	MAX_RUNS = 40,	   /* while it has not shown */
};

#define RUN_LIMIT (30 * SECOND)
#define RUNS_BUDGET (15 * SECOND)

/* Only its status is of interest. */
static enum guest_outcome run_binary(struct guest *guest, const char *binary, int *status,
				     struct error *error)
{
	struct guest_exec exec = { .binary = binary, .time_limit = RUN_LIMIT };
	enum guest_outcome outcome = guest ? guest_exec(guest, &exec, error) : GUEST_LOST;

	*status = exec.status;
	text_free(&exec.output);
	text_free(&exec.errors);
	return outcome;
}

static bool run_once(struct finding *finding, struct reproduction *repro, const char *binary,
		     struct error *error)
{
	const struct symptom *symptom = &finding->best.symptom;
	struct guest *guest = session_guest(repro->session, error);
	int status;
	enum guest_outcome outcome = run_binary(guest, binary, &status, error);
	bool ran = outcome == GUEST_REPLIED || outcome == GUEST_CRASHED;

	finding->tried.rate.runs += ran;
	if (outcome == GUEST_CRASHED) {
		finding->tried.rate.shown +=
			symptom->is_crash && strcmp(guest_crash(guest)->title, symptom->kind) == 0;
	} else if (outcome == GUEST_REPLIED) {
		finding->tried.rate.shown += !symptom->is_crash && status == SHOWS_THE_BUG;
		finding->tried.undecided += status == CANNOT_TELL;
	}
	if (outcome != GUEST_REPLIED || (symptom_spoils_guest(symptom) && !symptom->is_crash))
		session_retire_guest(repro->session);
	return ran;
}

static unsigned enough_runs(const struct finding *finding)
{
	return finding->best.symptom.is_crash && !finding->longest_delay ? CRASH_RUNS : USUAL_RUNS;
}

static bool run_often(struct finding *finding, struct reproduction *repro, const char *binary,
		      struct error *error)
{
	const struct rate *rate = &finding->tried.rate;
	unsigned enough = enough_runs(finding);
	uint64_t deadline = reproduction_allow(repro, RUNS_BUDGET);

	session_suit(repro->session, &finding->best.recording.program);
	/* As its reader will first run it: with nothing left over from other programs. */
	session_retire_guest(repro->session);
	while (rate->runs < (rate->shown ? enough : MAX_RUNS) && clock_now() < deadline &&
	       !(finding->longest_delay && rate->shown < rate->runs))
		if (!run_once(finding, repro, binary, error))
			return false;
	session_retire_guest(repro->session); /* the bug may have left damage */
	return true;
}

/* A difference's reproducer has to pass where the program did. */
static bool run_on_other(struct finding *finding, struct reproduction *repro, const char *binary,
			 struct error *error)
{
	struct rate *rate = &finding->tried.other_passes;

	session_suit(repro->other, &finding->best.recording.program);
	for (int status; rate->runs < USUAL_RUNS; rate->runs++) {
		struct guest *guest = session_guest(repro->other, error);

		if (run_binary(guest, binary, &status, error) != GUEST_REPLIED) {
			session_retire_guest(repro->other);
			return false;
		}
		rate->shown += status == 0;
	}
	return true;
}

static bool compile_for(const struct session *session, const char *source, const char *binary,
			struct error *error)
{
	return compile_c(arch_named(session_target(session)->arch, error), source, binary, NULL,
			 error);
}

static bool try_in(const char *folder, struct finding *finding, struct reproduction *repro,
		   struct error *error)
{
	AUTO_FREE char *source = format("%s/repro.c", folder), *binary = format("%s/repro", folder);
	struct text text = { 0 };

	finding_emit(finding, &text);
	return save_text(folder, "repro.c", &text, error) &&
	       compile_for(repro->session, source, binary, error) &&
	       run_often(finding, repro, binary, error) &&
	       (!symptom_is_difference(&finding->best.symptom) ||
		(compile_for(repro->other, source, binary, error) &&
		 run_on_other(finding, repro, binary, error)));
}

static void measure_reproducer(struct finding *finding, struct reproduction *repro)
{
	struct error error;

	if (reproduction_must_stop(repro))
		return;

	AUTO_FREE char *folder = folder_create_temporary(&error);
	if (!(folder && try_in(folder, finding, repro, &error)) && !interrupted())
		text_add(&finding->tried.trouble, "not run: %s", error.message);
	if (folder)
		folder_remove(folder);
}

static double share_shown(const struct finding *finding)
{
	return (double)finding->tried.rate.shown / MAX(finding->tried.rate.runs, 1);
}

/* Minimizing can leave a timing failure too small to show outside the executor. */
static void try_wider(struct finding *finding, struct reproduction *repro)
{
	struct failure original = failure_copy(&finding->original);
	log_free(&original.history);

	AUTO(finding) wider = finding_new(&original);

	finding_minimize_widely(&wider, repro);
	if (wider.is_confirmed)
		measure_reproducer(&wider, repro);
	if (share_shown(&wider) > share_shown(finding)) {
		failure_replace(&finding->best, &wider.best);
		finding->rate = wider.rate;
		finding->shrinking = wider.shrinking;
		reproducer_runs_free(&finding->tried);
		finding->tried = wider.tried;
		wider.tried = (struct reproducer_runs){ 0 };
	}
}

/* A race that the executor nearly always wins may be rare for a program that has just started. */
static void try_repeating(struct finding *finding, struct reproduction *repro)
{
	struct reproducer_runs once = finding->tried;

	finding->single_try_rate = once.rate;
	finding->tried = (struct reproducer_runs){ 0 };
	measure_reproducer(finding, repro);
	if (share_shown(finding) > (double)once.rate.shown / once.rate.runs) {
		reproducer_runs_free(&once);
		return;
	}
	finding->single_try_rate = (struct rate){ 0 };
	reproducer_runs_free(&finding->tried);
	finding->tried = once;
}

/* A plain loop reads better than a hold. To fit all its runs in the budget it must be quick, too.
 */
static bool shows_unheld(struct finding *finding, struct reproduction *repro)
{
	const struct recording *run = &finding->best.recording;
	const struct op *hold = program_hold(&run->program);
	uint64_t began = held_in(&run->program, &run->trace).began;

	if (!hold || !hold->name[0])
		return false;
	finding->longest_delay =
		began ? (unsigned)MIN(
				(began - run->trace.results[hold - run->program.items].begin) /
						MICROSECOND +
					1,
				10000)
		      : BLIND_DELAY;
	measure_reproducer(finding, repro);
	if (finding->tried.rate.shown == USUAL_RUNS)
		return true;
	finding->longest_delay = 0;
	reproducer_runs_free(&finding->tried);
	return false;
}

void finding_try_reproducer(struct finding *finding, struct reproduction *repro)
{
	repro->stage = STAGE_TRYING_REPRODUCER;
	if (shows_unheld(finding, repro))
		return;
	measure_reproducer(finding, repro);
	if (finding->tried.rate.runs && share_shown(finding) <= 0.5 &&
	    margin_of(&finding->best) != UINT64_MAX)
		try_wider(finding, repro);
	if (!rate_is_steady(finding->tried.rate))
		try_repeating(finding, repro);
}
