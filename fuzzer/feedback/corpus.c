#include "fuzzer/feedback/corpus.h"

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

static uint16_t number_of(const struct corpus *corpus, const struct specimen *specimen)
{
	return (uint16_t)(specimen - corpus->places.items + 1);
}

static void disown(struct corpus *corpus, uint32_t mark)
{
	struct specimen *loser = owner_of(corpus, mark);

	if (loser && !--loser->marks)
		drop(corpus, loser);
	corpus->owners[mark] = 0;
}

static struct specimen *add(struct corpus *corpus, const struct program *program, uint64_t id,
			    uint64_t cost)
{
	struct specimen *specimen = free_place(corpus);

	log_add_program(&specimen->packed, program);
	specimen->id = id;
	specimen->cost = cost;
	corpus->last_id = MAX(corpus->last_id, id);
	corpus->count++;
	return specimen;
}

static void announce(const struct corpus *corpus, const struct specimen *specimen,
		     struct marks *won)
{
	/* It has those of the program that it evicted, too. */
	if (won->count < specimen->marks) {
		won->count = 0;
		for (uint32_t mark = 0; mark < MARKS; mark++)
			if (corpus->owners[mark] == number_of(corpus, specimen))
				*vector_add(won) = mark;
	}
	corpus->admitted(corpus->context, specimen, won);
}

bool corpus_offer(struct corpus *corpus, const struct program *program, const struct marks *marks,
		  uint64_t cost)
{
	struct marks won = { 0 };
	bool wins_any = false;

	if (!corpus->owners)
		corpus->owners = allocate(MARKS * sizeof(*corpus->owners));
	for_each(mark, marks)
		wins_any |= wins(corpus, *mark, cost);
	if (!wins_any)
		return false;

	struct specimen *specimen = add(corpus, program, corpus->last_id + 1, cost);
	for_each(mark, marks) {
		if (!wins(corpus, *mark, cost))
			continue;
		disown(corpus, *mark);
		corpus->owners[*mark] = number_of(corpus, specimen);
		specimen->marks++;
		*vector_add(&won) = *mark;
	}
	if (corpus->admitted)
		announce(corpus, specimen, &won);
	free(won.items);
	return true;
}

void corpus_restore(struct corpus *corpus, const struct program *program, const struct marks *owned,
		    const struct specimen *traits)
{
	if (!corpus->owners)
		corpus->owners = allocate(MARKS * sizeof(*corpus->owners));
	/* First, so that a program which it evicted makes room. */
	for_each(mark, owned)
		disown(corpus, *mark);

	struct specimen *specimen = add(corpus, program, traits->id, traits->cost);
	specimen->spent = traits->spent;
	for_each(mark, owned) {
		specimen->marks += !corpus->owners[*mark];
		corpus->owners[*mark] = number_of(corpus, specimen);
	}
}

struct marks *corpus_owned_marks(const struct corpus *corpus)
{
	struct marks *owned = allocate(corpus->places.count * sizeof(*owned));

	for (uint32_t mark = 0; corpus->owners && mark < MARKS; mark++)
		if (corpus->owners[mark])
			*vector_add(&owned[corpus->owners[mark] - 1]) = mark;
	return owned;
}

struct corpus corpus_copy(const struct corpus *corpus)
{
	struct corpus copy = { .count = corpus->count, .last_id = corpus->last_id };

	for_each(specimen, &corpus->places) {
		struct specimen *twin = vector_add(&copy.places);

		*twin = *specimen;
		twin->packed = specimen->marks ? log_copy(&specimen->packed) : (struct log){ 0 };
		twin->compared = (struct coverage){ 0 };
	}
	if (corpus->owners)
		copy.owners = duplicate(corpus->owners, MARKS * sizeof(*corpus->owners));
	return copy;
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
