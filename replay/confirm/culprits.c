/* Sifts the programs that a guest had run, each time on a fresh one. */
#include <stdlib.h>

#include "replay/confirm/search.h"
#include "replay/minimize/sift.h"

#define EARLIER_CULPRITS 1.5 /* that are expected at first */
#define LAST_SUSPICION 100.

struct inquiry {
	struct lab *lab;
	struct sighting *best;
	struct symptom symptom;
	struct log suspects;
	uint64_t deadline;
};

static struct look look_at_programs(void *context, unsigned job, const bool *kept)
{
	const struct inquiry *inquiry = context;
	struct session *session = lab_session(inquiry->lab, job);
	struct sighting seen = { 0 };
	struct look look = { 0 };

	session_retire_guest(session);
	for (; look.end < inquiry->suspects.programs.count && look.showing == SHOWING_NO;
	     look.end++) {
		if (!kept[look.end])
			continue;

		struct program program = log_program(&inquiry->suspects, look.end);
		look.showing =
			clock_now() > inquiry->deadline
				? SHOWING_GIVE_UP
				: lab_look(inquiry->lab, job, &program, &inquiry->symptom, &seen);
		program_free(&program);
	}
	if (look.showing != SHOWING_YES)
		return look;
	if (!seen.history.programs.count)
		seen.history = log_copy(session_history(session));
	look.evidence = duplicate(&seen, sizeof(seen));
	return look;
}

static void settle(void *context, void *evidence, const bool *kept)
{
	const struct inquiry *inquiry = context;
	struct sighting *seen = evidence;

	(void)kept;
	if (seen->history.op_count < inquiry->best->history.op_count) {
		sighting_replace(inquiry->best, seen);
		inquiry->lab->best_programs = inquiry->best->history.programs.count;
		inquiry->lab->best_operations = inquiry->best->history.op_count;
	}
	sighting_free(seen);
	free(seen);
}

void lab_find_culprits(struct lab *lab, struct sighting *sighting, struct rate rate,
		       uint64_t deadline)
{
	struct inquiry inquiry = { lab, sighting, sighting->symptom, log_copy(&sighting->history),
				   deadline };
	size_t count = inquiry.suspects.programs.count;
	struct sifting how = {
		.items = allocate(count * sizeof(struct sift_item)),
		.count = count,
		.run_cost = FRESH_GUEST_COST,
		.rate = rate,
		.jobs = lab_jobs(lab),
		.look = look_at_programs,
		.settle = settle,
		.context = &inquiry,
	};

	lab->stage = STAGE_FINDING_CULPRITS;
	lab->best_programs = count;
	lab->best_operations = inquiry.suspects.op_count;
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
