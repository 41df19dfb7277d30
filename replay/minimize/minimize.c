/* The minimizer's loop. */
#include <stdlib.h>

#include "replay/minimize/passes.h"

struct sieve {
	struct program base;
	editor *edit;
	const void *edits;
	bool *chosen;
	size_t open;
};

static struct program with_edits_from(const struct shrinker *shrinker, size_t first,
				      const void *context)
{
	const struct sieve *sieve = context;
	struct program candidate = program_copy(&sieve->base);

	(void)shrinker;
	for (size_t i = 0; i < sieve->open; i++)
		sieve->chosen[i] = i >= first;
	sieve->edit(&candidate, sieve->chosen, sieve->edits);
	return candidate;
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
		size_t taken_back =
			shrinker_try_each(shrinker, with_edits_from, &sieve, sieve.open);

		for (size_t i = 0; i < sieve.open; i++)
			sieve.chosen[i] = i >= taken_back;
		sieve.open = taken_back ? taken_back - 1 : 0;
	}
	free(sieve.chosen);
	program_free(&sieve.base);
}

bool minimize(struct program *program, const struct minimizing *how)
{
	struct shrinker shrinker = { .best = program, .how = how, .rate = how->rate };
	unsigned before;

	cut_slices(&shrinker);
	shrinker_note_best(&shrinker);
	shrinker.improvements = 0;
	do {
		before = shrinker.improvements;
		/* Many small wins would each cost a guest: the sieve takes them together. */
		if (!how->is_costly)
			cut_actors(&shrinker);
		cut_operations(&shrinker);
		if (how->is_costly)
			cut_actors(&shrinker);
		cut_pairs(&shrinker);
		simplify_order(&shrinker);
		simplify_fields(&shrinker);
		simplify_kinds(&shrinker);
		if (shrinker.improvements == before)
			renumber(&shrinker);
	} while (shrinker.improvements != before && !shrinker.gave_up);
	free(shrinker.tried.items);
	return !shrinker.gave_up;
}
