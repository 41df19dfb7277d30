#include "fuzzer/feedback/corpus.h"

#include <stdlib.h>

enum {
	CONTESTANTS = 3
};

_Static_assert(MAX_CORPUS_ENTRIES < UINT16_MAX, "an owner must fit");

static struct corpus_entry *owner_of(const struct corpus *corpus, uint32_t mark)
{
	return corpus->owners[mark] ? &corpus->places.items[corpus->owners[mark] - 1] : NULL;
}

/* A run's time varies, so a narrow win is none. */
static bool wins(const struct corpus *corpus, uint32_t mark, uint64_t cost)
{
	const struct corpus_entry *owner = owner_of(corpus, mark);

	return !owner || cost < owner->cost / 2;
}

static void drop(struct corpus *corpus, struct corpus_entry *entry)
{
	log_free(&entry->packed);
	coverage_free(&entry->compared);
	*entry = (struct corpus_entry){ 0 };
	corpus->count--;
}

/* Its marks go to the program that takes its place, so that they do not seem new again. */
static struct corpus_entry *evict_one(struct corpus *corpus)
{
	struct corpus_entry *weakest = corpus->places.items;

	for_each(entry, &corpus->places)
		if (entry->spent / entry->marks > weakest->spent / weakest->marks)
			weakest = entry;

	uint32_t marks = weakest->marks;
	drop(corpus, weakest);
	weakest->marks = marks;
	return weakest;
}

static struct corpus_entry *free_place(struct corpus *corpus)
{
	for_each(entry, &corpus->places)
		if (!entry->marks)
			return entry;
	return corpus->count < MAX_CORPUS_ENTRIES ? vector_add(&corpus->places) : evict_one(corpus);
}

static uint16_t number_of(const struct corpus *corpus, const struct corpus_entry *entry)
{
	return (uint16_t)(entry - corpus->places.items + 1);
}

static void disown(struct corpus *corpus, uint32_t mark)
{
	struct corpus_entry *loser = owner_of(corpus, mark);

	if (loser && !--loser->marks)
		drop(corpus, loser);
	corpus->owners[mark] = 0;
}

static struct corpus_entry *add(struct corpus *corpus, const struct program *program, uint64_t id,
				uint64_t cost)
{
	struct corpus_entry *entry = free_place(corpus);

	log_add_program(&entry->packed, program);
	entry->id = id;
	entry->cost = cost;
	corpus->last_id = MAX(corpus->last_id, id);
	corpus->count++;
	return entry;
}

static void announce(const struct corpus *corpus, const struct corpus_entry *entry,
		     struct marks *won)
{
	/* It has those of the program that it evicted, too. */
	if (won->count < entry->marks) {
		won->count = 0;
		for (uint32_t mark = 0; mark < MARKS; mark++)
			if (corpus->owners[mark] == number_of(corpus, entry))
				*vector_add(won) = mark;
	}
	corpus->admitted(corpus->context, entry, won);
}

bool corpus_offer(struct corpus *corpus, const struct program *program, const struct marks *marks,
		  uint64_t cost)
{
	AUTO_FREE struct marks won = { 0 };
	bool wins_any = false;

	if (!corpus->owners)
		corpus->owners = allocate(MARKS * sizeof(*corpus->owners));
	for_each(mark, marks)
		wins_any |= wins(corpus, *mark, cost);
	if (!wins_any)
		return false;

	struct corpus_entry *entry = add(corpus, program, corpus->last_id + 1, cost);
	for_each(mark, marks) {
		if (!wins(corpus, *mark, cost))
			continue;
		disown(corpus, *mark);
		corpus->owners[*mark] = number_of(corpus, entry);
		entry->marks++;
		*vector_add(&won) = *mark;
	}
	if (corpus->admitted)
		announce(corpus, entry, &won);
	return true;
}

void corpus_restore(struct corpus *corpus, const struct program *program, const struct marks *owned,
		    const struct corpus_entry *traits)
{
	if (!corpus->owners)
		corpus->owners = allocate(MARKS * sizeof(*corpus->owners));
	/* First, so that a program which it evicted makes room. */
	for_each(mark, owned)
		disown(corpus, *mark);

	struct corpus_entry *entry = add(corpus, program, traits->id, traits->cost);
	entry->spent = traits->spent;
	for_each(mark, owned) {
		entry->marks += !corpus->owners[*mark];
		corpus->owners[*mark] = number_of(corpus, entry);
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

	for_each(entry, &corpus->places) {
		struct corpus_entry *twin = vector_add(&copy.places);

		*twin = *entry;
		twin->packed = entry->marks ? log_copy(&entry->packed) : (struct log){ 0 };
		twin->compared = (struct coverage){ 0 };
	}
	if (corpus->owners)
		copy.owners = duplicate(corpus->owners, MARKS * sizeof(*corpus->owners));
	return copy;
}

struct corpus_entry *corpus_any(struct corpus *corpus, struct random *random)
{
	while (corpus->count) {
		struct corpus_entry *entry =
			&corpus->places.items[random_below(random, corpus->places.count)];

		if (entry->marks)
			return entry;
	}
	return NULL;
}

struct corpus_entry *corpus_next(struct corpus *corpus, struct random *random)
{
	struct corpus_entry *best = corpus_any(corpus, random);

	for (int i = 1; best && i < CONTESTANTS; i++) {
		struct corpus_entry *other = corpus_any(corpus, random);

		if (other->spent + other->cost < best->spent + best->cost)
			best = other;
	}
	if (best)
		best->spent += best->cost;
	return best;
}

struct corpus_entry *corpus_find(struct corpus *corpus, uint64_t id)
{
	for_each(entry, &corpus->places)
		if (entry->marks && entry->id == id)
			return entry;
	return NULL;
}

void corpus_print(const struct corpus *corpus, struct text *out)
{
	for_each(entry, &corpus->places)
		if (entry->marks)
			log_print(&entry->packed, out);
}

void corpus_free(struct corpus *corpus)
{
	for_each(entry, &corpus->places)
		if (entry->marks)
			drop(corpus, entry);
	free(corpus->places.items);
	free(corpus->owners);
	*corpus = (struct corpus){ 0 };
}
