/* Records other than samples. */
#include "model/hook.h"

/* mmap2 works only together with mmap. */
static enum certainty wants(const struct event *event, unsigned type)
{
	const union event_attr *attr = (const void *)&event->attr,
			       *flags = &record_spec(type)->asked_by;

	if (attr->word[ATTR_FLAGS_WORD] & flags->word[ATTR_FLAGS_WORD])
		return YES;
	return flags->is.mmap && event->attr.mmap2 ? MAYBE : NO;
}

/* The type that the event gets in place of this one. */
static unsigned type_for(const struct event *event, unsigned type)
{
	if (type == PERF_RECORD_SWITCH && event->task == NONE)
		return PERF_RECORD_SWITCH_CPU_WIDE;
	return type == PERF_RECORD_MMAP && event->attr.mmap2 ? PERF_RECORD_MMAP2 : type;
}

static void write_caused(struct model *model, struct event *event, enum certainty is_wanted,
			 struct burst cause, struct range records)
{
	is_wanted = both(is_wanted, event_listens(model, event, cause.actor));
	if (is_wanted != NO)
		is_wanted = ask_bugs(model, IS_TOLD, event, cause.actor, is_wanted);
	/* begin_new_exec(), copy_process() and do_exit() write several, and a rival may come
	 * between. */
	if (model->program->items[model->now.op].race && !model->is_racing)
		is_wanted = both(is_wanted, MAYBE);
	records = range_if(is_wanted, records);
	cause.event = event;
	cause.type = type_for(event, cause.type);
	cause.count = records.least;
	ring_write(model, event, cause.type, records,
		   is_exact(records) && !model->is_racing ? &cause : NULL);
}

static struct burst cause_now(const struct model *model, int actor, unsigned type)
{
	return (struct burst){ .type = type,
			       .actor = actor,
			       .parent = model->actors[model->task_set.process[actor]].parent,
			       .cpu = model->actors[actor].cpu,
			       .at = model->now,
			       .first = 1,
			       .stride = 1 };
}

void sideband(struct model *model, int actor, unsigned type, struct range records)
{
	for_each_event(event, model)
		write_caused(model, event, wants(event, type), cause_now(model, actor, type),
			     records);
}

void sideband_data_mapping(struct model *model, int actor, struct range records)
{
	for_each_event(event, model)
		write_caused(model, event, certain(event->attr.mmap_data),
			     cause_now(model, actor, PERF_RECORD_MMAP), records);
}

/* The operations that do nothing else. */
void sideband_of_operation(struct model *model, const struct op *op)
{
	static const struct {
		enum op_kind kind;
		unsigned type;
		struct range records;
	} causes[] = {
		{ OP_RENAME, PERF_RECORD_COMM, { 1, 1 } },
		{ OP_MAP_CODE, PERF_RECORD_MMAP, { 1, 1 } },
		{ OP_MAP_FILE, PERF_RECORD_MMAP, { 1, 1 } },
		{ OP_UNSHARE, PERF_RECORD_NAMESPACES, { 1, 1 } },
		{ OP_MAKE_CGROUP, PERF_RECORD_CGROUP, { 1, 1 } },
		{ OP_LOAD_BPF, PERF_RECORD_BPF_EVENT, { 2, 2 } },
		{ OP_LOAD_BPF, PERF_RECORD_KSYMBOL, { 2, 2 } },
		{ OP_PATCH_TEXT, PERF_RECORD_TEXT_POKE, { 2, UNBOUNDED } },
	};

	for_each_in_array(cause, causes) {
		if (cause->kind == op->kind && op->kind == OP_MAP_FILE && op->arg[FILE_DATA])
			sideband_data_mapping(model, op->actor, cause->records);
		else if (cause->kind == op->kind)
			sideband(model, op->actor, cause->type, cause->records);
	}
}

static void may_write(struct model *model, struct event *event, unsigned type, bool condition)
{
	if (condition)
		ring_write(model, event, type_for(event, type), ANY_NUMBER, NULL);
}

/* Whatever can overflow more than once at a stroke can be throttled. */
static bool may_log_throttling(const struct model *model, const struct event *event)
{
	if (event->was_ever_stopped && !event->leader)
		return true;
	/* REFRESH may allow fewer overflows than any tick does. */
	if (!is_sampling(event) || (source_is_clock(event->source) &&
				    event->ever_allowed < least_sample_rate(model) / HIGHEST_HZ))
		return false;
	for_each_bit(actor, event->covers)
		if (!event->children[actor].period)
			return true;
	return event_workload(event) == OP_KINDS ? event_is_noisy(model, event)
						 : event->encoding && event->may_be_throttled;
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
	may_write(model, event, PERF_RECORD_SWITCH, attr->context_switch);
	may_write(model, event, PERF_RECORD_MMAP,
		  attr->mmap_data || ((attr->mmap || attr->mmap2) &&
				      (sees_strangers || model->has_had_uprobe)));
	for_each_record_spec(spec)
		if (spec->traits & (IS_ABOUT_KERNEL | (sees_strangers ? IS_ABOUT_TASK : 0)))
			may_write(model, event, spec->type, wants(event, spec->type) != NO);
	may_write(model, event, PERF_RECORD_AUX, event_is_foreign(event));
	may_write(model, event, PERF_RECORD_ITRACE_START, event->source == SOURCE_TEST_AUX);
	if (may_log_throttling(model, event)) {
		ring_write(model, event, PERF_RECORD_THROTTLE, ANY_NUMBER, NULL);
		ring_write(model, event, PERF_RECORD_UNTHROTTLE, ANY_NUMBER, NULL);
	}
}
