#include "fuzzer/profile/witness.h"

#include "replay/builtin.h"
#include "replay/reproduce/checked.h"
#include "replay/reproduce/flaky.h"

enum {
	PASSES_TO_AGREE = 8,   /* with a release that is known to lack it */
	PASSES_FOR_RACE = 200, /* for one that shows in a few runs of a hundred */
	/* Misses come in streaks, as when one run's clean-up preempts the next. */
	GUESTS_TO_DOUBT = 4,
	/* Its oracle may be silent, as when a spin is switched out on a busy host. */
	MOST_SILENT_RUNS = 80,
	MOST_MISHAPS = 3, /* each costs a guest, or a program's whole time limit */
};

struct count {
	unsigned runs, passes, mishaps;
	bool has_shown, has_failed_newly;
};

/* Takes the failure over. */
static void note(struct hearing *hearing, struct failure failure, int bug, struct count *count)
{
	const struct symptom *symptom = &failure.symptom;

	count->has_shown |= bug != NONE && symptom_bug(symptom) == bug;
	hearing->has_hung |= symptom->is_hang;
	if (symptom->bug == NONE) {
		count->has_failed_newly = true;
		hearing->new_failures += !symptom->returned;
		hearing->new_crashes += symptom->is_crash && !symptom->returned;
	}
	if (symptom->bug == NONE && hearing->findings) {
		if (!symptom->is_crash)
			failure.history = log_copy(session_history(hearing->session));
		failure_replace(vector_add(hearing->findings), &failure);
	}
	failure_free(&failure);
}

/* A failure that is put down to another bug may be this one's too, so that run is no pass. */
static void judge_run(struct hearing *hearing, const struct program *program,
		      const struct trace *trace, int bug, struct count *count)
{
	const struct features *features = session_features(hearing->session);
	AUTO(verdict) verdict = judge(features, program, trace);
	int oracle = oracle_named(program->check);

	for_each(violation, &verdict.violations)
		note(hearing, failure_of_violation(features, program, trace, violation), bug,
		     count);
	if (checking_of(features, program, trace, &verdict.tally, NULL) == CHECKING_UNFINISHED)
		count->mishaps++;
	else if (!verdict.violations.count && oracle != NONE && verdict.tally.claims[oracle])
		count->passes++;
	if (verdict_spoils_guest(&verdict) ||
	    (verdict.violations.count && bug != NONE && known_bugs[bug]->is_harmful))
		session_retire_guest(hearing->session);
}

static void run_once(struct hearing *hearing, const struct program *program, int bug,
		     struct count *count)
{
	struct session *session = hearing->session;
	AUTO(run) run = session_run(session, program, hearing->error);

	count->runs++;
	count->mishaps += run.outcome != RUN_TRACED;
	if (run.outcome == RUN_TRACED)
		judge_run(hearing, program, &run.trace, bug, count);
	else if (run.outcome == RUN_CRASHED)
		note(hearing, failure_of_crash(session, program, &run), bug, count);
	else /* If another guest boots, it was the program that ended the last. */
		hearing->has_given_up =
			run.outcome == RUN_INTERRUPTED || !session_guest(session, hearing->error);
}

/* Until enough runs have passed. None if the kernel lacks what the program needs. */
static struct count hear(struct hearing *hearing, const char *folder, const char *name, int bug,
			 unsigned enough, unsigned guests)
{
	const struct features *features = session_features(hearing->session);
	struct count count = { 0 };
	unsigned guest = 1;
	AUTO(program) program = { 0 };

	if (!builtin_parse(folder, name, &program))
		return count;

	int oracle = oracle_named(program.check);
	bool can_run = !kernel_lacks(features, program_needs(&program), NULL) &&
		       (oracle == NONE || oracle_applies(oracle, features));

	while (can_run && !hearing->has_given_up && !count.has_shown && !count.has_failed_newly &&
	       count.passes < enough && count.runs < enough + MOST_SILENT_RUNS &&
	       count.mishaps < MOST_MISHAPS) {
		if (count.passes >= guest * enough / guests) {
			session_retire_guest(hearing->session);
			guest++;
		}
		run_once(hearing, &program, bug, &count);
	}
	return count;
}

enum testimony hear_witnesses(struct hearing *hearing, int bug, bool is_mended)
{
	unsigned to_be_sure =
		is_mended ? PASSES_TO_AGREE : runs_to_see((struct rate){ 1, 2 }, 1e-6);
	unsigned enough = known_bugs[bug]->is_erratic ? PASSES_FOR_RACE : to_be_sure;
	unsigned heard = 0, passed = 0;
	const char *name;

	for (size_t nth = 0; (name = bug_witness(known_bugs[bug], nth)); nth++) {
		struct count count =
			hear(hearing, "known", name, bug, enough, is_mended ? 1 : GUESTS_TO_DOUBT);

		if (count.has_shown)
			return TESTIMONY_SHOWN;
		heard += count.runs > 0;
		passed += count.passes == enough;
	}
	return heard && passed == heard && !hearing->has_given_up ? TESTIMONY_NOT_SHOWN
								  : TESTIMONY_NONE;
}

void hear_feature(struct hearing *hearing, enum feature feature)
{
	hear(hearing, "features", feature_specs[feature].name, NONE, PASSES_TO_AGREE, 1);
}
