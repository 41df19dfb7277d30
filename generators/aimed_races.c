#include "generators/aimed_races.h"

#include "generators/arguments.h"
#include "generators/opening.h"
#include "generators/races.h"

#define EVERY_KIND (~(op_set)0)
/* These change the lists that every other call walks. */
#define LIFETIME_KINDS                                                                             \
	(KIND(OP_OPEN) | KIND(OP_CLOSE) | KIND(OP_MUNMAP) | KIND(OP_FORK) | KIND(OP_THREAD) |      \
	 KIND(OP_EXIT) | KIND(OP_EXEC))

/* An exec or a hotplug takes as long as a dozen of the others. OP_WRITE stands for any work. */
static const unsigned weights[OP_KINDS] = {
	[OP_CLOSE] = 12, [OP_MMAP] = 8,	   [OP_MUNMAP] = 8,	[OP_SET_OUTPUT] = 6,
	[OP_OPEN] = 10,	 [OP_ENABLE] = 16, [OP_DISABLE] = 2,	[OP_RESET] = 4,
	[OP_PERIOD] = 2, [OP_REFRESH] = 2, [OP_READ] = 10,	[OP_POLL] = 2,
	[OP_EXIT] = 12,	 [OP_FORK] = 8,	   [OP_THREAD] = 4,	[OP_EXEC] = 4,
	[OP_MOVE] = 3,	 [OP_HOTPLUG] = 1, [OP_FDINFO] = 1,	[OP_WRITE] = 8,
	[OP_MODIFY] = 3, [OP_PAUSE] = 1,   [OP_SET_FILTER] = 1, [OP_ENABLE_OWN] = 3,
	[OP_JOIN] = 1,	 [OP_NAP] = 10,
};

/* The model has not seen the race yet, so it cannot say which variables that takes. */
static bool race_takes_variable(const struct draft *draft)
{
	for_each(op, &draft->program)
		if (op->race == draft->races &&
		    (op->kind == OP_MODIFY ||
		     (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] == SOURCE_BREAKPOINT)))
			return true;
	return false;
}

static void append_open(struct draft *draft, int actor)
{
	struct op open;

	if (!draw_open(draft, &open, false))
		return;
	if (open.actor != actor && open.arg[OPEN_TARGET] == TARGET_SELF &&
	    open.arg[OPEN_CGROUP] == NONE)
		open.arg[OPEN_TARGET] = open.actor;
	open.actor = (uint8_t)actor;
	if (open.arg[OPEN_SOURCE] != SOURCE_BREAKPOINT || !race_takes_variable(draft))
		append_racing(draft, open);
	draft->names++;
}

static void append_kind(struct draft *draft, enum op_kind kind, struct event *event, int actor)
{
	switch (kind) {
	case OP_OPEN:
		append_open(draft, actor);
		break;
	case OP_FORK:
	case OP_THREAD:
		if (count_bits(draft->task_set.born) < MOST_ACTORS)
			append_racing(draft,
				      op_with(kind, actor, count_bits(draft->task_set.born)));
		break;
	case OP_MOVE:
		append_racing(draft, op_with(kind, actor, other_cpu(draft, actor)));
		break;
	case OP_JOIN:
		append_racing(draft, op_with(kind, actor, between(draft, 0, CGROUPS - 1)));
		break;
	case OP_WRITE:
		append_work(draft, event, actor);
		break;
	case OP_MODIFY:
		if (!race_takes_variable(draft))
			append_on_event(draft, kind, event, actor);
		break;
	case OP_ENABLE: /* or DISABLE, whichever changes something */
		append_racing(draft, draw_change(draft, kind,
						 find_handle(draft, kind, event, BIT(actor))));
		break;
	case OP_NAP:
	case OP_EXIT:
	case OP_EXEC:
	case OP_HOTPLUG:
		append_racing(draft, op_new(kind, actor));
		break;
	default:
		append_on_event(draft, kind, event, actor);
	}
}

static void append_one(struct draft *draft, struct event *event, int actor, op_set kinds)
{
	size_t before = draft->program.count;
	unsigned own[OP_KINDS];

	/* What the program's theme is about races more often. */
	for (int kind = 0; kind < OP_KINDS; kind++)
		own[kind] = weights[kind] && kinds & KIND(kind)
				    ? weights[kind] + draft->profile.changes[kind]
				    : 0;
	for (int attempt = 0; attempt < 8 && draft->program.count == before; attempt++)
		append_kind(draft, (enum op_kind)random_weighted(&draft->random, own, OP_KINDS),
			    event, actor);
}

/* Windows last from a few instructions to a whole exec, so every order of magnitude gets a turn. */
static void append_delay(struct draft *draft, int actor)
{
	int64_t most = INT64_C(1) << between(draft, 0, 11);

	append_racing(draft, op_with(OP_SPIN, actor, between(draft, (most + 1) / 2, most)));
}

/* So that a close in the race is the last one, which frees the event. */
static void leave_one_holder(struct draft *draft, struct event *event, int holder)
{
	uint64_t others = ~task_set_threads_of(&draft->task_set, holder);

	for (struct handle handle; (handle = find_descriptor(draft, event, others)).event;)
		if (!draft_add(draft, op_with(OP_CLOSE, handle.actor, handle.name)))
			break;
}

static void end_race(struct draft *draft, struct event *event, uint64_t elders)
{
	draft->focus = event;
	draft_catch_up(draft);

	/* On one CPU a parent and its child swap contexts, and the child's own may never run. */
	for_each_bit(child, draft->task_set.born & ~elders)
		if (chance(draft, 80))
			draft_try(draft, op_with(OP_MOVE, child, other_cpu(draft, child)));
}

bool race_pair(struct draft *draft)
{
	struct event *event = pick_event(draft);
	int target = prefer_actor(draft, watched_by(event));
	int rival = find_rival(draft, event, target);

	if (rival == NONE)
		return false;
	if (chance(draft, 50))
		leave_one_holder(draft, event, rival);
	if (chance(draft, 50))
		SWAP(target, rival);

	uint64_t elders = draft->task_set.born;
	draft->races++;
	append_racing(draft, op_with(OP_HOLD, target, 1));
	if (chance(draft, 85))
		append_delay(draft, chance(draft, 50) ? target : rival);

	bool is_lifetime_held = chance(draft, 50);
	append_one(draft, event, target, is_lifetime_held ? LIFETIME_KINDS : EVERY_KIND);
	/* Seldom more, since one that blocks keeps the next out of the window. */
	for (int64_t left = one_of(draft, 0, 0, 0, 0, 0, 0, 1, 2); left; left--)
		append_one(draft, chance(draft, 75) ? event : pick_event(draft),
			   chance(draft, 85) ? rival : prefer_actor(draft, ~BIT(target)),
			   EVERY_KIND);
	append_one(draft, event, rival,
		   !is_lifetime_held && chance(draft, 80) ? LIFETIME_KINDS : EVERY_KIND);
	end_race(draft, event, elders);
	return true;
}

bool race_anew(struct draft *draft, const struct program *earlier, const struct op *hold)
{
	struct racers racers = program_racers(earlier, program_hold(earlier));
	struct event *event = NULL;

	for_each(op, &racers) {
		if (op->actor == hold->actor && !event)
			event = op->kind == OP_OPEN
					? model_event(draft->model, op->actor, op->arg[OPEN_GROUP])
					: model_subject(draft->model, op);
		draft->names = MAX(draft->names, (int)op_new_name(op) + 1);
	}
	event = event ?: pick_event(draft);

	int rival = find_rival(draft, event, hold->actor);
	uint64_t elders = draft->task_set.born;

	if (rival == NONE)
		return false;
	draft->races++;
	append_racing(draft, *hold);
	for_each(op, &racers)
		if (op->actor == hold->actor && op->kind != OP_HOLD && op->kind != OP_SPIN)
			append_racing(draft, *op);
	append_one(draft, event, rival, EVERY_KIND);
	end_race(draft, event, elders);
	return true;
}
