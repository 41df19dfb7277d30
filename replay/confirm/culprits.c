/* Sifts the programs that a guest had run, each time on a fresh one. */
#include <stdlib.h>

#include "replay/confirm/search.h"
#include "replay/minimize/sift.h"

#define EARLIER_CULPRITS 1.5 /* that are expected at first */
#define LAST_SUSPICION 100.

struct inquiry {
	struct reproduction *repro;
	struct failure *best;
	struct symptom symptom;
	struct log suspects;
	uint64_t deadline;
};

static struct attempt attempt_programs(void *context, unsigned job, const bool *kept)
{
	const struct inquiry *inquiry = context;
	struct session *session = reproduction_session(inquiry->repro, job);
	struct failure seen = { 0 };
	struct attempt attempt = { 0 };

	session_retire_guest(session);
	for (; attempt.end < inquiry->suspects.programs.count && attempt.showing == SHOWING_NO;
	     attempt.end++) {
		if (!kept[attempt.end])
			continue;

		AUTO(program) program = log_program(&inquiry->suspects, attempt.end);
		attempt.showing = clock_now() > inquiry->deadline
					  ? SHOWING_GIVE_UP
					  : reproduction_attempt(inquiry->repro, job, &program,
								 &inquiry->symptom, &seen);
	}
	if (attempt.showing != SHOWING_YES)
		return attempt;
	if (!seen.history.programs.count)
		seen.history = log_copy(session_history(session));
	attempt.evidence = duplicate(&seen, sizeof(seen));
	return attempt;
}

static void settle(void *context, void *evidence, const bool *kept)
{
	const struct inquiry *inquiry = context;
	AUTO_FREE struct failure *seen = evidence;

	(void)kept;
	if (seen->history.op_count < inquiry->best->history.op_count) {
		failure_replace(inquiry->best, seen);
		inquiry->repro->best_programs = inquiry->best->history.programs.count;
		inquiry->repro->best_operations = inquiry->best->history.op_count;
	}
	failure_free(seen);
}

void reproduction_find_culprits(struct reproduction *repro, struct failure *failure,
				struct rate rate, uint64_t deadline)
{
	struct inquiry inquiry = { repro, failure, failure->symptom, log_copy(&failure->history),
				   deadline };
	size_t count = inquiry.suspects.programs.count;
	struct sifting how = {
		.items = allocate(count * sizeof(struct sift_item)),
		.count = count,
		.run_cost = FRESH_GUEST_COST,
		.rate = rate,
		.jobs = reproduction_jobs(repro),
		.attempt = attempt_programs,
		.settle = settle,
		.context = &inquiry,
	};

	repro->stage = STAGE_FINDING_CULPRITS;
	repro->best_programs = count;
	repro->best_operations = inquiry.suspects.op_count;
	for (uint32_t i = 0; i < count; i++)
		how.items[i] = (struct sift_item){
			.suspicion =
				i + 1 < count ? EARLIER_CULPRITS / (double)count : LAST_SUSPICION,
			.cost = (double)inquiry.suspects.programs.items[i].count + RUN_COST,
			.group = { i, i / 4, i / 16 },
		};
	sift(&how);
	free(how.items);
	log_free(&inquiry.suspects);
}
