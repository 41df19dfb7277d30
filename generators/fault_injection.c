#include "generators/fault_injection.h"

#include "generators/actors.h"
#include "generators/arguments.h"
#include "generators/opening.h"

static bool inject(struct draft *draft, struct op call, int64_t nth)
{
	if (is_bound_to_fail(draft, &call) ||
	    !draft_add(draft, op_with(OP_FAIL_NTH, call.actor, nth)))
		return false;

	bool is_made = draft_add(draft, call);
	draft_add(draft, op_with(OP_FAIL_NTH, call.actor, 0));
	return is_made;
}

/* Few of its allocations are for events, so several are tried in turn. */
static bool sweep_fork(struct draft *draft)
{
	struct op fork = op_new(OP_TRY_FORK, prefer_actor(draft, watched_by(draft->focus)));
	int64_t first = between(draft, 1, 24), nth = first;

	while (nth < first + 6 && inject(draft, fork, nth))
		nth++;
	return nth > first;
}

/* The ring, or else the AUX area, whichever the event lacks. */
static bool inject_into_mapping(struct draft *draft, struct handle handle)
{
	const struct event *mapped = model_mapped_event(draft->model, handle.actor, handle.name);

	if (mapped && (mapped != handle.event || mapped->source != SOURCE_TEST_AUX ||
		       !mapped->ring || mapped->ring->aux.size))
		return false;
	return inject(draft, draw_change(draft, mapped ? OP_MMAP_AUX : OP_MMAP, handle),
		      between(draft, 1, 8));
}

/* Each range is about as many allocations as the call makes. */
bool inject_fault(struct draft *draft)
{
	struct handle handle = find_descriptor(draft, draft->focus, EVERYONE);
	int64_t kind = one_of(draft, OP_OPEN, OP_OPEN, OP_OPEN, OP_TRY_FORK, OP_TRY_FORK, OP_MMAP,
			      OP_MMAP, OP_READ, OP_SET_FILTER);
	struct op open;

	switch (kind) {
	case OP_OPEN:
		if (!draw_open(draft, &open, false) || !inject(draft, open, between(draft, 1, 9)))
			return false;
		draft->names++;
		return true;
	case OP_TRY_FORK:
		return sweep_fork(draft);
	case OP_MMAP:
		return handle.event && inject_into_mapping(draft, handle);
	default:
		return inject(draft, draw_change(draft, (enum op_kind)kind, handle),
			      kind == OP_READ ? 1 : between(draft, 1, 8));
	}
}

/* A uprobe allocates at a task's first hit, and for each return. */
void inject_into_hit(struct draft *draft)
{
	if (!draft->focus || draft->focus->source != SOURCE_UPROBE)
		return;
	if (chance(draft, 50))
		start_child(draft, OP_FORK);

	int actor = prefer_actor(draft, watched_by(draft->focus));
	if (draft_append(draft, op_with(OP_FAIL_NTH, actor, between(draft, 1, 6)))) {
		draft_append(draft, op_with(OP_CALL, actor, 3));
		draft_append(draft, op_with(OP_FAIL_NTH, actor, 0));
	}
}
