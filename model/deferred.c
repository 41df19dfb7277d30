/*
 * Deferred callchains. A sample only asks for the user part, and gets a cookie. On its way back to
 * user space the task then writes one record, to every event that is on and has defer_output.
 */
#include "model/hook.h"

bool event_defers(const struct model *model, const struct event *event)
{
	const struct perf_attr *attr = &event->attr;

	return offers(model->features, FEATURE_DEFERRED_CALLCHAINS) && is_sampling(event) &&
	       attr->sample_type & PERF_SAMPLE_CALLCHAIN && attr->defer_callchain &&
	       !attr->exclude_callchain_user;
}

static enum certainty hears(struct model *model, struct event *event, int actor)
{
	enum certainty listens = event->attr.defer_output ? event_listens(model, event, actor) : NO;

	return listens == NO ? NO : ask_bugs(model, IS_TOLD, event, actor, listens);
}

/* The actors whose records surely reach the ring. An overflow may disable an event first. */
static uint64_t heard_by(struct model *model, const struct ring *ring)
{
	uint64_t heard = 0;

	for_each_event(event, model) {
		if (event->ring != ring || !event->attr.defer_output || event->event_limit ||
		    ring->is_paused)
			continue;
		for_each_bit(actor, model->task_set.alive)
			heard |= hears(model, event, actor) == YES ? BIT(actor) : 0;
	}
	return heard;
}

static void excuse(struct ring *ring, uint64_t cookies)
{
	ring->callchains.unanswered = MIN(ring->callchains.unanswered + cookies, UNBOUNDED);
}

static void may_unwind(struct model *model, uint64_t actors)
{
	model->unwinding |= actors;
	for_each_bit(actor, actors)
		model->actors[actor].may_unwind_at = model->now.step;
}

/* Whom an event may sample at any time. A whole CPU has tasks besides the actors. */
static uint64_t sampled_by(const struct model *model, const struct event *event, int actor)
{
	uint64_t actors = 0;

	if (event->is_opaque || (event->task == NONE && event->cgroup == NONE))
		return UINT64_MAX;
	if (event->task != NONE)
		return BIT(actor);
	for_each_bit(each, model->task_set.alive)
		actors |= event_is_placed(model, event, each) != NO ? BIT(each) : 0;
	return actors;
}

/* Two samples of one hit share a record. The request does not depend on room in any ring. */
static void request(struct model *model, struct range overflows, const struct burst *burst)
{
	uint64_t hits = overflows.least - (!burst->first && overflows.least > 1);

	model->requests.least = MAX(model->requests.least, hits);
	model->requests.most = MIN(model->requests.most + overflows.most, UNBOUNDED);
}

void sample_callchains(struct model *model, const struct burst *burst, struct range overflows,
		       bool is_noise)
{
	struct event *event = burst->event;
	struct ring *ring = event->ring;

	if (!overflows.most || !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		return;

	enum certainty defers =
		ask_bugs(model, DEFERS, event, burst->actor, certain(event_defers(model, event)));
	uint64_t actors = is_noise ? sampled_by(model, event, burst->actor) : BIT(burst->actor);

	if (ring && !ring->is_paused) {
		ring->callchains.may_have_cookies |= defers != NO;
		/* A task that is ending gets none, and nor does one that is not the event's. */
		ring->callchains.may_lack_cookies |= defers != YES || is_noise;
		if (defers != NO && actors & ~heard_by(model, ring))
			excuse(ring, overflows.most);
	}
	if (defers == NO)
		return;

	/* A BPF program gets the whole sample before it can drop it. */
	if (event_child(event, burst->actor)->drops_samples != NO)
		defers = MAYBE;
	/* In a race that is judged by its orders, a call may fall between a sample and its record.
	 */
	if (is_noise || (model->program->items[model->now.op].race && !model->is_racing))
		may_unwind(model, actors & (BIT(MAX_ACTORS) - 1));
	if (!is_noise)
		request(model, range_if(defers, overflows), burst);
}

/* `cause` is NULL if they may come at any time. */
static void write_records(struct model *model, struct event *event, struct range records,
			  const struct burst *cause)
{
	struct ring *ring = event->ring;

	if (!ring || !records.most)
		return;
	if (!ring->is_paused) {
		struct callchains *callchains = &ring->callchains;

		callchains->is_disorderly |= !cause || !records.least || model->is_racing;
		if (cause && !ring->due[PERF_RECORD_CALLCHAIN_DEFERRED].most)
			callchains->first = *cause;
		if (cause)
			callchains->last = *cause;
	}
	ring_write(model, event, PERF_RECORD_CALLCHAIN_DEFERRED, records, NULL);
}

void unwind_after_hits(struct model *model, int actor, uint64_t hits)
{
	struct burst cause = { .actor = actor, .cpu = model->actors[actor].cpu, .at = model->now };
	struct range records = model->requests;

	model->requests = exactly(0);
	/* A hit is one entry into the kernel, but for a uprobe's traps and a breakpoint on code. */
	bool is_one_entry = !model->has_had_uprobe;
	for_each_event(event, model)
		is_one_entry &= !watches_code(event);
	if (is_one_entry)
		records.most = MIN(records.most, hits);
	for_each_event(event, model) {
		enum certainty gets =
			both(hears(model, event, actor), event->is_spent ? MAYBE : YES);

		write_records(model, event, range_if(gets, records), &cause);
	}
}

/* A task that an earlier program's event sampled may sleep until now. */
static bool may_hear_noise(const struct model *model, const struct event *event)
{
	if (event->task == NONE && event->cgroup == NONE)
		return child_is_on(event, 0) != NO;
	for_each_bit(actor, model->unwinding & model->task_set.alive)
		if (event_listens(model, event, actor) != NO)
			return true;
	return false;
}

/*
 * A task may be between a sample and its record when the ring starts or ceases to hear it. Two
 * events are switched one after the other, so any number of samples may fall in between.
 */
static void watch_ring(struct model *model, struct ring *ring)
{
	struct callchains *callchains = &ring->callchains;
	uint64_t heard = heard_by(model, ring);
	uint64_t caught = (heard ^ callchains->heard) & model->unwinding & model->task_set.alive;

	if (caught)
		excuse(ring, ring->sampler && ring->sampler == callchains->listener
				     ? (uint64_t)count_bits(caught)
				     : UNBOUNDED);
	callchains->heard = heard;
}

void watch_callchains(struct model *model)
{
	if (!offers(model->features, FEATURE_DEFERRED_CALLCHAINS))
		return;

	bool others_defer = is_host(model->features);
	for_each(event, &model->lingering)
		others_defer |= event_defers(model, *event);
	if (others_defer)
		may_unwind(model, BIT(MAX_ACTORS) - 1);
	for_each_event(event, model)
		if (event->attr.defer_output && may_hear_noise(model, event))
			write_records(model, event, ANY_NUMBER, NULL);
	for_each(ring, &model->rings)
		if ((*ring)->callchains.listeners)
			watch_ring(model, *ring);
}

void note_return_to_user(struct model *model, int actor, uint32_t since)
{
	if (model->actors[actor].may_unwind_at <= since)
		model->unwinding &= ~BIT(actor);
}

void part_callchains(struct model *model, struct ring *ring, int reader)
{
	excuse(ring, (uint64_t)count_bits(model->unwinding & model->task_set.alive & ~BIT(reader)));
}
