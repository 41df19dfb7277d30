/* A log mostly ends with its failure, so its ends are tried first, and short ones most often. */
#include "replay/confirm/search.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "program/dependencies.h"

enum {
	GROWTH = 8,		/* from one plan to the next */
	SHORTEST_TAIL = 100,	/* of one program */
	TAILS_FROM = 20000,	/* from here on a tail is tried even if any failure will do */
	REPEATS_AT_FIRST = 4,	/* get this part of the time, while some plan has yet to run */
	PASSES_BEYOND_ANY = 10, /* in case a better failure shows less often */
};

#define OPERATION_TIME (500 * MICROSECOND)

/* The log from some program on, or the last operations of its last program. */
struct plan {
	size_t first, tail;
	uint64_t duration; /* of its last run; before that, a guess */
	unsigned begun, ended;
};

struct searcher {
	struct reproduction *repro;
	const struct search *search;

	pthread_mutex_t lock;
	VECTOR(struct plan) plans; /* the last is the whole log */
	uint64_t time_for_firsts, time_for_repeats;
	struct found found;
	bool gave_up;
};

static void make_plans(struct searcher *searcher)
{
	const struct log *log = searcher->search->log;
	size_t last = log->programs.count - 1, length = log->programs.items[last].count;
	bool tries_tails = length > TAILS_FROM || searcher->search->best_merit == 1;
	uint64_t cost = 0, planned = 0;

	for (size_t tail = SHORTEST_TAIL; tries_tails && tail < length / 2; tail *= GROWTH)
		*vector_add(&searcher->plans) = (struct plan){
			.first = last, .tail = tail, .duration = (tail + RUN_COST) * OPERATION_TIME
		};
	for (size_t first = last + 1; first--;) {
		cost += log->programs.items[first].count + RUN_COST;
		if (first && cost < planned * GROWTH)
			continue;
		*vector_add(&searcher->plans) =
			(struct plan){ .first = first, .duration = cost * OPERATION_TIME };
		planned = cost;
	}
}

static struct program tail_of(struct program program, size_t length)
{
	AUTO_FREE struct dependency *dependencies = dependencies_of(&program);
	AUTO_FREE bool *kept = allocate(program.count);

	for (size_t i = program.count - length; i < program.count; i++)
		kept[i] = true;
	dependencies_complete(dependencies, program.count, kept);

	struct program tail = program_slice(&program, kept);
	program_part_names(&tail);
	program_free(&program);
	return tail;
}

static struct plan *whole_log(const struct searcher *searcher)
{
	return &searcher->plans.items[searcher->plans.count - 1];
}

static bool is_over(const struct searcher *searcher)
{
	const struct search *search = searcher->search;
	unsigned passes = whole_log(searcher)->ended;
	int merit = searcher->found.merit;

	if (searcher->gave_up || merit >= search->best_merit || clock_now() >= search->deadline)
		return true;
	return passes && (clock_now() >= search->patient_until ||
			  (search->good_merit && merit >= search->good_merit) ||
			  (merit && passes >= PASSES_BEYOND_ANY) ||
			  (search->most_passes && passes >= search->most_passes));
}

static uint64_t time_after_another(const struct plan *plan)
{
	return plan->duration * (plan->begun + 1);
}

/* Each once, the shortest first. Repeats share their time evenly. */
static struct plan *next_plan(const struct searcher *searcher)
{
	struct plan *untried = NULL, *repeat = NULL;

	for_each(plan, &searcher->plans) {
		if (!plan->begun)
			untried = untried ?: plan;
		else if (!repeat || time_after_another(plan) < time_after_another(repeat))
			repeat = plan;
	}
	if (untried && (!repeat || searcher->time_for_repeats + repeat->duration >
					   searcher->time_for_firsts / REPEATS_AT_FIRST))
		return untried;
	return repeat;
}

/* With the lock held. Takes the failure over. */
static void consider(struct searcher *searcher, const struct plan *plan, struct failure *seen)
{
	struct wish wish = searcher->search->wish;
	struct found *found = &searcher->found;
	int merit = wish.merit(wish.context, &seen->symptom);
	struct failure loser = *seen;

	if (merit > found->merit) {
		loser = found->failure;
		found->failure = *seen;
		found->merit = merit;
		found->rate = (struct rate){ 1, plan->ended + 1 };
	}
	if (loser.recording.program.count && loser.symptom.bug == NONE &&
	    !symptom_same(&loser.symptom, &found->failure.symptom))
		reproduction_keep_stray(searcher->repro, &loser);
	else
		failure_free(&loser);
}

/* False if the search ended before the plan did. */
static bool follow_plan(struct searcher *searcher, unsigned job, const struct plan *plan)
{
	const struct log *log = searcher->search->log;
	bool is_alone = plan->first + 1 == log->programs.count, goes_on = true;
	size_t index = plan->first;

	for (; index < log->programs.count && goes_on; index++) {
		struct program program = log_program(log, index);
		struct failure seen = { 0 };

		if (plan->tail)
			program = tail_of(program, plan->tail);

		enum showing showing = reproduction_attempt_for(searcher->repro, job, &program,
								searcher->search->wish, &seen);
		program_free(&program);
		if (is_alone)
			log_free(&seen.history);
		else if (showing == SHOWING_YES && !seen.history.programs.count)
			seen.history = log_copy(
				session_history(reproduction_session(searcher->repro, job)));

		pthread_mutex_lock(&searcher->lock);
		searcher->gave_up |= showing == SHOWING_GIVE_UP;
		if (showing == SHOWING_YES)
			consider(searcher, plan, &seen);
		goes_on = !is_over(searcher);
		pthread_mutex_unlock(&searcher->lock);
	}
	return index == log->programs.count && !searcher->gave_up;
}

static void work(void *context, unsigned job)
{
	struct searcher *searcher = context;
	struct session *session = reproduction_session(searcher->repro, job);
	size_t last = searcher->search->log->programs.count - 1;
	const struct plan *previous = NULL;

	pthread_mutex_lock(&searcher->lock);
	while (!is_over(searcher)) {
		struct plan *plan = next_plan(searcher);
		uint64_t *account =
			plan->begun++ ? &searcher->time_for_repeats : &searcher->time_for_firsts;
		uint64_t start = clock_now();

		pthread_mutex_unlock(&searcher->lock);
		/* Only a program that is being repeated may find what its last run left. */
		if ((plan != previous || plan->first < last) && session_history(session)->op_count)
			session_retire_guest(session);
		previous = plan;

		bool has_ended = follow_plan(searcher, job, plan);
		pthread_mutex_lock(&searcher->lock);
		plan->ended += has_ended;
		plan->duration = clock_now() - start;
		*account += plan->duration;
	}
	pthread_mutex_unlock(&searcher->lock);
}

struct found reproduction_search(struct reproduction *repro, const struct search *search)
{
	struct searcher searcher = { .repro = repro,
				     .search = search,
				     .lock = PTHREAD_MUTEX_INITIALIZER };

	repro->stage = STAGE_SEARCHING;
	repro->best_programs = search->log->programs.count;
	repro->best_operations = search->log->op_count;
	make_plans(&searcher);
	run_in_parallel(reproduction_jobs(repro), work, &searcher);
	searcher.found.passes = whole_log(&searcher)->ended;
	free(searcher.plans.items);
	return searcher.found;
}
