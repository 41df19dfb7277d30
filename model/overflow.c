/* Periods: which hits overflow, and what follows from an overflow. */
#include "base/clock.h"
#include "model/internal.h"

#define TIMER_FLOOR (10 * MICROSECOND)

/* perf_swevent_event(): where the sample carries its own weight, every occurrence is one. */
static bool samples_every_hit(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_PERIOD && !event->attr.freq &&
	       !source_is_clock(event->source) && !event->encoding;
}

static void note_timer_period(struct event *event, uint64_t value, bool is_frequency)
{
	uint64_t period = is_frequency ? SECOND / value : value;

	event->shortest_period = MIN(event->shortest_period, MAX(period, TIMER_FLOOR));
}

void start_period(struct event *event, struct copy *copy)
{
	uint64_t period = samples_every_hit(event) ? 1 : MIN(event->period, UNBOUNDED);

	if (event->shortest_period == UINT64_MAX && is_sampling(event))
		note_timer_period(event, event->period, event->attr.freq);
	copy->period = event->attr.freq || event->period_is_unknown ? 0 : period;
	copy->left = exactly(period);
	copy->next_gap = 0;
}

/* Any rescheduling puts the period right, and no program controls that. */
static bool is_still_stale(struct model *model, const struct event *event, const struct copy *copy)
{
	return copy->stale_period &&
	       model_imitates_on(model, (struct occasion){ QUIRK_PERIOD_FIRES_EARLY,
							   copy->stale_since, event->opened_at });
}

static void change_copy_period(struct model *model, struct event *event, int actor)
{
	struct copy *copy = &event->copies[actor];
	uint64_t before = copy->period ?: UNBOUNDED;

	start_period(event, copy);
	if (event_workload(event) == OP_KINDS || samples_every_hit(event) ||
	    copy_is_enabled(event, actor) == NO)
		copy->stale_period = 0;
	else if (!is_still_stale(model, event, copy))
		copy->stale_period = before;
	copy->stale_since = model->now.op;
}

void change_period(struct model *model, struct event *event, uint64_t value)
{
	bool is_frequency = event->attr.freq;

	if (!is_sampling(event) || !value)
		return;
	if (event->attr.remove_on_exec && event->original_is_gone != NO)
		event_suspect(model, event, QUIRK_PERIOD_AFTER_REMOVAL_WARNS);
	if (is_frequency && source_is_clock(event->source))
		is_frequency = !model_imitates(model, QUIRK_FREQUENCY_AS_PERIOD, event);
	note_timer_period(event, value, is_frequency);
	event->attr_is_stale = true;
	event->least_period = model->is_racing ? MIN(event->least_period, value) : value;
	event->sample_weight = event->ring && event->ring->due[PERF_RECORD_SAMPLE].most
				       ? MIN(event->sample_weight, value)
				       : event->least_period;

	bool skips = event_has_children(event) && event_workload(event) != OP_KINDS &&
		     model_imitates(model, QUIRK_PERIOD_SKIPS_CHILDREN, event);

	/* Later children take their period from the original, which is out of reach once it is
	 * gone. */
	if (!skips || event->original_is_gone == NO)
		event->period = value;
	event->period_is_unknown |= skips && event->original_is_gone == MAYBE;
	for_each_bit(actor, event->covers) {
		if (skips && event->is_shuffled)
			event->copies[actor].period = 0;
		else if (!skips || actor == event->task)
			change_copy_period(model, event, actor);
	}
}

/* When contexts are swapped, what is left of a period goes along. */
void blur_periods(struct model *model, struct event *event)
{
	uint64_t period = UNBOUNDED, most = 1;

	if (!event->is_shuffled || !is_sampling(event) || count_bits(event->covers) < 2)
		return;
	for_each_bit(actor, event->covers) {
		struct copy *copy = &event->copies[actor];

		if (copy->next_gap || (period != UNBOUNDED && period != copy->period) ||
		    is_still_stale(model, event, copy))
			period = 0;
		else
			period = copy->period;
		most = MAX(most, MAX(copy->left.most, copy->period));
		copy->stale_period = copy->next_gap = 0;
	}
	for_each_bit(actor, event->covers) {
		event->copies[actor].period = period;
		event->copies[actor].left = (struct range){ 1, most };
	}
}

/* The first hit after a PERIOD that met the event running. */
static void meet_stale_period(struct model *model, struct event *event, struct copy *copy)
{
	uint64_t stale = copy->stale_period;

	if (!stale || copy->period == 1)
		return;

	bool fires = is_still_stale(model, event, copy);
	copy->stale_period = 0;
	if (!fires)
		return;
	copy->left = exactly(1);
	copy->next_gap = stale - 1;
	if (stale == 1 || stale == UNBOUNDED)
		copy->period = 0;
}

static bool phase_is_known(const struct copy *copy)
{
	return copy->period && is_exact(copy->left) && copy->drops_samples == NO;
}

/* How many hits from now the n-th overflow is; 0 if that is unknown. */
uint64_t hits_until_overflow(struct model *model, struct event *event, int actor, uint64_t nth)
{
	struct copy *copy = event_copy(event, actor);

	meet_stale_period(model, event, copy);
	if (!phase_is_known(copy))
		return 0;

	__uint128_t hits = copy->left.least;
	if (nth > 1)
		hits += (copy->next_gap ?: copy->period) + (__uint128_t)(nth - 2) * copy->period;
	return (uint64_t)MIN(hits, UNBOUNDED);
}

/* Advances `left` by so many hits, and returns the overflows among them. */
static uint64_t advance(uint64_t *left, uint64_t hits, uint64_t next_gap, uint64_t period)
{
	uint64_t overflows = 0;

	if (next_gap && hits >= *left) {
		hits -= *left;
		*left = next_gap;
		overflows++;
	}
	if (hits < *left) {
		*left -= hits;
		return overflows;
	}
	hits -= *left;
	*left = period - hits % period;
	return overflows + 1 + hits / period;
}

/* A swap in the middle of a workload spreads its hits over the copies, each with its own phase. */
static struct range spread_over(int copies, struct range overflows, struct range hits)
{
	uint64_t others = (uint64_t)copies - 1;

	return (struct range){ overflows.least - MIN(overflows.least, others),
			       MIN(overflows.most + others, MAX(hits.most, overflows.most)) };
}

static struct range count_overflows(struct copy *copy, struct range hits, struct burst *burst)
{
	uint64_t soonest = copy->left.least, latest = copy->left.most;

	if (copy->next_gap && !is_exact(hits))
		copy->period = 0;
	if (!copy->period)
		return ANY_NUMBER;
	if (!is_exact(hits) || !is_exact(copy->left)) {
		copy->left = (struct range){ 1, MAX(latest, copy->period) };
		return (struct range){ advance(&latest, hits.least, 0, copy->period),
				       hits.most == UNBOUNDED
					       ? UNBOUNDED
					       : advance(&soonest, hits.most, 0, copy->period) };
	}
	burst->first = copy->next_gap ? 0 : soonest;
	burst->step = copy->period;
	burst->count = advance(&soonest, hits.least, copy->next_gap, copy->period);
	copy->left = exactly(soonest);
	if (burst->count)
		copy->next_gap = 0;
	return exactly(burst->count);
}

/* Only once every event has taken the hit, since it changes what the others make of that. */
void stop_if_spent(struct model *model, struct event *event)
{
	if (!event->is_spent)
		return;
	event->is_spent = false;
	switch_copy(model, event, MAX(event->task, 0), NO);
	if (event->signalled == NONE)
		return;

	struct mailbox *mailbox = &model->actors[event->signalled].mailbox;
	mailbox->has_hangup = mailbox->ends_with_hangup = true;
}

/* Whether a sample that was sized for the other's registers is too short for the event's own. */
static bool has_more_registers(const struct perf_event_attr *attr,
			       const struct perf_event_attr *other)
{
	uint64_t both_have = attr->sample_type & other->sample_type;

	return (both_have & PERF_SAMPLE_REGS_USER &&
		count_bits(attr->sample_regs_user) > count_bits(other->sample_regs_user)) ||
	       (both_have & PERF_SAMPLE_REGS_INTR &&
		count_bits(attr->sample_regs_intr) > count_bits(other->sample_regs_intr));
}

static void suspect_shared_data(struct model *model, struct event *event)
{
	size_t largest = 0;
	bool overruns = false;

	if (!source_is_software(event->source) || source_is_clock(event->source) || !event->ring)
		return;
	for_each_event(other, model) {
		if (other->source != event->source || !is_sampling(other))
			continue;
		largest += largest_record_size(&other->attr);
		overruns |= has_more_registers(&event->attr, &other->attr);
		for_each_bit(actor, other->covers)
			if (other != event && copy_is_enabled(other, actor) != NO)
				event_suspect(model, event, QUIRK_SAMPLE_DATA_SHARED);
	}
	if (!is_afflicted(event, QUIRK_SAMPLE_DATA_SHARED))
		return;
	event->ring->largest_record = MAX(event->ring->largest_record, 2 * largest);
	event->ring->is_opaque |= overruns && event->ring->is_backward;
}

/* The caller sees to it that an allowance that is known runs out no sooner than the last hit. */
void event_hit(struct model *model, struct event *event, int actor, struct range hits,
	       uint64_t done_before)
{
	struct copy *copy = event_copy(event, actor);
	struct increment *last = event->increments.count
					 ? &event->increments.items[event->increments.count - 1]
					 : NULL;

	if (!hits.most)
		return;
	if (!last || last->tick != model->now.tick)
		(last = vector_add(&event->increments))->tick = model->now.tick;
	range_add(&last->amount, hits);
	range_add(&copy->count, hits);
	if (!is_sampling(event))
		return;

	struct burst burst = { .event = event,
			       .type = PERF_RECORD_SAMPLE,
			       .actor = actor,
			       .cpu = model->actors[actor].cpu,
			       .at = model->now,
			       .done_before = done_before };
	meet_stale_period(model, event, copy);
	suspect_shared_data(model, event);

	struct range overflows = count_overflows(copy, hits, &burst);
	if (event->is_shuffled && copy->period > 1 && event->covers)
		overflows = spread_over(count_bits(event->covers), overflows, hits);

	bool is_traceable = burst.count && copy->drops_samples == NO && !model->is_racing;
	ring_write(model, event, PERF_RECORD_SAMPLE, range_if(YES - copy->drops_samples, overflows),
		   is_traceable ? &burst : NULL);

	/* Kernels differ on whether an overflow that a BPF program drops is signalled. */
	signal_overflows(model, event, actor,
			 range_if(copy->drops_samples == NO ? YES : MAYBE, overflows));
	if (!event->allowance || event->allowance_is_unknown)
		return;
	event->allowance -= MIN(overflows.least, event->allowance);
	event->is_spent = !event->allowance;
}
