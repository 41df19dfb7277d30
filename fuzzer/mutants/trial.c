#include "fuzzer/mutants/trial.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "generators/generate.h"
#include "replay/reproduce/failure.h"
#include "vm/errands.h"

enum {
	RUNS_TO_CONFIRM = 5,
	RUNS_TO_PASS = 3,
};

/* As a blind campaign's. */
static struct program program_of(const struct mutants *mutants, const struct session *session,
				 uint64_t number)
{
	return generate(session_features(session), &(struct areas){ 0 }, mutants->seed, number);
}

static bool read_counts(const struct mutants *mutants, struct session *session, struct text *counts,
			struct error *error)
{
	struct guest *guest = session_guest(session, error);

	return guest && guest_count_mutants(guest, counts, error) &&
	       (counts->length == mutants->count * sizeof(uint32_t) ||
		bad_input(error,
			  "the kernel does not have the mutants of mutants.json: build it again"));
}

/* As a campaign runs it, which is quicker than as a reproducer would. */
static struct run run_quickly(struct session *session, const struct program *program,
			      struct error *error)
{
	session_queue(session, program, (struct manner){ .reuses_first_actor = true });
	return session_run(session, program, error);
}

bool mutants_survey(struct mutants *mutants, struct session *session, struct error *error)
{
	AUTO(text) before = { 0 };

	if (!read_counts(mutants, session, &before, error))
		return false;
	for (uint64_t number = 0; number < mutants->programs; number++) {
		AUTO(program) program = program_of(mutants, session, number);
		unsigned boots = session_boots(session);
		struct run run = run_quickly(session, &program, error);
		AUTO(text) after = { 0 };

		run_free(&run);
		if (!read_counts(mutants, session, &after, error))
			return false;
		/* The counts went with the guest. */
		for (size_t i = 0; i < mutants->count && session_boots(session) == boots; i++) {
			uint32_t times = ((uint32_t *)after.data)[i] - ((uint32_t *)before.data)[i];

			mutants->items[i].reached += times;
			if (times)
				*vector_add(&mutants->items[i].reachers) = number;
		}
		memcpy(before.data, after.data, after.length);
	}
	return true;
}

struct trial {
	struct session *session;
	const char *name; /* of the mutant that is on */
	unsigned boots;	  /* when it was switched on */
	struct error *error;
	bool has_failed;
};

static void start_afresh(struct trial *trial, const char *name)
{
	session_retire_guest(trial->session);
	trial->name = name;
	trial->boots = 0;
}

/* What a campaign would take for a new failure. A guest that is merely lost is none. */
static bool shows_failure(struct trial *trial, const struct program *program, bool is_hunting,
			  struct symptom *symptom)
{
	const struct features *features = session_features(trial->session);
	struct guest *guest = session_guest(trial->session, trial->error);

	/* If the switch itself ends in a crash, the run reports that. */
	trial->has_failed |= !guest || (trial->boots != session_boots(trial->session) &&
					!guest_set_fault(guest, trial->name, trial->error) &&
					trial->error->status == STATUS_BAD_INPUT);
	if (trial->has_failed)
		return false;
	trial->boots = session_boots(trial->session);

	AUTO(run) run =
		(is_hunting ? run_quickly : session_run)(trial->session, program, trial->error);
	if (run.outcome == RUN_CRASHED) {
		*symptom = symptom_of_crash(&run.crash);
		symptom_judge_crash(symptom, features, program);
		return symptom->bug == NONE;
	}
	if (run.outcome != RUN_TRACED || trial->boots != session_boots(trial->session))
		return false;

	AUTO(verdict) verdict = judge(features, program, &run.trace);
	const struct violation *violation = first_new_violation(&verdict);
	if (violation)
		*symptom = symptom_of_violation(violation, &run.trace);
	return violation;
}

static bool fails_afresh(struct trial *trial, const char *name, const struct program *program,
			 int runs)
{
	struct symptom symptom;

	start_afresh(trial, name);
	while (runs--)
		if (shows_failure(trial, program, false, &symptom))
			return true;
	return false;
}

json_t *mutant_try(const struct mutants *mutants, const struct mutant *mutant,
		   struct session *session, struct error *error)
{
	const char *name = json_string_at(mutant->listed, "name");
	struct trial trial = { .session = session, .error = error };
	uint64_t end = clock_now() + mutants->time, tried = 0;
	json_t *killer = json_null();
	struct symptom symptom;

	if (mutant->reached)
		start_afresh(&trial, name);
	while (mutant->reached && json_is_null(killer) && !trial.has_failed && !interrupted() &&
	       (!tried || clock_now() < end)) {
		/* First those that are known to reach it, and then new ones. */
		uint64_t number = tried < mutant->reachers.count
					  ? mutant->reachers.items[tried]
					  : mutants->programs + tried - mutant->reachers.count;
		AUTO(program) program = program_of(mutants, session, number);

		tried++;
		if (!shows_failure(&trial, &program, number % 32, &symptom))
			continue;
		if (fails_afresh(&trial, name, &program, RUNS_TO_CONFIRM) &&
		    !fails_afresh(&trial, "none", &program, RUNS_TO_PASS))
			killer = json_pack("{s:s, s:o, s:o}", "oracle",
					   symptom_promise(&symptom)->name, "title",
					   field_string(symptom.title), "program",
					   field_number(number));
		start_afresh(&trial, name);
	}
	if (trial.has_failed || interrupted()) {
		json_decref(killer);
		return NULL;
	}
	return json_pack("{s:s, s:o, s:o, s:o}", "name", name, "reached",
			 field_number(mutant->reached), "programs", field_number(tried), "killer",
			 killer);
}
