/* When a ring wakes those who wait for it. */
#include "model/hook.h"

static void count_wakeups(struct ring *ring, uint64_t records, size_t size, uint32_t every)
{
	for (; records; records--) {
		ring->head += size;
		if (ring->head - ring->woke_at > ring->watermark) {
			ring->woke_at += ring->watermark;
			ring->is_ready = YES;
		}
		if (every && ++ring->samples_to_wakeup >= every) {
			ring->samples_to_wakeup -= every;
			ring->is_ready = YES;
		}
	}
}

void wake_reader(struct ring *ring, const struct event *event, unsigned type, struct range written,
		 size_t size)
{
	uint32_t every = type == PERF_RECORD_SAMPLE && !event->attr.watermark
				 ? event->attr.wakeup_events
				 : 0;

	/* A ring's events count together, in no set order, each against its own threshold. */
	ring->wakeups_are_unknown |= every && ring->wakeup_events && every != ring->wakeup_events;
	ring->wakeup_events = every ?: ring->wakeup_events;

	/* The two kinds of wakeup share a counter, so each moves the other's threshold. */
	ring->wakeups_are_unknown |=
		!is_exact(written) || !size || ring->owes_lost_record != NO ||
		(ring->wakeup_events && ring->head + written.most * size > ring->watermark);
	if (!ring->wakeups_are_unknown)
		count_wakeups(ring, written.least, size, every);
	else
		ring->is_ready =
			either(ring->is_ready, every && written.least >= every ? YES : MAYBE);
}

/* Wherever the threshold lay, so many bytes have passed it. `seen` is what the waiter got. */
void note_waiter(struct ring *ring, enum waiter waiter, struct value seen)
{
	if (ring->waiters[waiter].bytes > ring->watermark && value_exists(seen))
		ring->waiters[waiter].was_due = seen;
	ring->waiters[waiter].bytes = 0;
}

/*
 * The event that the target of an `asleep` waits for, in a race of those two alone in which that
 * is all that the target does. NULL otherwise.
 */
static struct event *awaited_event(const struct model *model, const struct op *look)
{
	struct racers racers = program_racers(model->program, look);
	const struct op *wait = NULL;

	for_each(op, &racers) {
		if (op->actor == look->actor)
			continue;
		if (wait || op->actor != look->arg[0] || op->kind != OP_AWAIT)
			return NULL;
		wait = op;
	}
	return wait ? model_subject(model, wait) : NULL;
}

/* A task that is asleep has taken every wakeup so far, and the next must end its sleep. */
void look_at_sleeper(struct model *model, size_t index)
{
	struct event *event = awaited_event(model, &model->program->items[index]);
	struct ring *ring = event ? event->ring : NULL;

	if (!ring || ring->is_opaque)
		return;
	if (ring->is_ready == YES && ring->looked_at.step == model->now.step &&
	    !model->ways.signals_late) {
		struct premises slept =
			given(word_of(ring->looked_at.op, 0, "asleep"), IS_EQUAL, 1);

		tell_fact(model, FACT_SLEEPER, index, event, .premises = &slept);
	}
	ring->looked_at = model->now;
	ring->is_ready = NO;
}
