/* Workloads: what each event counts of them, and where their signal handlers run. */
#include <string.h>

#include "model/hook.h"

static bool same_tracepoint(const struct event *a, const struct event *b)
{
	return a == b || (a->source == SOURCE_TRACEPOINT && !strcmp(a->open.name, b->open.name));
}

/* A BPF program on a tracepoint gates every event on it. A probe's child events have their own. */
static enum certainty passes_gate(const struct model *model, const struct event *event)
{
	enum certainty is_gated = NO;

	for_each_event(other, model)
		if (same_tracepoint(event, other))
			is_gated = either(is_gated, other->gates_tracepoint);
	if (is_gated != NO)
		return event->source != SOURCE_TRACEPOINT && event->children_ever > 1
			       ? MAYBE
			       : YES - is_gated;
	for_each(other, &model->lingering)
		if ((*other)->gates_tracepoint && same_tracepoint(event, *other))
			return MAYBE;
	return YES;
}

static enum certainty sees_call(const struct model *model, const struct event *event,
				int64_t argument)
{
	const struct perf_attr *attr = &event->attr;
	enum certainty sees = passes_gate(model, event);

	if (!passes_filter(event, argument))
		return NO;
	if (event->source == SOURCE_KPROBE)
		return attr->exclude_kernel ? NO : sees;
	if (event->source == SOURCE_UPROBE)
		return attr->exclude_user ? NO : sees;

	/* A system call's entry and exit are on the border of user space and kernel. */
	return is_blind(model, BLIND_BORDER, attr->exclude_kernel || attr->exclude_user)
		       ? both(sees, MAYBE)
		       : sees;
}

static bool shares_address(const struct model *model, const struct event *event)
{
	if (offers(model->features, FEATURE_SHARED_BREAKPOINTS))
		return false;
	for_each_event(other, model)
		if (other != event && other->source == SOURCE_BREAKPOINT &&
		    (other->watch == event->watch || other->watch == NONE || other->is_opaque ||
		     (watches_code(other) && watches_code(event))))
			return true;
	for_each(other, &model->lingering)
		if ((*other)->source == SOURCE_BREAKPOINT && (*other)->watch == event->watch)
			return true;
	return false;
}

/* The emulator may report a racer's hit again, to another task that takes a debug exception. */
static bool may_echo(const struct model *model, const struct event *event, const struct op *work)
{
	if (!work->race || event->source != SOURCE_BREAKPOINT || event->task != NONE ||
	    offers(model->features, FEATURE_SHARED_BREAKPOINTS))
		return false;
	for_each_event(other, model)
		if (other != event && other->source == SOURCE_BREAKPOINT)
			return true;
	return model->has_had_uprobe;
}

static enum certainty counts(struct model *model, struct event *event, const struct op *work)
{
	enum certainty follows =
		event_is_for(event, work) ? event_hears(model, event, work->actor) : NO;

	if (follows == NO)
		return NO;
	if (work->race && !model->is_racing)
		follows = MAYBE;
	if (work->kind == OP_CALL)
		return both(follows, sees_call(model, event, work->arg[WORK_OBJECT]));
	if (event->attr.exclude_user)
		return NO;
	if (work->kind == OP_PULSE && !passes_filter(event, work->arg[WORK_OBJECT]))
		return NO;
	if (work->kind == OP_PULSE && event->may_be_throttled)
		return MAYBE;
	if (event->source != SOURCE_BREAKPOINT)
		return follows;
	if (event->watch != work->arg[WORK_OBJECT] && !watches_code(event))
		return event->watch == NONE ? MAYBE : NO;
	return is_blind(model, BLIND_SHARED_ADDRESS, shares_address(model, event)) ? MAYBE
										   : follows;
}

/* Only once every event has taken the hit, since it changes what the others make of that. */
static void stop_if_spent(struct model *model, struct event *event)
{
	if (!event->is_spent)
		return;
	event->is_spent = false;
	switch_child(model, event, MAX(event->task, 0), NO);
	if (event->signalled == NONE)
		return;

	struct mailbox *mailbox = &model->actors[event->signalled].mailbox;
	mailbox->has_hangup = mailbox->ends_with_hangup = true;
}

/* The hits until the first event limit is spent; UNBOUNDED if none is. */
static uint64_t hits_until_spent(struct model *model, const struct op *work)
{
	uint64_t soonest = UNBOUNDED;

	for_each_event(event, model) {
		enum certainty sees = counts(model, event, work);
		uint64_t hits = 0;

		if (!event->event_limit || sees == NO)
			continue;
		if (sees == YES && !event->event_limit_is_unknown && !model->is_racing)
			hits = hits_until_overflow(model, event, work->actor, event->event_limit);
		if (!hits)
			lose_event_limit(model, event);
		else
			soonest = MIN(soonest, hits);
	}
	return soonest;
}

static void hit_all(struct model *model, size_t index, uint64_t done, uint64_t hits,
		    bool spends_event_limit)
{
	const struct op *work = &model->program->items[index];
	AUTO_FREE enum certainty *sees = allocate((model->events.count + 1) * sizeof(*sees));
	size_t i = 0;

	model_step(model, index);
	for_each_event(event, model) {
		sees[i] = counts(model, event, work);

		/* A leader that the hit disables may take its members along before they see it. */
		if (spends_event_limit && event->leader && event->leader->event_limit &&
		    sees[i] != NO) {
			sees[i] = MAYBE;
			lose_event_limit(model, event);
		}
		i++;
	}
	if (work->kind == OP_PULSE)
		share_pulses(model, work->actor, hits, sees);
	i = 0;
	for_each_event(event, model) {
		struct range seen = range_if(sees[i++], exactly(hits));

		if (is_blind(model, BLIND_ECHO, seen.most && may_echo(model, event, work)))
			seen.most = UNBOUNDED;
		else if (ask_bugs(model, RECOUNTS_HIT, event, work->actor, NO) != NO)
			seen.most *= event->children_ever;
		event_hit(model, event, work->actor, seen, done);
		if (event->source == SOURCE_TEST_AUX)
			write_aux(model, event, work, seen);
	}
	unwind_after_hits(model, work->actor, hits);

	/* __perf_event_overflow() leaves the disabling to an irq_work, so the group counts on. */
	if (spends_event_limit)
		count_noise(model, false);
	for_each_event(event, model)
		stop_if_spent(model, event);
	model_settle(model);
}

static void run_hits(struct model *model, size_t index, uint64_t *done, uint64_t until)
{
	while (*done < until) {
		uint64_t spent = hits_until_spent(model, &model->program->items[index]);
		uint64_t hits = spent == 1 ? 1 : MIN(until - *done, spent - 1);

		hit_all(model, index, *done, hits, spent == 1);
		*done += hits;
	}
}

/* The hits until the sampling event's next overflow; up to UNBOUNDED if that may never come. */
static struct range hits_until_sent(struct event *event, int actor, enum certainty sees)
{
	const struct child_event *child = event_child(event, actor);
	struct range due = child->period ? child->phase.left : (struct range){ 1, UNBOUNDED };

	if (child->rival.left.most)
		due = range_hull(due, child->rival.left);
	if (sees == MAYBE || child->drops_samples != NO || event->event_limit_is_unknown ||
	    (event->leader && event->leader->event_limit))
		due.most = UNBOUNDED;
	return due;
}

static enum certainty sends_signal(struct model *model, struct event *event, const struct op *work)
{
	return event->signalled == work->actor && is_sampling(event) ? counts(model, event, work)
								     : NO;
}

/*
 * The hits until the actor's next SIGIO: UNBOUNDED for never, and 0 if it is beyond knowing. A
 * known bug must not bring that about, since nothing is excused then. `shown` is from the trace.
 */
static struct range hits_until_signal(struct model *model, const struct op *work, uint64_t shown)
{
	struct range due = exactly(UNBOUNDED);
	bool is_doubtful = false, may_wake = false;
	int senders = 0;

	for_each_event(event, model) {
		bool is_mine = event->signalled == work->actor;

		/* A uprobe's signal arrives before the other events have seen the call. */
		if ((event->source == SOURCE_UPROBE && work->kind == OP_CALL) ||
		    (is_mine && event_is_noisy(model, event)))
			return exactly(0);
		is_doubtful |= is_mine && event->event_limit_is_unknown;
		may_wake |= is_mine && event->ring &&
			    (event->ring->has_other_records || event->ring->callchains.listeners);
		senders += sends_signal(model, event, work) != NO;
	}
	if (model->lingering.count ||
	    (!model->imitated && (is_doubtful || may_wake || senders > 1)))
		return exactly(0);
	for_each_event(event, model) {
		enum certainty sees = sends_signal(model, event, work);

		if (sees == NO)
			continue;
		tell_bugs(model, ON_HIT, .event = event, .actor = work->actor,
			  .signal_in = sees == YES && senders == 1 ? shown : 0);

		struct range own = hits_until_sent(event, work->actor, sees);
		due = (struct range){ MIN(due.least, own.least), MIN(due.most, own.most) };
	}

	/* The THROTTLE records that an unknown period allows may wake the ring at any hit. */
	due.least = may_wake ? 1 : due.least;
	return due;
}

/* Where a known bug leaves a range, the trace says which hit it was, if that is within it. */
static uint64_t choose_signal(struct model *model, const struct op *work, uint64_t done,
			      size_t handler)
{
	uint64_t progress = model->trace ? model->trace->results[handler].progress : 0;
	uint64_t shown = progress > done ? progress - done : UNBOUNDED;

	if (done >= (uint64_t)work->arg[WORK_TIMES])
		return UNBOUNDED;

	struct range due = hits_until_signal(model, work, model->trace ? shown : 0);
	if (is_exact(due))
		return due.least;
	model->went_by_chance = true;
	return model->imitated && model->trace ? MIN(MAX(shown, due.least), due.most) : 0;
}

/* Runs the workload up to the handler that starts at `first`, and then that handler. */
static void run_handler(struct model *model, size_t index, uint64_t *done, size_t first, size_t end)
{
	const struct op *work = &model->program->items[index];

	model->now.op = (uint32_t)index;

	uint64_t hits = choose_signal(model, work, *done, first);
	uint64_t due_at = hits <= (uint64_t)work->arg[WORK_TIMES] - *done ? *done + hits : 0;
	model_lose_if(model, BLIND_SIGNAL_POINT, !hits);
	/* One that was due earlier may come at any point. */
	if (!model->ways.signals_late || !model->actors[work->actor].mailbox.overflows.most)
		tell_fact(model, FACT_HANDLER, first, NULL, .due_at = due_at);

	bool is_elsewhere = model->trace && model->trace->results[first].progress != due_at;
	model_lose_if(model, BLIND_SIGNAL_POINT, is_elsewhere && model->ways.signals_late);
	model->is_lost |= is_elsewhere;
	premises_add(&model->premises, value_of(VALUE_PROGRESS, first), IS_EQUAL, (int64_t)due_at);

	run_hits(model, index, done, due_at ?: (uint64_t)work->arg[WORK_TIMES]);

	uint32_t entered_at = model->now.step;
	for (size_t op = first; op < end; op++) {
		if (due_at)
			model_perform(model, op);
		else
			task_set_apply(&model->task_set, &model->program->items[op]);
		model_prediction(model, op)->progress = (uint32_t)due_at;
	}

	/* A handler that may cause a signal itself, as by a page fault, may run the next one. */
	if (model->actors[work->actor].mailbox.last_sent_at <= entered_at ||
	    end == model->program->count || !model->program->items[end].signal)
		return;
	/* Where only a known bug makes that possible, the trace says whether it did. */
	model_lose_if(model, BLIND_NESTED_SIGNAL,
		      !model->imitated || !model->trace ||
			      model->trace->results[end].progress == due_at);
}

size_t run_workload(struct model *model, size_t index)
{
	const struct op *ops = model->program->items;
	size_t count = model->program->count, next = index + 1;
	uint64_t done = 0;

	model_step(model, index);
	model_prediction(model, index)->is_done = true;
	task_set_apply(&model->task_set, &ops[index]);
	if (ops[index].kind == OP_TOUCH)
		sideband_data_mapping(model, ops[index].actor, exactly(1));
	/* A process maps the code for that once. */
	if (ops[index].kind == OP_ACCESS && ops[index].arg[ACCESS_BY] == ACCESS_COMPAT)
		sideband(model, ops[index].actor, PERF_RECORD_MMAP, (struct range){ 0, 1 });
	while (next < count && ops[next].signal) {
		size_t first = next;

		while (next < count && ops[next].signal == ops[first].signal)
			next++;
		run_handler(model, index, &done, first, next);
	}
	run_hits(model, index, &done, (uint64_t)ops[index].arg[WORK_TIMES]);
	return next;
}
