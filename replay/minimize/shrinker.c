#include "replay/minimize/shrinker.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/guard.h"
#include "base/hash.h"
#include "base/parallel.h"

enum {
	MAX_TRIES = 200,
	MEASURING_RUNS = 600,
	MEASURED_SHOWINGS = 6,
	STEADY_SHOWINGS = 2,
	EXPECTED_SHOWINGS = 3,
};

/* Enough to see, nine times in ten, a failure that is as frequent as before. */
static unsigned tries_for(struct rate rate)
{
	unsigned tries = runs_to_see(rate, 0.1);

	return rate_is_steady(rate) ? 1 : MIN(MAX(tries, 2), MAX_TRIES);
}

static struct attempt attempt_once(const struct minimizing *how, unsigned job,
				   const struct program *candidate)
{
	if (how->deadline && clock_now() > how->deadline)
		return (struct attempt){ .showing = SHOWING_GIVE_UP };
	return candidate->count ? how->attempt(how->context, job, candidate)
				: (struct attempt){ 0 };
}

static void give_back(const struct minimizing *how, void *evidence, bool is_best)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

	guard(&turn);
	how->settle(how->context, evidence, is_best);
}

void shrinker_discard(const struct shrinker *shrinker, void *evidence)
{
	give_back(shrinker->how, evidence, false);
}

struct attempt shrinker_attempt(const struct shrinker *shrinker, unsigned job,
				const struct program *candidate)
{
	struct attempt attempt = attempt_once(shrinker->how, job, candidate);

	/* A long and flaky candidate would take too long to be seen twice. */
	if (attempt.showing != SHOWING_YES || !attempt.is_suspect ||
	    (candidate->count > LONG_PROGRAM && !rate_is_steady(shrinker->rate)))
		return attempt;
	shrinker_discard(shrinker, attempt.evidence);
	attempt.showing = SHOWING_NO;
	for (unsigned left = tries_for(shrinker->rate); left && attempt.showing == SHOWING_NO;
	     left--)
		attempt = attempt_once(shrinker->how, job, candidate);
	return attempt;
}

void shrinker_adopt(struct shrinker *shrinker, struct program *candidate, void *evidence)
{
	program_free(shrinker->best);
	*shrinker->best = *candidate;
	*candidate = (struct program){ 0 };
	shrinker->improvements++;
	give_back(shrinker->how, evidence, true);
}

static enum showing run_best(void *context, unsigned job)
{
	const struct shrinker *shrinker = context;
	struct attempt attempt = attempt_once(shrinker->how, job, shrinker->best);

	if (attempt.showing == SHOWING_YES)
		shrinker_discard(shrinker, attempt.evidence);
	return attempt.showing;
}

static bool is_measured(void *context, struct rate seen)
{
	const struct shrinker *shrinker = context;
	bool is_steady = rate_is_steady(seen) && rate_is_steady(shrinker->rate);

	/* Long runs are dear: it is enough to learn that the rate is far below what we thought. */
	if (shrinker->best->count > LONG_PROGRAM &&
	    seen.runs >= runs_to_expect(shrinker->rate, EXPECTED_SHOWINGS))
		return true;
	return seen.runs >= MEASURING_RUNS ||
	       seen.shown >= (is_steady ? STEADY_SHOWINGS : MEASURED_SHOWINGS);
}

void shrinker_measure(struct shrinker *shrinker)
{
	struct measuring how = { shrinker->how->jobs, run_best, is_measured, shrinker,
				 .gave_up = shrinker->gave_up };

	shrinker->rate = rate_measure(&how);
	/* It owed its failure to luck or to earlier runs, and no candidate could be judged. */
	shrinker->gave_up =
		how.gave_up || (!shrinker->rate.shown && shrinker->rate.runs >= MAX_TRIES / 2);
}

struct entrant {
	size_t index;
	struct program program;
	uint64_t hash;
	struct rate seen;
	unsigned misses; /* since it last showed */
	unsigned running;
	void *evidence; /* of its last showing */
};

struct contest {
	struct shrinker *shrinker;
	candidate_maker *make;
	const void *context;
	size_t count, made;
	unsigned tries, showings; /* it must show so often, each time within so many tries */
	pthread_mutex_t lock;
	VECTOR(struct entrant *) entrants; /* in order; those that have lost are dropped */
};

static bool has_won(const struct contest *contest, const struct entrant *entrant)
{
	return entrant->seen.shown >= contest->showings && entrant->misses < contest->tries;
}

static void dismiss(const struct shrinker *shrinker, struct entrant *entrant)
{
	if (entrant->seen.shown)
		shrinker_discard(shrinker, entrant->evidence);
	program_free(&entrant->program);
	free(entrant);
}

static bool was_tried(const struct contest *contest, uint64_t hash)
{
	for_each(tried, &contest->shrinker->tried)
		if (*tried == hash)
			return true;
	for_each(entrant, &contest->entrants)
		if ((*entrant)->hash == hash)
			return true;
	return false;
}

/* A candidate goes through its text, so what is run is exactly what can be saved. */
static struct entrant *enter_next(struct contest *contest)
{
	struct entrant entrant = { .index = contest->made++ };
	AUTO(program) candidate = program_copy(contest->shrinker->best);
	AUTO(text) text = { 0 };
	struct error ignored;

	contest->make(&candidate, entrant.index, contest->context);
	program_repair(&candidate);
	program_part_names(&candidate);
	program_print(&candidate, &text);
	entrant.hash = hash_string(text_string(&text));

	bool is_new = !was_tried(contest, entrant.hash) &&
		      program_parse(&entrant.program, "candidate", &text, &ignored);
	return is_new ? *vector_add(&contest->entrants) = duplicate(&entrant, sizeof(entrant))
		      : NULL;
}

/* Jobs share the runs that a candidate is sure to need, and otherwise look ahead. */
static struct entrant *next_to_run(struct contest *contest)
{
	struct entrant *fresh = NULL;

	if (contest->shrinker->gave_up)
		return NULL;
	for_each(each, &contest->entrants) {
		struct entrant *entrant = *each;

		if (has_won(contest, entrant))
			return NULL;
		if (entrant->misses >= contest->tries)
			continue;
		if (entrant->running < (contest->tries == 1 && entrant->seen.shown
						? contest->showings - entrant->seen.shown
						: contest->tries - entrant->misses))
			return entrant;
	}
	while (!fresh && contest->made < contest->count)
		fresh = enter_next(contest);
	return fresh;
}

static void count_attempt(struct contest *contest, struct entrant *entrant,
			  const struct attempt *attempt)
{
	struct shrinker *shrinker = contest->shrinker;

	shrinker->gave_up |= attempt->showing == SHOWING_GIVE_UP;
	entrant->seen.runs++;
	if (attempt->showing == SHOWING_YES) {
		if (entrant->seen.shown++)
			shrinker_discard(shrinker, entrant->evidence);
		entrant->evidence = attempt->evidence;
		entrant->misses = contest->tries == 1 ? entrant->misses : 0;
	} else if (!has_won(contest, entrant)) {
		entrant->misses++;
	}
	if (entrant->running || entrant->misses < contest->tries)
		return;

	size_t kept = 0;
	for_each(other, &contest->entrants)
		if (*other != entrant)
			contest->entrants.items[kept++] = *other;
	contest->entrants.count = kept;
	*vector_add(&shrinker->tried) = entrant->hash;
	dismiss(shrinker, entrant);
}

static void compete(void *context, unsigned job)
{
	struct contest *contest = context;

	pthread_mutex_lock(&contest->lock);
	for (struct entrant *entrant; (entrant = next_to_run(contest));) {
		entrant->running++;
		pthread_mutex_unlock(&contest->lock);

		struct attempt attempt =
			shrinker_attempt(contest->shrinker, job, &entrant->program);
		pthread_mutex_lock(&contest->lock);
		entrant->running--;
		count_attempt(contest, entrant, &attempt);
	}
	pthread_mutex_unlock(&contest->lock);
}

static void crown(struct shrinker *shrinker, struct entrant *winner)
{
	*vector_add(&shrinker->tried) = winner->hash;
	shrinker_adopt(shrinker, &winner->program, winner->evidence);

	/* The rate changes as the program shrinks: let old measurements fade. */
	shrinker->rate.shown += winner->seen.shown;
	shrinker->rate.runs += winner->seen.runs;
	if (shrinker->rate.shown > 16)
		shrinker->rate = (struct rate){ shrinker->rate.shown / 2, shrinker->rate.runs / 2 };
	free(winner);
}

size_t shrinker_try_each(struct shrinker *shrinker, candidate_maker *make, const void *context,
			 size_t count)
{
	struct contest contest = { .shrinker = shrinker,
				   .make = make,
				   .context = context,
				   .count = count,
				   .tries = tries_for(shrinker->rate),
				   .lock = PTHREAD_MUTEX_INITIALIZER };
	size_t won = count;

	/* One lucky run would trade a steady program for a flaky one: ask again if it is cheap. */
	contest.showings = shrinker->how->is_costly ? 1 : (contest.tries == 1 ? 3 : 2);
	run_in_parallel(shrinker->how->jobs, compete, &contest);
	for_each(entrant, &contest.entrants) {
		if (won == count && has_won(&contest, *entrant)) {
			won = (*entrant)->index;
			crown(shrinker, *entrant);
		} else {
			dismiss(shrinker, *entrant);
		}
	}
	free((void *)contest.entrants.items);
	return won;
}

static void copy_given(struct program *candidate, size_t index, const void *given)
{
	(void)index;
	program_free(candidate);
	*candidate = program_copy(given);
}

bool shrinker_try(struct shrinker *shrinker, struct program *candidate)
{
	bool is_better = shrinker_try_each(shrinker, copy_given, candidate, 1) == 0;

	program_free(candidate);
	return is_better;
}

void shrinker_note_best(struct shrinker *shrinker)
{
	AUTO(text) text = { 0 };

	program_print(shrinker->best, &text);
	*vector_add(&shrinker->tried) = hash_string(text_string(&text));
}

struct sieve {
	struct program base;
	editor *edit;
	const void *edits;
	bool *chosen;
	size_t open;
};

static void edit_from(struct program *candidate, size_t first, const void *context)
{
	const struct sieve *sieve = context;

	copy_given(candidate, 0, &sieve->base);
	for (size_t i = 0; i < sieve->open; i++)
		sieve->chosen[i] = i >= first;
	sieve->edit(candidate, sieve->chosen, sieve->edits);
}

/*
 * Starts with every open edit made, and takes them back from the first on until the failure
 * shows. The last one taken back cannot be made, those after it can, and the rest stay open.
 */
void shrinker_sieve(struct shrinker *shrinker, editor *edit, const void *edits, size_t count)
{
	struct sieve sieve = { program_copy(shrinker->best), edit, edits, allocate(count + 1),
			       count };

	while (sieve.open && !shrinker->gave_up) {
		size_t taken_back = shrinker_try_each(shrinker, edit_from, &sieve, sieve.open);

		for (size_t i = 0; i < sieve.open; i++)
			sieve.chosen[i] = i >= taken_back;
		sieve.open = taken_back ? taken_back - 1 : 0;
	}
	free(sieve.chosen);
	program_free(&sieve.base);
}
