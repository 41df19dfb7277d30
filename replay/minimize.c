/* The minimizer's loop, and how it judges a candidate. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "replay/hash.h"
#include "replay/minimize_passes.h"

enum {
	MAX_TRIES = 200
};

/* Enough to see, nine times in ten, a failure that is as frequent as before. */
static unsigned tries_for(struct rate rate)
{
	if (rate.shown >= rate.runs)
		return 1;
	if (!rate.shown)
		return MAX_TRIES;

	double tries = ceil(log(0.1) / log(1 - (double)rate.shown / rate.runs));
	return (unsigned)MIN(MAX(tries, 2), MAX_TRIES);
}

static bool shows_within(struct shrinker *shrinker, const struct program *candidate, unsigned tries,
			 struct rate *seen)
{
	const struct minimizing *how = shrinker->how;

	for (unsigned i = 0; i < tries && !shrinker->gave_up; i++) {
		enum showing showing = how->deadline && clock_now() > how->deadline
					       ? SHOWING_GIVE_UP
					       : how->shows(how->context, candidate);

		seen->runs++;
		shrinker->gave_up = showing == SHOWING_GIVE_UP;
		if (showing == SHOWING_YES) {
			seen->shown++;
			return true;
		}
	}
	return false;
}

/* One lucky run would trade a reliable program for a flaky one, so ask again where it is cheap. */
static bool still_fails(struct shrinker *shrinker, const struct program *candidate)
{
	unsigned tries = tries_for(shrinker->rate);
	unsigned showings = shrinker->how->is_costly ? 1 : (tries == 1 ? 3 : 2);
	struct rate seen = { 0 };

	while (seen.shown < showings)
		if (!shows_within(shrinker, candidate, tries, &seen))
			return false;

	/* The rate changes as the program shrinks: let old measurements fade. */
	shrinker->rate.shown += seen.shown;
	shrinker->rate.runs += seen.runs;
	if (shrinker->rate.shown > 16)
		shrinker->rate = (struct rate){ shrinker->rate.shown / 2, shrinker->rate.runs / 2 };
	return true;
}

static bool is_untried(struct shrinker *shrinker, const struct text *text)
{
	uint64_t hash = hash_string(text_string(text));

	for_each(tried, &shrinker->tried)
		if (*tried == hash)
			return false;
	*vector_add(&shrinker->tried) = hash;
	return true;
}

/* A candidate goes through its text, so what is run is exactly what can be saved. */
bool shrinker_try(struct shrinker *shrinker, struct program *candidate)
{
	struct text text = { 0 };
	struct program parsed = { 0 };
	struct error ignored;
	bool is_better = false;

	if (!shrinker->gave_up) {
		program_repair(candidate);
		program_print(candidate, &text);
		is_better = is_untried(shrinker, &text) &&
			    program_parse(&parsed, "candidate", &text, &ignored) &&
			    still_fails(shrinker, &parsed);
	}
	text_free(&text);
	program_free(candidate);
	program_free(is_better ? shrinker->best : &parsed);
	if (!is_better)
		return false;
	*shrinker->best = parsed;
	shrinker->improvements++;
	if (shrinker->how->improved)
		shrinker->how->improved(shrinker->how->context);
	return true;
}

bool shrinker_try_op(struct shrinker *shrinker, size_t index, const struct op *op)
{
	if (index >= shrinker->best->count || shrinker->gave_up)
		return false;

	struct program candidate = program_copy(shrinker->best);
	candidate.items[index] = *op;
	return shrinker_try(shrinker, &candidate);
}

/*
 * Starts with every open edit made, and takes them back from the first on until the failure
 * shows. The last one taken back cannot be made, those after it can, and the rest stay open.
 */
void shrinker_sieve(struct shrinker *shrinker, editor *edit, const void *edits, size_t count)
{
	struct program base = program_copy(shrinker->best);
	bool *chosen = allocate(count + 1);

	for (size_t open = count; open && !shrinker->gave_up;) {
		size_t taken_back = 0;

		for (size_t i = 0; i < open; i++)
			chosen[i] = true;
		for (; taken_back < open && !shrinker->gave_up; chosen[taken_back++] = false) {
			struct program candidate = program_copy(&base);

			edit(&candidate, chosen, edits);
			if (shrinker_try(shrinker, &candidate))
				break;
		}
		open = taken_back ? taken_back - 1 : 0;
	}
	free(chosen);
	program_free(&base);
}

bool minimize(struct program *program, const struct minimizing *how)
{
	struct shrinker shrinker = { .best = program, .how = how, .rate = how->rate };
	struct text text = { 0 };
	unsigned before;

	program_print(program, &text);
	is_untried(&shrinker, &text);
	text_free(&text);
	do {
		before = shrinker.improvements;
		/* Many small wins would each cost a boot: the sieve takes them together. */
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
