#include "replay/minimize/minimize.h"

#include <stdlib.h>

#include "replay/minimize/passes.h"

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
		cut_raw_fields(&shrinker);
		simplify_fields(&shrinker);
		simplify_kinds(&shrinker);
		if (shrinker.improvements == before)
			renumber(&shrinker);
	} while (shrinker.improvements != before && !shrinker.gave_up);
	free(shrinker.tried.items);
	return !shrinker.gave_up;
}
