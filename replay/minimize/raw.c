/* The pass over fields that are given by their offset. */
#include "replay/minimize/passes.h"

static void without_field(struct program *candidate, size_t index, const void *op)
{
	candidate->items[*(const size_t *)op].raw[index] = (struct raw_field){ 0 };
}

void cut_raw_fields(struct shrinker *shrinker)
{
	for (size_t op = 0; op < shrinker->best->count;)
		op += !shrinker->best->items[op].raw[0].width ||
		      shrinker_try_each(shrinker, without_field, &op, MAX_RAW_FIELDS) ==
			      MAX_RAW_FIELDS;
}
