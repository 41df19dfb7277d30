/* Which events count things that no program controls. */
#include <string.h>

#include "model/internal.h"

/* Only the kernel may write the register that this event counts writes to, and it never does. */
static bool is_software_increment(const struct model *model, const struct event *event)
{
	return event->encoding && is_arm64(model->features) && event->attr.type == PERF_TYPE_RAW &&
	       event->attr.config == 0;
}

/* The emulator's overflow timer may zero every counter, which ends each one's period. */
static bool counters_may_leap(const struct model *model)
{
	if (offers(model->features, FEATURE_STEADY_COUNTERS))
		return false;
	for_each_event(event, model)
		if (event->encoding && is_sampling(event) && !is_software_increment(model, event))
			return true;
	return false;
}

/* On a CPU, it would see the execs of strangers too. */
static bool counts_execs(const struct event *event)
{
	return event->source == SOURCE_TRACEPOINT && event->task != NONE &&
	       !strcmp(event->open.name, EXEC_TRACEPOINT);
}

bool may_count_exec(const struct model *model, const struct event *event, int actor)
{
	return counts_execs(event) && event_follows(model, event, actor) != NO;
}

static bool child_is_noisy(const struct model *model, const struct event *event, int actor,
			   bool anyone_faults)
{
	if (event->is_opaque)
		return true;
	if (is_software_increment(model, event))
		return counters_may_leap(model);
	if (event->source == SOURCE_DUMMY || event->source == SOURCE_BPF_OUTPUT ||
	    counts_execs(event))
		return false;
	if (event->attr.exclude_kernel &&
	    (event->source == SOURCE_CONTEXT_SWITCHES || event->source == SOURCE_CPU_MIGRATIONS ||
	     event->source == SOURCE_CGROUP_SWITCHES))
		return false;
	/* unwind_user() follows whatever the frame pointer holds, and may fault. */
	if (source_is_faults(event->source))
		return (model->has_had_deferral && !event->attr.exclude_kernel) || anyone_faults ||
		       event->task == NONE || model->has_had_uprobe ||
		       model->actors[actor].faults_freely;
	return event_workload(event) == OP_KINDS;
}

bool event_is_noisy(const struct model *model, const struct event *event)
{
	for_each_bit(actor, event->covers)
		if (child_is_noisy(model, event, actor, false) &&
		    child_is_enabled(event, actor) != NO)
			return true;
	return event->is_restless;
}

/* These count nanoseconds, some of which may lie before the open. */
bool counts_delays(const struct event *event)
{
	return starts_with(event->open.name, "sched/sched_stat_");
}

/* These tracepoints count for the task that they are about, wherever that is. */
bool is_about_its_task(const struct event *event)
{
	return event->task != NONE && event->cpu != NONE &&
	       (starts_with(event->open.name, "sched/sched_wak") || counts_delays(event));
}

bool may_count_noise(const struct model *model, const struct event *event, int actor,
		     bool anyone_faults)
{
	if (!child_is_noisy(model, event, actor, anyone_faults) ||
	    child_is_enabled(event, actor) == NO)
		return false;
	return event->task == NONE || event->is_opaque || is_about_its_task(event) ||
	       (!(model->task_set.stopped & BIT(actor)) &&
		event_is_placed(model, event, actor) != NO);
}

/* From here on the event may be disabled by any overflow. */
void lose_event_limit(struct model *model, struct event *event)
{
	if (!event->event_limit)
		return;
	is_blind(model, BLIND_UNKNOWN_LIMIT, !event->event_limit_is_unknown);
	event->event_limit_is_unknown = true;
	for_each_in_array(child, event->children)
		child->is_on = both(child->is_on, MAYBE);
}
