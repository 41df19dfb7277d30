#include "replay/minimize/sift.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"

enum {
	DRAWS = 8 /* of an order, before there is held to be no cut left */
};

#define LEAST_CHANCE 0.1     /* a miss of a bolder cut would teach nothing */
#define HIGHEST_RATE 0.95    /* even a steady failure may be missed */
#define CLEARED 1e-6	     /* what is left of the suspicion of an item that a showing lacked */
#define SHOWINGS_TO_STALL 5. /* that were to be expected, while none came */
#define NOISE 2.	     /* an order moves groups by up to e to this power */

struct ranked {
	double key;
	size_t item;
};

struct cut {
	bool *kept;
	double cost, suspicion; /* of what is kept; of what is left out */
	size_t left_out;
	double worth;
};

struct sifter {
	const struct sifting *how;
	double rate;

	pthread_mutex_t lock; /* for what follows, and for the items */
	bool *kept;
	size_t kept_count;
	double cost, showings_missed;
	unsigned running;
	pthread_cond_t run_has_ended;
	bool gave_up;
	struct random random;
	struct ranked *order;
};

static int by_key(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
				: (a->item > b->item) - (a->item < b->item);
}

/* The least suspect first, shaken by group or by stretch, so that no two cuts are alike. */
static void draw_order(struct sifter *sifter)
{
	const struct sifting *how = sifter->how;
	uint64_t grouping = random_below(&sifter->random, SIFT_GROUPINGS + 2);
	uint64_t stretches = random_between(&sifter->random, 4, 32);
	uint64_t salt = random_next(&sifter->random);
	size_t rank = 0;

	for (size_t i = 0; i < how->count; i++) {
		if (!sifter->kept[i])
			continue;

		const struct sift_item *item = &how->items[i];
		struct random shake = random_new(
			salt, grouping < SIFT_GROUPINGS ? item->group[grouping]
							: rank * stretches / sifter->kept_count);
		double noise = NOISE * ((double)random_below(&shake, 2001) / 1000 - 1);
		sifter->order[rank++] =
			(struct ranked){ item->suspicion / item->cost * exp(noise), i };
	}
	qsort(sifter->order, rank, sizeof(*sifter->order), by_key);
}

/* Its worth is the shrinking that a run of it is expected to bring, for what that run costs. */
static struct cut cut_first(const struct sifter *sifter, size_t count)
{
	const struct sifting *how = sifter->how;
	struct cut cut = { .kept = duplicate(sifter->kept, how->count) };

	for (size_t rank = 0; rank < count; rank++)
		cut.kept[sifter->order[rank].item] = false;
	if (how->complete)
		how->complete(how->context, cut.kept);
	for (size_t i = 0; i < how->count; i++) {
		bool is_left_out = sifter->kept[i] && !cut.kept[i];

		cut.cost += cut.kept[i] ? how->items[i].cost : 0;
		cut.suspicion += is_left_out ? how->items[i].suspicion : 0;
		cut.left_out += is_left_out;
	}

	double chance = exp(-cut.suspicion);
	if (cut.left_out && chance >= LEAST_CHANCE)
		cut.worth = chance * log(sifter->cost / cut.cost) /
			    (cut.cost + how->run_cost + sifter->rate * chance * how->showing_cost);
	return cut;
}

static void try_cuts(const struct sifter *sifter, struct cut *best)
{
	static const double shares[] = { 0,   1. / 64, 1. / 32, 1. / 16, 1. / 8,   1. / 4,   3. / 8,
					 0.5, 5. / 8,  3. / 4,	7. / 8,	 15. / 16, 63. / 64, 1 };
	size_t last = 0;

	for_each_in_array(share, shares) {
		size_t count = 1 + (size_t)(*share * (double)(sifter->kept_count - 2));

		if (count == last)
			continue;
		last = count;

		struct cut cut = cut_first(sifter, count);
		bool is_too_bold = exp(-cut.suspicion) < LEAST_CHANCE;
		if (cut.worth > best->worth) {
			free(best->kept);
			*best = cut;
		} else {
			free(cut.kept);
		}
		if (is_too_bold)
			return;
	}
}

/* Bayes' rule. It is applied before the run, so that another job chooses another cut. */
static void count_as_miss(struct sifter *sifter, const struct cut *cut)
{
	double shows = sifter->rate * exp(-cut->suspicion);

	for (size_t i = 0; i < sifter->how->count; i++) {
		double *suspicion = &sifter->how->items[i].suspicion;

		if (!sifter->kept[i] || cut->kept[i])
			continue;
		if (cut->left_out == 1)
			*suspicion += log((1 - shows) / (1 - sifter->rate));
		else
			*suspicion /= 1 - shows;
	}
}

/* `kept` is NULL if there is nothing to try. */
static struct cut choose(struct sifter *sifter)
{
	struct cut best = { 0 };

	if (sifter->gave_up || sifter->kept_count <= MAX(sifter->how->goal, 1) ||
	    sifter->showings_missed > SHOWINGS_TO_STALL)
		return best;
	for (int draw = 0; draw < DRAWS && !best.kept; draw++) {
		draw_order(sifter);
		try_cuts(sifter, &best);
	}
	if (best.kept)
		count_as_miss(sifter, &best);
	return best;
}

/* Another job may have got further meanwhile. What this cut left out is cleared all the same. */
static void count_showing(struct sifter *sifter, const struct cut *cut,
			  const struct attempt *attempt)
{
	const struct sifting *how = sifter->how;
	bool is_best = cut->cost < sifter->cost;

	for (size_t i = 0; i < how->count; i++)
		if (!cut->kept[i] || (attempt->end && i >= attempt->end))
			how->items[i].suspicion = CLEARED;
	how->settle(how->context, attempt->evidence, is_best ? cut->kept : NULL);
	if (!is_best)
		return;
	memcpy(sifter->kept, cut->kept, how->count);
	sifter->cost = cut->cost;
	sifter->kept_count = 0;
	for (size_t i = 0; i < how->count; i++)
		sifter->kept_count += cut->kept[i];
	sifter->showings_missed = 0;
}

static void run_cut(struct sifter *sifter, unsigned job, const struct cut *cut)
{
	sifter->running++;
	pthread_mutex_unlock(&sifter->lock);

	struct attempt attempt = sifter->how->attempt(sifter->how->context, job, cut->kept);
	pthread_mutex_lock(&sifter->lock);
	sifter->running--;
	sifter->gave_up |= attempt.showing == SHOWING_GIVE_UP;
	if (attempt.showing == SHOWING_YES)
		count_showing(sifter, cut, &attempt);
	else
		sifter->showings_missed += sifter->rate * exp(-cut->suspicion);
	pthread_cond_broadcast(&sifter->run_has_ended);
}

static void work(void *context, unsigned job)
{
	struct sifter *sifter = context;

	pthread_mutex_lock(&sifter->lock);
	for (struct cut cut; (cut = choose(sifter)).kept || sifter->running; free(cut.kept)) {
		if (cut.kept)
			run_cut(sifter, job, &cut);
		else
			pthread_cond_wait(&sifter->run_has_ended, &sifter->lock);
	}
	pthread_mutex_unlock(&sifter->lock);
}

enum sift_end sift(const struct sifting *how)
{
	struct sifter sifter = {
		.how = how,
		.rate = MIN(rate_share(how->rate), HIGHEST_RATE),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.run_has_ended = PTHREAD_COND_INITIALIZER,
		.kept = allocate(how->count + 1),
		.kept_count = how->count,
		.random = random_new(how->count, 0),
		.order = allocate((how->count + 1) * sizeof(struct ranked)),
	};

	for (size_t i = 0; i < how->count; i++) {
		sifter.kept[i] = true;
		sifter.cost += how->items[i].cost;
	}
	run_in_parallel(how->jobs, work, &sifter);
	free(sifter.kept);
	free(sifter.order);
	if (sifter.gave_up)
		return SIFT_GAVE_UP;
	return sifter.kept_count <= MAX(how->goal, 1) ? SIFT_REACHED_GOAL : SIFT_STALLED;
}
