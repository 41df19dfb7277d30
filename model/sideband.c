/* Records other than samples. */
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
	bool may_throttle = event->was_ever_stopped && !event->leader;
	for_each_bit(actor, event->covers)
		may_throttle |= is_sampling(event) && !event->children[actor].period;
	may_throttle |= is_sampling(event) && event_workload(event) == OP_KINDS &&
			event_is_noisy(model, event);
	may_write(model, event, PERF_RECORD_THROTTLE, may_throttle);
	may_write(model, event, PERF_RECORD_UNTHROTTLE, may_throttle);
}
