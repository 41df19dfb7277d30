/* Takes in observations, pairs each with its neighbours, and bounds what happened in between. */
#include "model/hook.h"

enum {
	SEARCH_DEPTH = 48
};

static bool has(const struct observation *observation, enum quantity quantity)
{
	return observation->channel <= CHANNEL_RESET ? observation->is_whole[quantity]
						     : value_exists(observation->value[quantity]);
}

/* `later` was recorded after `earlier`, and is it also of a later instant? */
static bool follows(const struct observation *later, const struct observation *earlier)
{
	bool is_passive = later->channel >= CHANNEL_USER_PAGE;

	if (earlier->end.step < later->start.step)
		return true;
	if (earlier->channel == CHANNEL_OPEN)
		return true;
	if (later->channel == CHANNEL_SAMPLE || earlier->channel == CHANNEL_SAMPLE)
		return later->channel == earlier->channel && later->op == earlier->op;
	if (is_passive && earlier->channel != later->channel)
		return false;
	return earlier->end.step < later->end.step || earlier->actor == later->actor;
}

static bool is_reset_between(const struct event *event, const struct observation *first,
			     const struct observation *last)
{
	for (size_t i = event->resets.count; i--;) {
		const struct observation *reset = &event->resets.items[i];

		if (reset->start.step < MIN(first->start.step, last->start.step))
			break;
		if (reset != first && reset->start.step <= last->end.step)
			return true;
	}
	return false;
}

static struct range hits_between(const struct event *event, const struct observation *first,
				 const struct observation *last)
{
	struct range hits = exactly(0);

	for (size_t i = event->increments.count; i--;) {
		uint32_t step = event->increments.items[i].step;
		struct range amount = event->increments.items[i].amount;
		bool ends_here = last->hits_so_far && step == last->start.step;
		bool starts_here = first->hits_so_far && step == first->start.step;

		if (step < first->start.step)
			break;
		if (step > last->end.step)
			continue;
		if (ends_here)
			amount = exactly(last->hits_so_far);
		if (starts_here) {
			amount.least -= MIN(amount.least, first->hits_so_far);
			amount.most -= amount.most == UNBOUNDED ? 0 : first->hits_so_far;
		}
		if ((step <= first->end.step && !starts_here) ||
		    (step >= last->start.step && !ends_here))
			amount.least = 0;
		range_add(&hits, amount);
	}
	return hits;
}

static void add_premises(struct premises *premises, const struct observation *observation)
{
	for (size_t i = 0; i < observation->premise_count; i++)
		premises_add(premises, observation->premises[i].value,
			     observation->premises[i].relation, observation->premises[i].bound);
}

static void tell_interval(struct model *model, const struct event *event, enum quantity quantity,
			  const struct observation *first, const struct observation *last,
			  size_t shown_by)
{
	struct interval interval = { .first = first, .last = last, .quantity = quantity };
	struct premises premises;
	struct sum unused;

	if (is_blind(model, BLIND_ACROSS_RESET,
		     quantity == COUNT && is_reset_between(event, first, last)))
		return;
	premises.count = 0;
	add_premises(&premises, first);
	add_premises(&premises, last);
	interval.growth = difference(last->value[quantity], first->value[quantity]);
	interval.has_floor = last->is_whole[quantity];
	interval.has_ceiling = first->is_whole[quantity];
	interval.hits = hits_between(event, first, last);
	interval.may_have_run =
		timeline_longest(event, quantity == ENABLED ? MAY_BE_ENABLED : MAY_BE_RUNNING,
				 first->start, last->end, &interval.longest);
	interval.may_have_waited =
		timeline_longest(event, MAY_BE_WAITING, first->start, last->end, &unused);
	timeline_shortest(event, quantity != ENABLED, last->shows_soundness, first->end,
			  last->start, &interval.shortest);
	for_each_since(chance, &event->chances, first->end)
		if (chance->at.step < last->start.step)
			interval.had_its_turn =
				(struct premise){ word_of(chance->at.op, 0, "ticks"), IS_AT_LEAST,
						  chance->ticks_needed };
	tell_fact(model, FACT_INTERVAL, shown_by, event, .premises = &premises,
		  .slack = { last->error[quantity].above + first->error[quantity].below,
			     last->error[quantity].below + first->error[quantity].above },
		  .interval = &interval);
}

/* To measure from: the latest whole, sharp observation that ends before this one starts. */
static const struct observation *find_anchor(const struct event *event, enum quantity quantity,
					     const struct observation *last)
{
	const struct observation *items = event->observations.items, *anchor = &items[0];
	size_t count = event->observations.count;

	for (size_t i = count - MIN(count, SEARCH_DEPTH); i < count; i++)
		if (has(&items[i], quantity) && items[i].is_whole[quantity] &&
		    items[i].error[quantity].above == -items[i].error[quantity].below &&
		    items[i].end.step < last->start.step &&
		    items[i].start.step >= anchor->start.step)
			anchor = &items[i];
	for (size_t i = event->resets.count; quantity == COUNT && i--;) {
		const struct observation *reset = &event->resets.items[i];

		if (reset->end.step < last->start.step)
			return reset->start.step >= anchor->start.step ? reset : anchor;
	}
	return anchor;
}

static void compare(struct model *model, const struct event *event, enum quantity quantity,
		    const struct observation *newest)
{
	const struct observation *items = event->observations.items, *before = NULL, *after = NULL;
	const struct observation *anchor = find_anchor(event, quantity, newest);
	size_t count = event->observations.count;

	for (size_t i = count - MIN(count, SEARCH_DEPTH); i < count; i++) {
		if (!has(&items[i], quantity))
			continue;
		if (follows(newest, &items[i]))
			before = &items[i];
		else if (!after && newest->end.step < items[i].start.step)
			after = &items[i];
	}
	tell_interval(model, event, quantity, anchor, newest, newest->op);
	if (before && before != anchor && before->channel != CHANNEL_OPEN)
		tell_interval(model, event, quantity, before, newest, newest->op);
	if (after)
		tell_interval(model, event, quantity, newest, after, newest->op);
}

static bool is_comparable(const struct event *event, const struct observation *observation)
{
	return event->shares_pmu && !event->is_opaque && event->cgroup == NONE &&
	       observation->channel <= CHANNEL_BPF && value_exists(observation->value[RUNNING]) &&
	       observation->is_whole[RUNNING];
}

static void tell_neighbours(struct model *model, const struct event *event,
			    const struct observation *own)
{
	for_each_event(other, model) {
		struct neighbours pair = {
			own, &other->observations.items[other->observations.count - 1], other
		};
		struct premises premises = { 0 };

		if (other == event || !is_comparable(event, own) ||
		    !is_comparable(other, pair.others) || pair.others->end.step >= own->start.step)
			continue;
		add_premises(&premises, own);
		add_premises(&premises, pair.others);
		tell_fact(model, FACT_NEIGHBOURS, own->op, event, .premises = &premises,
			  .neighbours = &pair);
	}
}

void add_observation(struct model *model, struct event *event, struct observation observation)
{
	struct premises premises;

	if (!model->listener)
		return;
	premises.count = 0;
	add_premises(&premises, &observation);
	is_blind(model, BLIND_PARTIAL_VALUE, !observation.is_whole[ENABLED]);
	tell_fact(model, FACT_OBSERVATION, observation.op, event, .premises = &premises,
		  .observation = &observation);
	for (enum quantity quantity = 0; quantity < QUANTITIES && !event->is_opaque; quantity++)
		if (has(&observation, quantity))
			compare(model, event, quantity, &observation);
	if (event->shares_pmu)
		tell_neighbours(model, event, &observation);
	*vector_add(&event->observations) = observation;
}

void observe_id(struct model *model, struct event *event, struct value id, enum channel channel,
		const struct premises *premises)
{
	struct identity identity = { .id = id, .channel = channel };

	for_each_event(other, model)
		if (other != event && value_exists(other->id))
			identity.other = other;
	tell_fact(model, FACT_IDENTITY, id.op, event, .premises = premises, .identity = &identity);
	if (!value_exists(event->id) && channel != CHANNEL_SAMPLE)
		event->id = id;
}

static void observe_member(struct model *model, struct event *member,
			   const struct observation *observation, struct value first_word,
			   const struct read_layout *layout)
{
	struct value id = word_after(first_word, layout->id, "id");
	struct lost_fact lost = { word_after(first_word, layout->lost, "lost"), member->lost,
				  observation->channel == CHANNEL_GROUP_READ };
	struct premises premises = { 0 };

	add_premises(&premises, observation);
	if (value_exists(id))
		observe_id(model, member, id, observation->channel, &premises);
	add_observation(model, member, *observation);
	if (value_exists(lost.lost) && observation->channel != CHANNEL_SAMPLE &&
	    !is_blind(model, BLIND_RACED_LOST, member->is_opaque || model->is_racing))
		tell_fact(model, FACT_LOST, first_word.op, member, .lost = &lost);
}

/* Values laid out as read_format says. A group read has the leader's times, a sample its own. */
void observe_values(struct model *model, struct event *event, struct observation observation,
		    struct value first_word, int member_count)
{
	struct read_layout layout = read_layout(event->attr.read_format, member_count);
	struct event *members[MAX_MEMBERS] = { event }, *timed = event;
	bool is_sample = observation.channel == CHANNEL_SAMPLE;
	uint64_t hits_so_far = observation.hits_so_far;

	if (layout.members != NONE) {
		group_members(model, event, members);
		timed = is_sample ? event : leader_of(event);
	}
	for (int i = 0; i < (layout.members == NONE ? 1 : member_count); i++) {
		struct value start = word_after(first_word, i * layout.stride, NULL);
		bool has_times = members[i] == timed;

		observation.value[COUNT] = word_after(start, layout.count, "count");
		observation.value[ENABLED] =
			word_after(first_word, has_times ? layout.enabled : NONE, "enabled");
		observation.value[RUNNING] =
			word_after(first_word, has_times ? layout.running : NONE, "running");
		/* A read tells the error state of the original alone, and only while that lives. */
		observation.shows_soundness = !is_sample && members[i] == event &&
					      event->original_is_gone == NO &&
					      event->children_ever == 1;
		observation.hits_so_far = members[i] == event ? hits_so_far : 0;

		/* An inherited event's sample carries one thread's values. */
		for (int quantity = 0; quantity < QUANTITIES; quantity++)
			observation.is_whole[quantity] =
				!is_sample || members[i]->children_ever == 1;
		observe_member(model, members[i], &observation, start, &layout);
	}
}
