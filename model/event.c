#include "model/event.h"

#include <linux/hw_breakpoint.h>
#include <string.h>

struct event *model_event(const struct model *model, int actor, int64_t name)
{
	return name == NONE ? NULL
			    : model->actors[model->task_set.process[actor]].descriptors[name];
}

struct event *model_mapped_event(const struct model *model, int actor, int64_t name)
{
	return model->actors[model->task_set.process[actor]].mappings[name];
}

struct event *model_subject(const struct model *model, const struct op *op)
{
	if (op_is(op, ON_MAPPING))
		return model_mapped_event(model, op->actor, op->arg[ARG_EVENT]);
	return op_is_on_event(op) ? model_event(model, op->actor, op->arg[ARG_EVENT]) : NULL;
}

static int child_index(const struct event *event, int actor)
{
	return event->task == NONE ? 0 : actor;
}

struct child_event *event_child(struct event *event, int actor)
{
	return &event->children[child_index(event, actor)];
}

enum certainty child_is_on(const struct event *event, int actor)
{
	int index = child_index(event, actor);

	if (!(event->covers & BIT(index)))
		return NO;
	return event->racers || event->is_opaque ? MAYBE : event->children[index].is_on;
}

enum certainty child_is_enabled(const struct event *event, int actor)
{
	const struct event *leader = event->leader;

	/* A leader that is beyond the model may have let its members go. */
	return both(child_is_on(event, actor), !leader		   ? YES
					       : leader->is_opaque ? MAYBE
								   : child_is_on(leader, actor));
}

bool event_may_be_enabled(const struct event *event)
{
	for_each_bit(actor, event->covers)
		if (child_is_enabled(event, actor) != NO)
			return true;
	return false;
}

bool event_is_foreign(const struct event *event)
{
	return event->source >= SOURCE_PMU;
}

static bool may_be_stalled(const struct event *event, int actor)
{
	uint64_t suspects =
		event->is_context_swapped ? event->covers : BIT(child_index(event, actor));

	for_each_bit(suspect, suspects)
		if (event->children[suspect].is_stalled)
			return true;
	return false;
}

/* Whether an enabled child event gets onto the PMU wherever it is allowed to run. */
enum certainty child_is_scheduled(const struct event *event, int actor)
{
	if (event_is_foreign(event) || may_be_stalled(event, actor) ||
	    (event->leader && may_be_stalled(event->leader, actor)))
		return MAYBE;
	return YES;
}

/* Whether the actor is on the event's CPU and in its cgroup. */
enum certainty event_is_placed(const struct model *model, const struct event *event, int actor)
{
	const struct actor *state = &model->actors[actor];

	if (event->cgroup != NONE && !cgroup_contains((enum cgroup)event->cgroup, state->cgroup))
		return NO;
	if (event->cpu == NONE)
		return YES;
	return state->cpu == UNKNOWN_CPU ? MAYBE : certain(state->cpu == event->cpu);
}

enum certainty event_follows(const struct model *model, const struct event *event, int actor)
{
	return both(both(child_is_enabled(event, actor), child_is_scheduled(event, actor)),
		    event_is_placed(model, event, actor));
}

/* Side-band records take no notice of the leader. */
enum certainty event_listens(const struct model *model, const struct event *event, int actor)
{
	return both(child_is_on(event, actor), event_is_placed(model, event, actor));
}

enum op_kind event_workload(const struct event *event)
{
	const char *name = event->open.name;
	uint32_t access = event->attr.bp_type;

	switch (event->source) {
	case SOURCE_BREAKPOINT:
		if (access == HW_BREAKPOINT_R || access == HW_BREAKPOINT_X)
			return OP_ACCESS;
		return access == HW_BREAKPOINT_W || access == HW_BREAKPOINT_RW ? OP_WRITE
									       : OP_KINDS;
	case SOURCE_PAGE_FAULTS:
	case SOURCE_MINOR_FAULTS:
		return OP_TOUCH;
	case SOURCE_TRACEPOINT:
		return !strcmp(name, CALL_ENTRY_TRACEPOINT) || !strcmp(name, CALL_EXIT_TRACEPOINT)
			       ? OP_CALL
			       : OP_KINDS;
	case SOURCE_KPROBE:
	case SOURCE_UPROBE:
		return name[0] ? OP_KINDS : OP_CALL;
	default:
		return counts_pulses(&event->open) ? OP_PULSE : OP_KINDS;
	}
}

bool event_is_for(const struct event *event, const struct op *work)
{
	uint32_t type = event->attr.bp_type;

	if (work->kind != OP_ACCESS)
		return event_workload(event) == work->kind;
	if (event->source != SOURCE_BREAKPOINT || event_workload(event) == OP_KINDS)
		return false;
	if (type == HW_BREAKPOINT_X)
		return work->arg[ACCESS_BY] == ACCESS_STORE;
	return type & (work->arg[ACCESS_BY] == ACCESS_LOAD ? HW_BREAKPOINT_R : HW_BREAKPOINT_W);
}

bool event_has_children(const struct event *event)
{
	if (event->task == NONE)
		return false;
	return event->covers & ~BIT(event->task) ||
	       (event->covers && event->original_is_gone != NO);
}

clockid_t attr_clock(const struct perf_attr *attr)
{
	return attr->use_clockid ? attr->clockid : NONE;
}

void event_note(struct event *event, enum bearing bearing, enum op_kind kind)
{
	if (bearing <= IN_VAIN)
		event->last_change = kind;
	event->history[bearing] |= KIND(kind);
	if (event->ring)
		event->ring->history[bearing] |= KIND(kind);
}

int group_members(const struct model *model, const struct event *event,
		  struct event *members[MAX_MEMBERS])
{
	int count = 0;

	for_each_member(member, model, event)
		if (count++ < MAX_MEMBERS)
			members[count - 1] = member;
	return count;
}

uint64_t event_rivals(const struct model *model, const struct event *event, int caller)
{
	return event->task == NONE
		       ? 0
		       : event->covers & task_set_ready(&model->task_set) & ~BIT(caller);
}

bool may_meet_switch(const struct model *model, const struct event *event, int caller)
{
	int cpu = model->actors[caller].cpu;

	if (event->task == NONE)
		return event->cpu != cpu &&
		       (event->cgroup != NONE || model->program->items[model->now.op].race);
	for_each_bit(actor, event_rivals(model, event, caller))
		if (cpu == UNKNOWN_CPU || model->actors[actor].cpu != cpu)
			return true;
	return false;
}

void group_give_up(struct model *model, struct event *event, enum blind_spot spot)
{
	is_blind(model, spot, true);
	for_each_member(member, model, event) {
		member->is_opaque = true;
		if (member->ring)
			member->ring->is_opaque = true;
	}
}

void group_changed(struct model *model, struct event *event)
{
	for_each_member(member, model, event)
		member->regrouped_at = model->now.step;
}
