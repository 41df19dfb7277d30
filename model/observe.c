/* The operations that look: each becomes observations and other facts. */
#include <poll.h>

#include "model/hook.h"

static const char *const quantity_names[QUANTITIES] = { "count", "enabled", "running" };

/* An irq_work sends the signal. On another CPU than the owner's, it may be late. */
static bool signals_at_once(const struct model *model, const struct event *event)
{
	return !model->ways.signals_late &&
	       (event->task == event->signalled ||
		(event->cpu != NONE && event->cpu == model->actors[event->signalled].cpu));
}

/* A read has returned 0, which settles it until the next ENABLE. */
static void note_error_state(struct model *model, struct event *event, size_t read)
{
	if (event->is_in_error != MAYBE || event->children_ever > 1 || event->racers ||
	    model->premises.count >= MAX_PREMISES / 2)
		return;
	premises_add(&model->premises, value_of(VALUE_RESULT, read), IS_EQUAL, 0);
	switch_child(model, event, MAX(event->task, 0), NO);
	event->is_in_error = YES;
	event->error_signal.is_owed |=
		event->error_signal.is_armed && signals_at_once(model, event);
}

/* If each counter of pulses has been read since its last. */
static void add_up_pulses(struct model *model, size_t index, const struct event *latest)
{
	struct sum all = constant(0);

	for_each_event(event, model) {
		const struct observation *read =
			&event->observations.items[event->observations.count - 1];

		if (!event->encoding || !counts_pulses(&event->open) || !event->increments.count)
			continue;
		if (event->is_opaque || event->resets.count || read->channel < CHANNEL_READ ||
		    read->channel > CHANNEL_GROUP_READ || read->premise_count ||
		    read->start.step <= event->increments.items[event->increments.count - 1].step)
			return;
		sum_add(&all, 1, read->value[COUNT]);
	}
	if (!model->has_lost_pulses && all.count)
		tell_fact(model, FACT_PULSES, index, latest, .pulses = &all);
}

static void observe_read(struct model *model, size_t index, struct event *event, int64_t result)
{
	struct read_fact fact = { .members = group_size(model, event),
				  .is_in_error = event->is_in_error };
	bool is_group = event->attr.read_format & PERF_FORMAT_GROUP;

	fact.layout = read_layout(event->attr.read_format, fact.members);
	fact.is_short =
		model->program->items[index].arg[ARG_VALUE] < INT64_C(8) * fact.layout.words;
	if (is_blind(model, BLIND_UNREADABLE, is_group && event->is_opaque) ||
	    (result < 0 && !fact.is_short))
		return;
	if (!event->is_opaque)
		tell_fact(model, FACT_READ, index, event, .read = &fact);
	if (result == 0)
		note_error_state(model, event, index);
	if (result != INT64_C(8) * fact.layout.words ||
	    is_blind(model, BLIND_UNREADABLE,
		     event->attr.read_format & ~symbols_mask(read_format_bits)))
		return;

	struct observation read =
		observation_now(model, index, is_group ? CHANNEL_GROUP_READ : CHANNEL_READ);
	if (event->is_in_error != NO)
		read.premises[read.premise_count++] = is_not_empty(index);
	observe_values(model, event, read, word_of(index, 0, NULL), fact.members);
	if (event->was_multiplexed && counts_pulses(&event->open))
		add_up_pulses(model, index, event);
}

static struct observation reading_now(const struct model *model, size_t index, enum channel channel)
{
	struct observation observation = observation_now(model, index, channel);

	for (size_t quantity = 0; quantity < QUANTITIES; quantity++) {
		observation.value[quantity] = word_of(index, quantity, quantity_names[quantity]);
		observation.is_whole[quantity] = true;
	}
	return observation;
}

bool was_switched_since_page(struct event *event)
{
	return MAX(event->switched_at, leader_of(event)->switched_at) > event->page_refreshed.step;
}

/* A redirected event writes to the other event's page. */
static bool page_is_sound(const struct model *model, const struct event *event)
{
	return event->ring && !is_blind(model, BLIND_SHARED_PAGE,
					event->ring->is_shared || event->ring->is_opaque);
}

/* A snapshot from the last refresh on, which leaves out live children. */
static void observe_page(struct model *model, size_t index, struct event *event)
{
	struct observation observation = reading_now(model, index, CHANNEL_USER_PAGE);

	if (!page_is_sound(model, event))
		return;
	observation.start = event->page_refreshed;
	for (int quantity = 0; quantity < QUANTITIES; quantity++)
		observation.is_whole[quantity] = event->children_ever == 1;
	observation.is_whole[COUNT] &= !event->page_count_is_stale;

	/* What the page has then is an offset to the counter. */
	if (is_blind(model, BLIND_PAGE_OFFSET,
		     event_is_foreign(event) || asks_for_user_reads(event) ||
			     (event->encoding && !is_arm64(model->features))))
		observation.value[COUNT] = (struct value){ 0 };
	add_observation(model, event, observation);
}

/* What is enabled and not scheduled, as its group waits, keeps its page. */
static bool page_may_miss_switch(struct event *event)
{
	return leader_of(event)->was_multiplexed &&
	       (event->leader || was_switched_since_page(event));
}

/* The header's recipe adds the page's age to the times, as if the event had stayed as it was. */
static void observe_counter(struct model *model, size_t index, struct event *event, int actor)
{
	struct observation observation = reading_now(model, index, CHANNEL_COUNTER);

	if (!asks_for_user_reads(event) || !page_is_sound(model, event))
		return;

	/* So does one that lags: its times are those of another stretch of its life. */
	if (event->may_lag && was_switched_since_page(event) && model->trace) {
		observation.skew = most_time(model, event, index);
		observation.error[ENABLED] = observation.error[RUNNING] =
			(struct slack){ observation.skew, observation.skew };
	}

	/* A throttled event runs with no counter. */
	observation.is_whole[RUNNING] = !is_sampling(event) && !event->was_ever_stopped;
	if (is_blind(model, BLIND_COUNTER_TIMES,
		     !offers(model->features, FEATURE_USER_TIME) ||
			     child_is_enabled(event, actor) != YES || page_may_miss_switch(event)))
		observation.value[ENABLED] = observation.value[RUNNING] = (struct value){ 0 };
	add_observation(model, event, observation);
}

static void observe_poll(struct model *model, size_t index, struct event *event)
{
	struct ring *ring = event->ring;
	struct poll_fact fact = { .hangs_up = !ring || !event->covers };

	if (event->is_revoked)
		tell_fact(model, FACT_POLL, index, event,
			  .poll = &(struct poll_fact){ .is_in_error = YES });
	if (is_blind(model, BLIND_UNKNOWN_RING, event->is_opaque || (ring && ring->is_opaque)))
		return;
	/* A reader may ask for nothing that a ring gives. */
	if (ring && !fact.hangs_up)
		note_waiter(ring, BY_POLL,
			    model->program->items[index].arg[ARG_VALUE] & POLLIN
				    ? word_of(index, 0, "events")
				    : (struct value){ 0 });
	if (event->covers && event->attr.pinned)
		fact.is_in_error = both(event->is_in_error, model->ways.reports_errors);
	if (!fact.hangs_up) {
		fact.is_ready = ring->is_ready;
		ring->is_ready = both(ring->is_ready, fact.is_in_error);
		is_blind(model, BLIND_UNKNOWN_WAKEUP, fact.is_ready == MAYBE);
	}
	struct premises no_error = given(word_of(index, 0, "events"), IS_UNEQUAL, POLLERR);
	tell_fact(model, FACT_POLL, index, event,
		  .premises = fact.is_in_error == MAYBE ? &no_error : NULL, .poll = &fact);
}

/* The signal may have been taken before the read that showed the error. */
static void observe_error_signal(struct model *model, size_t index, struct event *event)
{
	struct error_signal *signal = &event->error_signal;

	sum_add(&signal->taken, 1, word_of(index, SIGNALS_COUNT, "count"));
	if (!signal->is_owed)
		return;
	tell_fact(model, FACT_ERROR_SIGNAL, index, event);
	*signal = (struct error_signal){ 0 };
}

static void observe_signals(struct model *model, size_t index, int actor)
{
	struct mailbox *mailbox = &model->actors[actor].mailbox;
	bool may_be_late = is_blind(model, BLIND_LATE_SIGNALS,
				    model->ways.signals_late && mailbox->overflows.most);

	if (may_be_late)
		mailbox->overflows.least = 0;
	for_each(event, &model->lingering) {
		if (!(*event)->attr.sigtrap)
			continue;
		mailbox->traps.most = UNBOUNDED;
		mailbox->traps_are_mixed = true;
	}
	tell_fact(model, FACT_SIGNALS, index, mailbox->sender ?: mailbox->trapper,
		  .signals = mailbox);
	*mailbox = (struct mailbox){ .overflows.most = may_be_late ? mailbox->overflows.most : 0,
				     .is_mixed = may_be_late,
				     .has_other_causes = may_be_late };
	for_each_event(event, model) {
		if (event->signalled != actor || event->is_opaque)
			continue;
		if (event->error_signal.is_armed)
			observe_error_signal(model, index, event);
		if (event->ring && !event->ring->is_shared && !model->ways.signals_late &&
		    event->ring->waiters[BY_SIGNAL].bytes > event->ring->watermark &&
		    ask_bugs(model, SIGNALS_WAKEUP, event, actor, YES) == YES)
			note_waiter(event->ring, BY_SIGNAL, word_of(index, SIGNALS_COUNT, "count"));
		else if (event->ring)
			event->ring->waiters[BY_SIGNAL].bytes = 0;
	}
	for_each(event, &model->lingering)
		signal_perhaps(model, *event);
}

static void observe_resources(struct model *model, size_t index, int actor)
{
	struct resources_fact fact = {
		.maps_nothing = true,
		.pinned_kb = pinned_kilobytes(model, model->task_set.process[actor]),
	};
	bool is_bare = !model->lingering.count && !model->second_cpu_is_offline;

	for_each_event(event, model) {
		is_bare &= event->source != SOURCE_BREAKPOINT && !event_is_foreign(event);
		fact.maps_nothing &= !event->mappings[model->task_set.process[actor]];
	}
	if (!is_blind(model, BLIND_BUSY_SLOTS, !is_bare)) {
		fact.free_slots_before = model->free_slots;
		model->free_slots = word_of(index, 0, "free_slots");
	}
	tell_fact(model, FACT_RESOURCES, index, NULL, .resources = &fact);
}

void observe(struct model *model, size_t index)
{
	const struct op *op = &model->program->items[index];
	int64_t result = model_result(model, index);
	struct event *event = model_subject(model, op);

	if (op->kind == OP_SIGNALS)
		observe_signals(model, index, op->actor);
	else if (op->kind == OP_RESOURCES)
		observe_resources(model, index, op->actor);
	if (!event || event->is_raw || (result < 0 && op->kind != OP_READ))
		return;
	switch (op->kind) {
	case OP_READ:
		observe_read(model, index, event, result);
		break;
	case OP_BPF_READ:
		add_observation(model, event, reading_now(model, index, CHANNEL_BPF));
		break;
	case OP_PEEK:
		observe_page(model, index, event);
		break;
	case OP_USER_READ:
		observe_counter(model, index, event, op->actor);
		break;
	case OP_ID:
		observe_id(model, event, word_of(index, 0, "id"), CHANNEL_READ, NULL);
		break;
	case OP_DRAIN:
		drain_ring(model, index, event);
		break;
	case OP_POLL:
		observe_poll(model, index, event);
		break;
	case OP_AWAIT:
		if (event->ring) {
			event->ring->is_ready = MAYBE;
			note_waiter(event->ring, BY_POLL, (struct value){ 0 });
		}
		break;
	case OP_DRAIN_AUX:
		if (event->ring && !is_blind(model, BLIND_UNKNOWN_RING, event->ring->is_opaque)) {
			tell_fact(model, FACT_AUX, index, event);
			event->ring->aux.tail = event->ring->aux.head;
		}
		break;
	case OP_FDINFO:
		tell_fact(model, FACT_FDINFO, index, event);
		break;
	case OP_REMAP:
		tell_fact(model, FACT_REMAP, index, event);
		break;
	default:
		break;
	}
}
