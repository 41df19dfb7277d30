#include "generators/changes.h"

#include "generators/actors.h"
#include "generators/arguments.h"
#include "generators/looks.h"
#include "generators/opening.h"
#include "generators/races.h"

enum {
	ATTEMPTS = 12
};

static bool is_worthwhile(struct draft *draft, const struct op *op, const struct event *event)
{
	switch (op->kind) {
	case OP_CLOSE:
		return draft->model->events.count > 1 || event->ring || chance(draft, 15);
	case OP_DUP:
		return draft->names < MOST_NAMES - 1;
	case OP_SET_OUTPUT:
		return event->ring || op->arg[ARG_VALUE] != NONE;
	case OP_ASYNC:
		return may_signal(draft, event);
	case OP_MMAP:
		/* A second mapping under one name would hide the first. */
		return !model_mapped_event(draft->model, op->actor, op->arg[ARG_EVENT]);
	default:
		return true;
	}
}

static bool change_event(struct draft *draft, enum op_kind kind, struct event *event)
{
	struct handle handle = find_handle(draft, kind, event, EVERYONE);

	if (!handle.event)
		return false;
	if (kind == OP_ENABLE_OWN && event->owner != NONE && chance(draft, 75))
		handle.actor = event->owner;

	struct op op = draw_change(draft, kind, handle);
	/* A PMU that has gone, or a lack of privilege, is checked in each call's own place. */
	bool may_be_refused =
		event->is_revoked ||
		(op.actor < MOST_ACTORS && model_expect(draft->model, &op).is_about_privilege);
	if (!is_worthwhile(draft, &op, event) ||
	    !(may_be_refused ? draft_add : draft_try)(draft, op))
		return false;
	draft->names += kind == OP_DUP;
	draft->focus = event;
	return true;
}

/* An event lives on until its last descriptor and its last mapping are gone. */
static bool release_event(struct draft *draft, struct event *event)
{
	struct event *members[MAX_MEMBERS];

	if (draft->model->events.count < 2 || !find_descriptor(draft, event, EVERYONE).event)
		return false;

	int count = MIN(group_members(draft->model, event, members), MAX_MEMBERS);
	if (chance(draft, 50))
		event = leader_of(event);
	let_go(draft, OP_CLOSE, event);
	let_go(draft, OP_MUNMAP, event);
	if (count > 1)
		draft->focus = members[0] == event ? members[count - 1] : members[0];
	else
		draft->focus = pick_event(draft);
	return true;
}

static bool change(struct draft *draft, enum op_kind kind, struct event *event)
{
	if (kind == OP_OPEN)
		return draft->model->events.count < draft->profile.most_events && open_one(draft);
	if (kind == OP_CLOSE && chance(draft, 70))
		return release_event(draft, event);
	if (kind == OP_SEND)
		return pass_descriptor(draft, event);
	if (kind == OP_AWAIT)
		return event && race_with_sleeper(draft, event);
	if (kind == OP_ENABLE_OWN || op_specs[kind].args[ARG_EVENT].type == ARG_IS_EVENT)
		return change_event(draft, kind, event);
	return change_actors(draft, kind);
}

bool change_something(struct draft *draft)
{
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		int kind = random_weighted(&draft->random, draft->profile.changes, OP_KINDS);
		struct event *event =
			attempt || chance(draft, 25) ? pick_event(draft) : draft->focus;

		if (kind == NONE || !change(draft, (enum op_kind)kind, event))
			continue;

		/* The second and third time are often not like the first. */
		while (kind >= OP_ENABLE && kind <= OP_PERIOD && chance(draft, 22))
			change(draft, (enum op_kind)kind, event);
		return true;
	}
	return false;
}
