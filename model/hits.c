/* The hits that come of other things than a workload. */
#include "model/hook.h"

enum certainty event_hears(struct model *model, struct event *event, int actor)
{
	return both(ask_bugs(model, SEES_HIT, event, actor, event_follows(model, event, actor)),
		    event->may_be_stopped ? MAYBE : YES);
}

/* Most sources count things that no program controls. */
void count_noise(struct model *model, bool anyone_faults)
{
	for_each_event(event, model) {
		for_each_bit(actor, event->covers) {
			if (!may_count_noise(model, event, actor, anyone_faults))
				continue;
			lose_event_limit(model, event);
			event_hit(model, event, actor, ANY_NUMBER, 0);
		}
	}
}

/* The actor enters execve(). Where the hit falls in the event's period is not followed. */
void count_exec(struct model *model, int actor)
{
	for_each_event(event, model) {
		if (!may_count_exec(model, event, actor))
			continue;
		lose_event_limit(model, event);
		event_child(event, actor)->period = 0;
		event_hit(model, event, actor, (struct range){ 0, 1 }, 0);
	}
}

/* The actor has been switched out and in, and perhaps to the other CPU. */
void count_switch(struct model *model, int actor, bool migrates)
{
	sideband(model, actor, PERF_RECORD_SWITCH, (struct range){ migrates ? 1 : 2, UNBOUNDED });
	for_each_event(event, model) {
		bool sees =
			event->source == SOURCE_CONTEXT_SWITCHES ||
			(event->source == SOURCE_CPU_MIGRATIONS && migrates && event->cpu == NONE);

		if (sees && !event->attr.exclude_kernel && event_hears(model, event, actor) == YES)
			event_hit(model, event, actor, (struct range){ 1, UNBOUNDED }, 0);
	}
}

/* The actor has spun in user space. */
void count_cycles(struct model *model, int actor)
{
	for_each_event(event, model) {
		const struct perf_attr *attr = &event->attr;

		/* A sampling event may be throttled. */
		if (counters_for(event) && counts_cycles(event) && !attr->exclude_user &&
		    !attr->exclude_host && !is_sampling(event) && !event->may_be_stopped &&
		    event_hears(model, event, actor) == YES)
			event_hit(model, event, actor, (struct range){ 1, UNBOUNDED }, 0);
	}
}
