/* Periods: which hits overflow, and what follows from an overflow. */
#include "model/hook.h"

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

void start_period(struct event *event, struct child_event *child)
{
	uint64_t period = samples_every_hit(event) ? 1 : MIN(event->period, UNBOUNDED);

	if (event->shortest_period == UINT64_MAX && is_sampling(event))
		note_timer_period(event, event->period, event->attr.freq);
	child->period = event->attr.freq || event->period_is_unknown ? 0 : period;
	child->phase = (struct phase){ .left = exactly(period) };
	child->rival = (struct phase){ 0 };
	child->spare_overflows = 0;
}

void change_period(struct model *model, struct event *event, uint64_t value)
{
	if (!is_sampling(event) || !value)
		return;
	note_timer_period(event, value, event->attr.freq);
	event->attr_is_stale = true;
	event->least_period = model->is_racing ? MIN(event->least_period, value) : value;
	event->sample_weight = event->ring && event->ring->due[PERF_RECORD_SAMPLE].most
				       ? MIN(event->sample_weight, value)
				       : event->least_period;
	event->period = value;
	for_each_bit(actor, event->covers)
		start_period(event, &event->children[actor]);
}

static bool is_irregular(const struct child_event *child)
{
	return child->phase.gap_count || child->rival.left.most;
}

static uint64_t longest_wait(const struct phase *phase)
{
	return MAX(phase->left.most, phase->gap_count ? phase->gaps[0] : 0);
}

void blur_phase(struct child_event *child, uint64_t longest)
{
	longest = MAX(longest, MAX(longest_wait(&child->phase), longest_wait(&child->rival)));
	child->phase = (struct phase){ .left = { 1, MAX(longest, child->period) } };
	child->rival = (struct phase){ 0 };
	child->spare_overflows = 2;
}

/* When contexts are swapped, what is left of a period goes along. */
void blur_periods(struct event *event)
{
	uint64_t period = UNBOUNDED, most = 1, spare = 0;

	if (!event->is_context_swapped || !is_sampling(event) || count_bits(event->covers) < 2)
		return;
	for_each_bit(actor, event->covers) {
		struct child_event *child = &event->children[actor];

		if (is_irregular(child))
			blur_phase(child, 0);
		period = period != UNBOUNDED && period != child->period ? 0 : child->period;
		most = MAX(most, MAX(child->phase.left.most, child->period));
		spare = MAX(spare, child->spare_overflows);
	}
	for_each_bit(actor, event->covers) {
		event->children[actor].period = period;
		event->children[actor].phase.left = (struct range){ 1, most };
		event->children[actor].spare_overflows = spare;
	}
}

static uint64_t hits_until(const struct phase *phase, uint64_t period, uint64_t nth)
{
	size_t gaps = MIN(phase->gap_count, nth - 1);
	__uint128_t hits = phase->left.least + (__uint128_t)(nth - 1 - gaps) * period;

	while (gaps)
		hits += phase->gaps[--gaps];
	return (uint64_t)MIN(hits, UNBOUNDED);
}

/* How many hits from now the n-th overflow is; 0 if that is unknown. */
uint64_t hits_until_overflow(struct model *model, struct event *event, int actor, uint64_t nth)
{
	struct child_event *child = event_child(event, actor);

	tell_bugs(model, ON_HIT, .event = event, .actor = actor);
	if (!child->period || !is_exact(child->phase.left) || child->spare_overflows ||
	    child->drops_samples != NO)
		return 0;

	uint64_t hits = hits_until(&child->phase, child->period, nth);
	return !child->rival.left.most || hits_until(&child->rival, child->period, nth) == hits
		       ? hits
		       : 0;
}

/* Advances an exact phase by so many hits, and returns the overflows among them. */
static uint64_t advance(struct phase *phase, uint64_t hits, uint64_t period)
{
	uint64_t overflows = 0, left = phase->left.least;

	for (; phase->gap_count && hits >= left; phase->gap_count--, overflows++) {
		hits -= left;
		left = phase->gaps[0];
		phase->gaps[0] = phase->gaps[1];
	}
	phase->left = exactly(hits < left ? left - hits : period - (hits - left) % period);
	return hits < left ? overflows : overflows + 1 + (hits - left) / period;
}

/* A swap amid a workload spreads its hits over the child events, each with its own phase. */
static struct range spread_over(int children, struct range overflows, struct range hits)
{
	uint64_t others = (uint64_t)children - 1;

	return (struct range){ overflows.least - MIN(overflows.least, others),
			       MIN(overflows.most + others, MAX(hits.most, overflows.most)) };
}

static struct range count_overflows(struct child_event *child, struct range hits,
				    struct burst *burst)
{
	/* perf_swevent_set_period() finds at most one period to make up for, beside this one. */
	if (!child->period)
		return (struct range){ 0, MIN(2 * hits.most, UNBOUNDED) };
	if (!is_exact(hits) && is_irregular(child))
		blur_phase(child, 0);
	if (!is_exact(hits) || !is_exact(child->phase.left) || child->spare_overflows) {
		struct phase soonest = { .left = exactly(child->phase.left.least) };
		struct phase latest = { .left = exactly(child->phase.left.most) };

		child->phase.left = (struct range){ 1, MAX(latest.left.most, child->period) };
		return (struct range){ advance(&latest, hits.least, child->period),
				       hits.most == UNBOUNDED
					       ? UNBOUNDED
					       : advance(&soonest, hits.most, child->period) +
							 child->spare_overflows };
	}
	burst->first = child->phase.gap_count ? 0 : child->phase.left.least;
	burst->stride = child->period;

	struct range overflows = exactly(advance(&child->phase, hits.least, child->period));
	if (child->rival.left.most)
		return range_hull(overflows,
				  exactly(advance(&child->rival, hits.least, child->period)));
	burst->count = overflows.least;
	return overflows;
}

/* Where it is unknown which hits overflow, it may still be known whose they are. */
static void note_cause(const struct model *model, struct ring *ring, const struct burst *burst,
		       struct range hits)
{
	const struct op *ops = model->program->items, *work = &ops[burst->at.op];
	struct burst *cause = &ring->sole_cause;
	bool is_same = cause->event == burst->event && cause->actor == burst->actor &&
		       cause->cpu == burst->cpu && cause->cgroup == burst->cgroup &&
		       ops[cause->at.op].kind == work->kind &&
		       ops[cause->at.op].arg[WORK_OBJECT] == work->arg[WORK_OBJECT] &&
		       work->kind != OP_ACCESS;

	*cause = *burst;
	cause->stride = 0;
	if ((ring->due[PERF_RECORD_SAMPLE].most && !is_same) || hits.most == UNBOUNDED ||
	    !event_is_for(burst->event, work) || model->is_racing)
		cause->event = NULL;
}

struct burst sample_burst(const struct model *model, struct event *event, int actor)
{
	return (struct burst){ .event = event,
			       .type = PERF_RECORD_SAMPLE,
			       .actor = actor,
			       .cpu = model->actors[actor].cpu,
			       .cgroup = model->actors[actor].cgroup,
			       .at = model->now };
}

/* The caller sees to it that an event limit that is known runs out no sooner than the last hit. */
void event_hit(struct model *model, struct event *event, int actor, struct range hits,
	       uint64_t done_before)
{
	struct child_event *child = event_child(event, actor);
	struct increment *last = event->increments.count
					 ? &event->increments.items[event->increments.count - 1]
					 : NULL;

	/* perf_event_alloc() starts a frequency at a period of 1. */
	bool is_first = event->attr.freq && hits.least && !event->ever_counted.most &&
			event_workload(event) != OP_KINDS && !event->encoding &&
			event->children_ever == 1 && !(event->history[ON_IT] & KIND(OP_PERIOD));

	if (!hits.most)
		return;
	if (!last || last->step != model->now.step)
		(last = vector_add(&event->increments))->step = model->now.step;
	range_add(&last->amount, hits);
	range_add(&child->count, hits);
	range_add(&event->ever_counted, hits);
	if (!is_sampling(event))
		return;

	struct burst burst = sample_burst(model, event, actor);

	burst.done_before = done_before;
	tell_bugs(model, ON_HIT, .event = event, .actor = actor);
	is_blind(model, BLIND_UNKNOWN_PERIOD, !child->period && hits.most < UNBOUNDED);

	struct range overflows = count_overflows(child, hits, &burst);
	overflows.least = MAX(overflows.least, is_first);
	if (event->is_context_swapped && child->period > 1 && event->covers)
		overflows = spread_over(count_bits(event->covers), overflows, hits);

	/* Of two overflows on one hit, the first may spend the event limit. */
	if (event->event_limit && !event->event_limit_is_unknown &&
	    overflows.least > event->event_limit) {
		overflows = exactly(event->event_limit);
		burst.count = MIN(burst.count, event->event_limit);
	}
	if (child->period && child->rival.left.most && !event->is_context_swapped &&
	    child->drops_samples == NO && event->ring && !event->ring->is_paused &&
	    is_exact(event->ring->due[PERF_RECORD_SAMPLE]))
		event->ring->fork = overflows.most - overflows.least;

	if (event->ring && overflows.most)
		note_cause(model, event->ring, &burst, hits);

	bool is_traceable = burst.count && child->drops_samples == NO && !model->is_racing;
	ring_write(model, event, PERF_RECORD_SAMPLE,
		   range_if(YES - child->drops_samples, overflows), is_traceable ? &burst : NULL);
	sample_callchains(model, &burst, overflows,
			  hits.most == UNBOUNDED ||
				  !event_is_for(event, &model->program->items[model->now.op]));
	signal_overflows(model, event, actor,
			 range_if(either(YES - child->drops_samples,
					 model->ways.signals_filtered_overflows ? MAYBE : NO),
				  overflows));
	if (!event->event_limit || event->event_limit_is_unknown)
		return;
	if (!is_exact(overflows)) {
		lose_event_limit(model, event);
		return;
	}
	event->event_limit -= MIN(overflows.least, event->event_limit);
	event->is_spent = !event->event_limit;
}
