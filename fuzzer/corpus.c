#include "fuzzer/corpus.h"

#include <stdlib.h>

enum {
	CONTESTANTS = 3
};

_Static_assert(MAX_SPECIMENS < UINT16_MAX, "an owner must fit");

static struct specimen *owner_of(const struct corpus *corpus, uint32_t mark)
{
	return corpus->owners[mark] ? &corpus->places.items[corpus->owners[mark] - 1] : NULL;
}

/* A run's time varies, so a narrow win is none. */
static bool wins(const struct corpus *corpus, uint32_t mark, uint64_t cost)
{
	const struct specimen *owner = owner_of(corpus, mark);

	return !owner || cost < owner->cost / 2;
}

static void drop(struct corpus *corpus, struct specimen *specimen)
{
	log_free(&specimen->packed);
	coverage_free(&specimen->compared);
	*specimen = (struct specimen){ 0 };
	corpus->count--;
}

/* Its marks go to the program that takes its place, so that they do not seem new again. */
static struct specimen *evict_one(struct corpus *corpus)
{
	struct specimen *weakest = corpus->places.items;

	for_each(specimen, &corpus->places)
		if (specimen->spent / specimen->marks > weakest->spent / weakest->marks)
			weakest = specimen;

	uint32_t marks = weakest->marks;
	drop(corpus, weakest);
	weakest->marks = marks;
	return weakest;
}

static struct specimen *free_place(struct corpus *corpus)
{
	for_each(specimen, &corpus->places)
		if (!specimen->marks)
			return specimen;
	return corpus->count < MAX_SPECIMENS ? vector_add(&corpus->places) : evict_one(corpus);
}

bool corpus_offer(struct corpus *corpus, const struct program *program, const struct marks *marks,
		  uint64_t cost)
{
	bool wins_any = false;

	if (!corpus->owners)
		corpus->owners = allocate(MARKS * sizeof(*corpus->owners));
	for_each(mark, marks)
		wins_any |= wins(corpus, *mark, cost);
	if (!wins_any)
		return false;

	struct specimen *specimen = free_place(corpus);
	log_add_program(&specimen->packed, program);
	specimen->id = ++corpus->last_id;
	specimen->cost = cost;
	corpus->count++;
	for_each(mark, marks) {
		struct specimen *loser = owner_of(corpus, *mark);

		if (!wins(corpus, *mark, cost))
			continue;
		if (loser && !--loser->marks)
			drop(corpus, loser);
		corpus->owners[*mark] = (uint16_t)(specimen - corpus->places.items + 1);
		specimen->marks++;
	}
	return true;
}

struct specimen *corpus_any(struct corpus *corpus, struct random *random)
{
	while (corpus->count) {
		struct specimen *specimen =
			&corpus->places.items[random_below(random, corpus->places.count)];

		if (specimen->marks)
			return specimen;
	}
	return NULL;
}

struct specimen *corpus_next(struct corpus *corpus, struct random *random)
{
	struct specimen *best = corpus_any(corpus, random);

	for (int i = 1; best && i < CONTESTANTS; i++) {
		struct specimen *other = corpus_any(corpus, random);

		if (other->spent + other->cost < best->spent + best->cost)
			best = other;
	}
	if (best)
		best->spent += best->cost;
	return best;
}

struct specimen *corpus_find(struct corpus *corpus, uint64_t id)
{
	for_each(specimen, &corpus->places)
		if (specimen->marks && specimen->id == id)
			return specimen;
	return NULL;
}

void corpus_print(const struct corpus *corpus, struct text *out)
{
	for_each(specimen, &corpus->places)
		if (specimen->marks)
			log_print(&specimen->packed, out);
}

void corpus_free(struct corpus *corpus)
{
	for_each(specimen, &corpus->places)
		if (specimen->marks)
			drop(corpus, specimen);
	free(corpus->places.items);
	free(corpus->owners);
	*corpus = (struct corpus){ 0 };
}
