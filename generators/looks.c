#include "generators/looks.h"

#include "generators/arguments.h"

static const enum op_kind channels[] = {
	OP_PEEK, OP_USER_READ, OP_DRAIN_AUX, OP_DRAIN, OP_SIGNALS, OP_POLL, OP_BPF_READ, OP_READ,
};

static bool take_signals(struct draft *draft, const struct event *event, uint64_t *taken)
{
	uint64_t receivers = event->attr.sigtrap ? event->covers | BIT(event->task) : 0;
	bool has_looked = false;

	if (event->signalled != NONE)
		receivers |= BIT(event->signalled);
	for_each_bit(actor, receivers & ~*taken)
		has_looked |= draft_add(draft, op_new(OP_SIGNALS, actor));
	*taken |= receivers;
	return has_looked;
}

static bool is_worth_a_look(struct draft *draft, enum op_kind channel, const struct event *event)
{
	switch (channel) {
	case OP_PEEK:
		return !event->attr.sample_type || chance(draft, 60);
	case OP_USER_READ:
		return event->encoding && event->cpu == NONE && tends_to(draft, READS_COUNTER);
	case OP_DRAIN:
		return event->ring && event->ring->size &&
		       (event->ring->samplers || event->ring->has_other_records ||
			event->ring->callchains.listeners || chance(draft, 30));
	case OP_DRAIN_AUX:
		return event->ring && event->ring->aux.size;
	case OP_POLL:
		return event->attr.wakeup_events || signals_errors(draft, event) ||
		       chance(draft, event->ring ? 25 : 2);
	case OP_BPF_READ:
		return tends_to(draft, READS_BY_BPF);
	default:
		return true;
	}
}

static bool look_through(struct draft *draft, enum op_kind channel, struct event *event,
			 uint64_t *signals_taken)
{
	if (channel == OP_SIGNALS)
		return take_signals(draft, event, signals_taken);
	if (!is_worth_a_look(draft, channel, event))
		return false;

	uint64_t actors =
		channel == OP_BPF_READ || channel == OP_USER_READ ? watched_by(event) : EVERYONE;
	struct handle handle = find_handle(draft, channel, event, actors);
	return draft_try(draft, draw_change(draft, channel, handle));
}

/* Only a read shows that a pinned event has failed, and so what poll and SIGIO have to say. */
static void look_at_error(struct draft *draft, struct event *event)
{
	uint64_t signals_taken = 0;

	if (!signals_errors(draft, event) || event->is_in_error == NO)
		return;
	look_through(draft, OP_POLL, event, &signals_taken);
	look_through(draft, OP_SIGNALS, event, &signals_taken);
}

void look(struct draft *draft)
{
	struct event *event = draft->focus && chance(draft, 75) ? draft->focus : pick_event(draft);
	uint64_t signals_taken = 0;
	bool has_looked = false;

	if (!event)
		return;
	for_each_in_array(channel, channels)
		if ((*channel == OP_READ && !has_looked) ||
		    chance(draft, *channel == OP_READ ? 50 : 70))
			has_looked |= look_through(draft, *channel, event, &signals_taken);
	look_at_error(draft, event);
}

void look_at_everything(struct draft *draft)
{
	uint64_t signals_taken = 0;

	/* Whether a wakeup was due may show only in the drain that follows. */
	for_each_event(event, draft->model) {
		if (!event->attr.watermark)
			continue;
		look_through(draft, OP_SIGNALS, event, &signals_taken);
		look_through(draft, OP_POLL, event, &signals_taken);
	}
	for_each_in_array(channel, channels)
		for_each_event(event, draft->model)
			if (!is_anchor(event))
				look_through(draft, *channel, event, &signals_taken);
	for_each_event(event, draft->model)
		look_at_error(draft, event);

	/* A leader's times bound those of the members that were read before it. */
	for_each_event(event, draft->model)
		if (event->shares_pmu && !event->leader && group_size(draft->model, event) > 1)
			look_through(draft, OP_READ, event, &signals_taken);
}

void let_go(struct draft *draft, enum op_kind kind, const struct event *event)
{
	for_each_bit(actor, task_set_ready(&draft->task_set)) {
		for (int name = 0; name < draft->names; name++) {
			const struct event *held =
				kind == OP_CLOSE ? model_event(draft->model, actor, name)
						 : model_mapped_event(draft->model, actor, name);

			if (!held || (event && held != event))
				continue;
			if (kind == OP_MUNMAP && held->ring && held->ring->aux.size)
				draft_add(draft,
					  op_on(kind, (struct handle){ NULL, actor, name }, true));
			draft_add(draft, op_with(kind, actor, name));
		}
	}
}

/* Every child has descriptors of its own, which it closes or takes along as it ends. */
void release_everything(struct draft *draft)
{
	bool unmaps_first = chance(draft, 50);

	for_each_bit(actor, draft->task_set.alive & ~BIT(0))
		if (draft->task_set.stopped & BIT(actor) || chance(draft, 60))
			draft_add(draft, op_with(OP_KILL, 0, actor));
	let_go(draft, unmaps_first ? OP_MUNMAP : OP_CLOSE, NULL);
	let_go(draft, unmaps_first ? OP_CLOSE : OP_MUNMAP, NULL);
	draft_add(draft, op_new(OP_RESOURCES, 0));
}
