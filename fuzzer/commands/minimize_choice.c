#include "fuzzer/commands/minimize_choice.h"

#include <string.h>

enum {
	USUAL_PASSES = 400,
	PASSES_FOR_A_NAMED_CRASH = 3000,
	LONG_INPUT = 1000, /* in operations */
};

/* How long an input that shows nothing is run again. */
#define SHORT_PATIENCE (20 * SECOND)
#define LONG_PATIENCE (300 * SECOND)

enum merit {
	MERIT_ANY = 1 << 0,
	MERIT_CHECKED_ORACLE = 1 << 1, /* the program's `check` names it */
	MERIT_NAMED_BUG = 1 << 2,      /* the file is named after it, as those in known/ are */
	MERIT_NEW = 1 << 3,
	MERIT_NEW_CRASH = 1 << 4,
};

static int merit_of(const void *context, const struct symptom *symptom)
{
	const struct choice *choice = context;
	int merit = MERIT_ANY;

	if (choice->title)
		return symptom->is_crash && strcmp(symptom->key, choice->title) == 0;
	if (strcmp(choice->input->log.check, symptom_promise(symptom)->name) == 0)
		merit |= MERIT_CHECKED_ORACLE;
	if (symptom->bug == NONE)
		merit |= MERIT_NEW | (symptom->is_crash ? MERIT_NEW_CRASH : 0);
	else if (starts_with(basename(choice->input->path), known_bugs[symptom->bug]->name))
		merit |= MERIT_NAMED_BUG;
	return merit;
}

static struct found stored_failure(const struct choice *choice)
{
	const struct recording *stored = &choice->input->recording;
	AUTO(verdict) verdict = judge(&stored->features, &stored->program, &stored->trace);
	struct found found = { 0 };

	for_each(violation, &verdict.violations) {
		struct symptom symptom = symptom_of_violation(violation, &stored->trace);
		int merit = merit_of(choice, &symptom);

		if (merit > found.merit) {
			struct failure failure = failure_of_violation(
				&stored->features, &stored->program, &stored->trace, violation);

			failure_replace(&found.failure, &failure);
			found.merit = merit;
		}
	}
	if (found.merit && choice->input->log.programs.count > 1)
		found.failure.history = log_copy(&choice->input->log);
	return found;
}

static struct search search_for(const struct choice *choice)
{
	const struct log *log = &choice->input->log;
	bool is_long = log->op_count > LONG_INPUT;
	struct search search = {
		.log = log,
		.wish = { merit_of, choice },
		/* A log of many programs is most likely about the crash at its end. */
		.best_merit = log->programs.count > 1 ? MERIT_NEW_CRASH : MERIT_NEW,
		.good_merit = MERIT_NEW,
		.patient_until = clock_now() + (is_long ? LONG_PATIENCE : SHORT_PATIENCE),
		.most_passes = USUAL_PASSES,
		.deadline = choice->deadline ?: UINT64_MAX,
	};

	if (choice->title) {
		search.best_merit = 1;
		search.patient_until = choice->deadline ?: clock_now() + LONG_PATIENCE;
		search.most_passes = choice->deadline ? 0 : PASSES_FOR_A_NAMED_CRASH;
	}
	return search;
}

struct found choose_failure(const struct choice *choice, struct reproduction *repro)
{
	struct found stored =
		choice->input->has_trace ? stored_failure(choice) : (struct found){ 0 };
	struct search search = search_for(choice);

	if (stored.merit >= MERIT_NEW)
		return stored;

	struct found fresh = reproduction_search(repro, &search);
	bool is_better = fresh.merit >= stored.merit;
	failure_free(is_better ? &stored.failure : &fresh.failure);
	return is_better ? fresh : stored;
}
