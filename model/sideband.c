/* Records other than samples, and signals. */
#include "model/internal.h"

/* mmap2 works only together with mmap. */
static enum certainty wants(const struct event *event, unsigned type)
{
	const union event_attr *attr = (const void *)&event->attr,
			       *flags = &record_spec(type)->asked_by;

	if (attr->word[ATTR_FLAGS_WORD] & flags->word[ATTR_FLAGS_WORD])
		return YES;
	return flags->is.mmap && event->attr.mmap2 ? MAYBE : NO;
}

static unsigned switch_type(const struct event *event)
{
	return event->task == NONE ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH;
}

static unsigned mapping_type(const struct event *event)
{
	return event->attr.mmap2 ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP;
}

void sideband(struct model *model, int actor, unsigned type, struct range records)
{
	for_each_event(event, model) {
		enum certainty gets = both(wants(event, type), event_listens(model, event, actor));

		ring_write(model, event, type == PERF_RECORD_SWITCH ? switch_type(event) : type,
			   range_if(gets, records), NULL);
	}
}

void sideband_mapping(struct model *model, int actor, bool is_code, struct range records)
{
	for_each_event(event, model) {
		enum certainty gets =
			is_code ? wants(event, PERF_RECORD_MMAP) : certain(event->attr.mmap_data);

		ring_write(model, event, mapping_type(event),
			   range_if(both(gets, event_listens(model, event, actor)), records), NULL);
	}
}

static void may_write(struct model *model, struct event *event, unsigned type, bool condition)
{
	if (condition)
		ring_write(model, event, type, ANY_NUMBER, NULL);
}

/* Records that come of what the scheduler, the C library or the kernel's own threads do. */
void sideband_noise(struct model *model, struct event *event)
{
	const struct perf_attr *attr = &event->attr;
	bool is_on = false, sees_strangers = event->task == NONE;

	for_each_bit(actor, event->covers)
		is_on |= child_is_on(event, actor) != NO;
	if (!event->ring || !is_on)
		return;
	may_write(model, event, switch_type(event), attr->context_switch);
	may_write(model, event, mapping_type(event),
		  attr->mmap_data || ((attr->mmap || attr->mmap2) &&
				      (sees_strangers || model->has_had_uprobe)));
	for_each_record_spec(spec)
		if (sees_strangers && spec->traits & IS_ABOUT_TASK)
			may_write(model, event, spec->type, wants(event, spec->type) != NO);
	may_write(model, event, OTHER_RECORDS, wants(event, OTHER_RECORDS) != NO);

	/* Whatever can overflow more than once at a stroke can be throttled. */
	bool may_throttle = false;
	for_each_bit(actor, event->covers)
		may_throttle |= is_sampling(event) && !event->children[actor].period;
	may_throttle |= is_sampling(event) && event_workload(event) == OP_KINDS &&
			event_is_noisy(model, event);
	may_throttle |= event->was_ever_stopped && !event->leader;
	may_write(model, event, PERF_RECORD_THROTTLE, may_throttle);
	may_write(model, event, PERF_RECORD_UNTHROTTLE, may_throttle);
}

/* A wakeup of the ring, the end of a task or a failed fork may send SIGIO too. */
void signal_perhaps(struct model *model, const struct event *event)
{
	if (event->signalled == NONE)
		return;

	struct mailbox *mailbox = &model->actors[event->signalled].mailbox;
	mailbox->overflows.most = UNBOUNDED;
	mailbox->is_mixed = true;
	mailbox->are_errors = false;
	mailbox->last_sent_at = model->now.step;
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

static void trap(struct model *model, const struct event *event, int actor, struct range overflows)
{
	struct mailbox *mailbox = &model->actors[actor].mailbox;

	mailbox->traps_are_mixed |= event->is_vague || (mailbox->traps.most &&
							mailbox->trap_data != event->attr.sig_data);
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
