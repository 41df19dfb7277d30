#include "replay/finding/race.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "program/schedule.h"

enum {
	COLUMN_WIDTH = 34,
	LONGEST_RACE = 24, /* operations; a longer one is no easier to read this way */
};

struct moment_of_race {
	uint64_t time;
	size_t ordinal;
	int actor;
	char *words;
};

struct timelines {
	struct moment_of_race *items;
	size_t count, capacity;
};

static void timelines_free(struct timelines *timelines)
{
	for_each(moment, timelines)
		free(moment->words);
	free(timelines->items);
}

static void note(struct timelines *timelines, uint64_t time, int actor, char *words)
{
	struct moment_of_race moment = { time, timelines->count, actor, words };

	*vector_add(timelines) = moment;
}

static int by_time(const void *one, const void *other)
{
	const struct moment_of_race *a = one, *b = other;

	return a->time != b->time ? (a->time > b->time) * 2 - 1 : (int)(a->ordinal - b->ordinal);
}

/* An open's attributes are in the program. */
static char *brief(const struct op *op)
{
	AUTO(text) words = { 0 };

	op_print(op, &words);
	return op->kind == OP_OPEN ? format("open e%" PRId64, op->arg[ARG_EVENT])
				   : format("%s", words.data);
}

/* A crash leaves no times, so the rivals are put where the hold is meant to have them. */
static struct timelines timelines_of(const struct recording *run, struct racers racers,
				     const struct op *hold, bool is_timed)
{
	struct held held = is_timed ? held_in(&run->program, &run->trace) : (struct held){ 2, 4 };
	struct timelines timelines = { 0 };

	for_each(op, &racers) {
		const struct result *result =
			is_timed ? &run->trace.results[op - run->program.items] : NULL;
		bool is_rival = hold && op->actor != hold->actor;

		if (op->kind == OP_HOLD || (result && !result->is_done))
			continue;
		note(&timelines, result ? result->begin : 1 + 2 * (uint64_t)is_rival, op->actor,
		     brief(op));
		if (result)
			note(&timelines, result->end, op->actor, format("  done"));
	}
	if (hold && held.began) {
		note(&timelines, held.began, hold->actor,
		     format("  held in %s()", call_site_of(hold).caller));
		note(&timelines, held.ended, hold->actor,
		     format("  calls %s()", call_site_of(hold).function));
	}
	if (timelines.count)
		qsort(timelines.items, timelines.count, sizeof(*timelines.items), by_time);
	return timelines;
}

static void show(const struct timelines *timelines, bool is_timed, struct text *out)
{
	uint64_t actors = 0;

	for_each(moment, timelines)
		actors |= BIT(moment->actor);
	text_add(out, "\nThe race%s:\n\n", is_timed ? ", in microseconds" : "");
	for_each_bit(actor, actors)
		text_add(out, "%*st%d", actors & (BIT(actor) - 1) ? COLUMN_WIDTH - 2 : 8, "",
			 actor);
	for_each(moment, timelines) {
		if (is_timed)
			text_add(out, "\n%6" PRIu64,
				 (moment->time - timelines->items[0].time) / MICROSECOND);
		else
			text_add(out, "\n%6s", "");
		text_add(out, "  %*s%s",
			 COLUMN_WIDTH * count_bits(actors & (BIT(moment->actor) - 1)), "",
			 moment->words);
	}
	text_add(out, "\n");
}

static bool has_times(const struct failure *failure)
{
	return !failure->symptom.is_crash &&
	       failure->recording.trace.count == failure->recording.program.count;
}

/* NULL if its actor never came to the place. */
static const struct op *hold_of(const struct failure *failure)
{
	const struct recording *run = &failure->recording;
	const struct op *hold = program_hold(&run->program);

	return hold && hold->name[0] &&
			       (!has_times(failure) || held_in(&run->program, &run->trace).began)
		       ? hold
		       : NULL;
}

void failure_name_window(const struct failure *failure, struct text *out)
{
	const struct op *hold = hold_of(failure);

	if (!hold)
		return;

	struct racers racers = program_racers(&failure->recording.program, hold);
	struct call_site site = call_site_of(hold);
	const char *joint = ", while";

	text_add(out, "t%d was in %s(), before it called %s()", hold->actor, site.caller,
		 site.function);
	if (hold->arg[HOLD_NTH] > 1)
		text_add(out, " (call number %" PRId64 ")", hold->arg[HOLD_NTH]);
	for_each(op, &racers) {
		AUTO_FREE char *words = brief(op);

		if (op->actor == hold->actor)
			continue;
		text_add(out, "%s t%d ran \"%s\"", joint, op->actor, words);
		joint = " and";
	}
}

void failure_show_race(const struct failure *failure, struct text *out)
{
	const struct recording *run = &failure->recording;
	const struct op *hold = hold_of(failure), *racer = hold;

	for_each(op, &run->program)
		if (!hold && op->race && has_times(failure) &&
		    op - run->program.items <= failure->claim.op)
			racer = op;
	if (!racer)
		return;

	struct racers racers = program_racers(&run->program, racer);
	AUTO(timelines) timelines = timelines_of(run, racers, hold, has_times(failure));

	if (timelines.count && racers.count <= LONGEST_RACE)
		show(&timelines, has_times(failure), out);
}
