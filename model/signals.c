/* The signals that each actor is due. */
#include "model/internal.h"

/* A wakeup of the ring, the end of a task or a failed fork may send SIGIO too. */
void signal_perhaps(struct model *model, const struct event *event)
{
	if (event->signalled == NONE)
		return;

	struct mailbox *mailbox = &model->actors[event->signalled].mailbox;
	mailbox->overflows.most = UNBOUNDED;
	mailbox->is_mixed = mailbox->has_other_causes = true;
	mailbox->are_errors = false;
	mailbox->last_sent_at = model->now.step;
}

void signal_anyhow(struct model *model, const struct event *event)
{
	signal_perhaps(model, event);
	for_each_bit(actor, model->task_set.alive) {
		struct mailbox *mailbox = &model->actors[actor].mailbox;

		mailbox->traps.most = UNBOUNDED;
		mailbox->traps_are_mixed = true;
		mailbox->trapped_in = NULL;
	}
}

void signal_error(struct model *model, struct event *pinned)
{
	if (pinned->signalled == NONE)
		return;

	struct mailbox *mailbox = &model->actors[pinned->signalled].mailbox;
	bool is_alone = !mailbox->overflows.most ||
			(mailbox->are_errors && mailbox->async_op == pinned->async_op);

	signal_perhaps(model, pinned);
	mailbox->are_errors = is_alone;
	mailbox->async_op = pinned->async_op;
	if (pinned->is_in_error == NO && !pinned->error_signal.is_owed)
		pinned->error_signal = (struct error_signal){ .is_armed = true };
}

/* What was sent before is not owed to this owner. */
void restart_signals(struct event *event)
{
	event->error_signal = (struct error_signal){ 0 };
	if (event->ring)
		event->ring->waiters[BY_SIGNAL].bytes = 0;
}

static void trap(struct model *model, const struct event *event, int actor, struct range overflows)
{
	struct mailbox *mailbox = &model->actors[actor].mailbox;
	const struct op *work = &model->program->items[model->now.op];
	bool is_known =
		is_exact(overflows) && !model->is_racing && event_is_for(event, work) &&
		(!mailbox->traps.most || (mailbox->trapper == event && mailbox->trapped_in));

	mailbox->traps_are_mixed |= event->is_vague || (mailbox->traps.most &&
							mailbox->trap_data != event->attr.sig_data);
	mailbox->trapped_in = is_known ? work : NULL;
	mailbox->trapper = event;
	mailbox->trap_data = event->attr.sig_data;
	range_add(&mailbox->traps, overflows);
}

void signal_overflows(struct model *model, struct event *event, int actor, struct range overflows)
{
	if (!overflows.most)
		return;
	if (event->attr.sigtrap)
		trap(model, event, actor, overflows);
	if (event->signalled == NONE)
		return;

	struct mailbox *mailbox = &model->actors[event->signalled].mailbox;
	mailbox->is_mixed |= (mailbox->sender && mailbox->async_op != event->async_op) ||
			     !is_exact(overflows) || model->is_racing ||
			     event->event_limit_is_unknown;
	mailbox->has_other_causes |= (mailbox->sender && mailbox->sender != event) ||
				     (event->ring && event->ring->is_shared);
	mailbox->sender = event;
	mailbox->async_op = event->async_op;
	mailbox->last_sent_at = model->now.step;
	mailbox->ends_with_hangup = mailbox->are_errors = false;
	range_add(&mailbox->overflows, overflows);

	/* Another thread can take the ring's wakeup and the overflow as two signals. */
	if (event->ring && event->signalled != actor) {
		range_add(&mailbox->overflows, range_if(MAYBE, overflows));
		mailbox->is_mixed = true;
	}
}
