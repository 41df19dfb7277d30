/* Enabling, disabling and resetting events. */
#include "model/hook.h"

/* A group that has to wait for counters has its pages refreshed all the same. */
static bool page_is_written(struct model *model, struct event *event, int actor)
{
	struct event *leader = leader_of(event);

	if (!source_is_software(event->source) && !event->encoding)
		return false;
	if (!event->shares_pmu || event->may_lag)
		return event_follows(model, event, actor) == YES;
	if (child_is_enabled(event, actor) != YES || event_is_placed(model, event, actor) != YES)
		return false;
	if (event == leader || !leader->was_multiplexed)
		return true;

	/* Enabling a member of a group that waits schedules nothing. */
	return model->program->items[model->now.op].kind == OP_NAP &&
	       ask_bugs(model, WRITES_PAGE, event, actor, YES) == YES;
}

/* Scheduling a software or a hardware event in refreshes its user page. */
static void refresh_page(struct model *model, struct event *event, int actor)
{
	if (!event->ring || model->is_racing || event->task != actor || event->is_context_swapped ||
	    !page_is_written(model, event, actor))
		return;
	event->page_refreshed = model->now;
	event->page_count_is_stale = event->page_is_from_call = false;
}

static void note_child_scheduled_in(const struct model *model, struct event *event, int actor)
{
	if (event->is_context_swapped || model->is_racing)
		return;
	event->children[actor].is_stalled = false;
	event->may_be_stopped &= event->children_ever > 1;
	event->children[actor].scheduled_at = model->now.step;
}

/* The actor has left its CPU, and its events have been scheduled anew. */
void note_scheduled_in(struct model *model, int actor)
{
	for_each_event(event, model) {
		if (!is_in_task(event, actor))
			continue;
		note_child_scheduled_in(model, event, actor);
		if (model->program->items[model->now.op].kind == OP_NAP)
			refresh_page(model, event, actor);
	}
}

void switch_child(struct model *model, struct event *event, int actor, enum certainty is_on)
{
	struct child_event *child = &event->children[actor];
	enum certainty was_on = child_is_on(event, actor);
	const struct op *op = &model->program->items[model->now.op];

	if (is_on != NO && (op->kind != OP_REFRESH || !op->arg[ARG_VALUE]))
		event->ever_allowed = UNBOUNDED;
	child->is_on = is_on;
	event->is_on_unless_in_error = false;
	event->switched_at = model->now.step;
	if (is_on == NO) {
		model->may_idle_counters |= event->shares_pmu && op->kind != OP_OPEN;
		for_each_event(member, model)
			if (member == event || member->leader == event)
				note_child_scheduled_in(model, member, actor);
		return;
	}
	if (was_on != YES) {
		model->rescheduled_at = model->now.step;
		tell_bugs(model, ON_SWITCH_ON, .event = event, .actor = actor);
	}
	if (was_on == NO && op->actor == actor) {
		if (event->shares_pmu && event->ring && !model->is_racing)
			compete_for_counters(model);
		refresh_page(model, event, actor);
	}

	/* An overflow can come within this very call, and take the event's group off again. */
	if (event->event_limit && event_is_noisy(model, event))
		lose_event_limit(model, event);
}

void switch_event(struct model *model, struct event *event, enum certainty is_on)
{
	if (is_on == YES && event->original_is_gone == NO && !model->is_racing)
		event->is_in_error = NO;
	else if (is_on == YES)
		event->is_in_error = both(event->is_in_error, MAYBE);
	for_each_bit(actor, event->covers)
		switch_child(model, event, actor, is_on);
}

static void reset_event(struct model *model, struct event *event)
{
	struct observation *reset = vector_add(&event->resets);

	*reset = observation_now(model, model->now.op, CHANNEL_RESET);
	reset->is_whole[COUNT] = true;
	tell_bugs(model, ON_RESET, .event = event, .reset = reset);
	event->dead_count = (struct range){ (uint64_t)-reset->error[COUNT].above,
					    (uint64_t)reset->error[COUNT].below };
	for_each_in_array(child, event->children)
		child->count = exactly(0);
	event->is_vague |= model->is_racing;
	event->is_out_of_step = true;
	event->page_is_from_call = true;
	if (event->ring && !model->is_racing) {
		event->page_refreshed = (struct moment){ model->now.step + 1, model->now.op };
		event->page_count_is_stale = false;
	}
}

/* Whether an ENABLE, DISABLE, RESET, REFRESH, PERIOD or prctl acts on the event. */
bool op_reaches(struct model *model, const struct op *op, struct event *event)
{
	if (op->kind == OP_ENABLE_OWN || op->kind == OP_DISABLE_OWN)
		return event->owner == op->actor;

	struct event *named = model_event(model, op->actor, op->arg[ARG_EVENT]);
	if (named && op->kind <= OP_RESET && op->arg[ARG_VALUE])
		return leader_of(named) == leader_of(event);
	return named == event;
}

void control_each(struct model *model, const struct op *op)
{
	for_each_event(event, model) {
		if (op_is_on_event(op) && op->arg[ARG_VALUE])
			event_note(event, ON_A_GROUP, op->kind);
		if (!op_reaches(model, op, event)) {
			event_note(event, ON_ANOTHER, op->kind);
			continue;
		}
		event_note(event, ON_IT, op->kind);
		if (op->kind == OP_RESET)
			reset_event(model, event);
		else
			switch_event(model, event,
				     certain(op->kind == OP_ENABLE || op->kind == OP_ENABLE_OWN));
	}
	if (op->kind == OP_RESET) {
		model_settle(model);
		model_step(model, model->now.op);
	}
}
