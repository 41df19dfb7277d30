/* Hardware counters: which events may have to wait for one, and which must get their turn. */
#include "model/internal.h"

enum {
	LOWEST_RANK = 3
};

/* What a set of events asks of the PMU. */
struct demand {
	unsigned counters, room; /* `room`: the fewest of any one kind that fit */
	unsigned groups;
	bool has_exclusive, is_unknown;
};

#define NO_DEMAND ((struct demand){ .room = UINT32_MAX })

/* What libpfm4 puts beside config may need a register that all such events share. */
unsigned counters_for(const struct event *event)
{
	const struct catalog *entry = event->encoding;

	return entry && entry->fits && !event->is_opaque && !entry->attr.is.config1 &&
	       !entry->attr.is.config2;
}

/* x86 allows it unasked, but a program should mean the same on both. */
bool asks_for_user_reads(const struct event *event)
{
	return counters_for(event) && event->attr.config1 & USER_ACCESS_BIT;
}

static void add_demand(struct demand *demand, const struct event *event)
{
	demand->is_unknown |= event_is_foreign(event) || (event->encoding && !counters_for(event));
	if (!event->shares_pmu)
		return;
	demand->groups += !event->leader;
	demand->has_exclusive |= event->attr.exclusive;
	demand->counters += counters_for(event);
	if (counters_for(event))
		demand->room = MIN(demand->room, event->encoding->fits);
}

static bool is_met(struct demand demand)
{
	return !demand.is_unknown && demand.counters <= demand.room &&
	       !(demand.has_exclusive && demand.groups > 1);
}

/* Whether the other may want a counter while the event does, on the same CPU. */
static bool may_compete(const struct event *event, const struct event *other)
{
	if (event->cpu != NONE && other->cpu != NONE && event->cpu != other->cpu)
		return false;
	if (event->task != NONE && other->task != NONE && !(event->covers & other->covers))
		return false;
	return event_may_be_enabled(other);
}

/* The kernel serves a CPU's pinned groups, then a task's, then a CPU's flexible ones. */
static int rank_of(const struct event *event)
{
	return 2 * !(event->leader ?: event)->attr.pinned + (event->task != NONE);
}

/* Of the event's own group, and of every group whose rank is at most `rank`. */
static struct demand demand_beside(const struct model *model, const struct event *leader, int rank)
{
	struct demand demand = NO_DEMAND;

	demand.is_unknown = omits(model->features, OMIT_FREE_COUNTERS);
	for_each_event(other, model)
		if (may_compete(leader, other) &&
		    (leader_of(other) == leader || rank_of(other) <= rank))
			add_demand(&demand, other);
	for_each(other, &model->lingering)
		demand.is_unknown |= (*other)->shares_pmu || event_is_foreign(*other);
	return demand;
}

/* A group that had only software events moves to the PMU of the first hardware event to join. */
static void move_group(struct model *model, struct event *leader, const struct event *newcomer)
{
	if (leader->copies_ever > 1)
		group_give_up(model, leader);
	for_each_event(member, model) {
		if (leader_of(member) != leader || member == newcomer)
			continue;

		int task = MAX(member->task, 0);
		enum certainty at_open = certain(!member->attr.disabled);
		member->shares_pmu = member->has_moved = true;
		if (member->copies[task].is_on != at_open &&
		    model_imitates(model, QUIRK_MOVED_GROUP_FORGETS_STATE, member))
			switch_copy(model, member, task, at_open);

		/* It is taken out of its context and put back, and waits meanwhile. */
		timeline_pause(model, member);
	}
}

static bool were_opened_at_once(const struct model *model, const struct event *first,
				const struct event *second)
{
	const struct op *a = &model->program->items[first->opened_at];
	const struct op *b = &model->program->items[second->opened_at];

	return a->race && a->race == b->race && a->actor != b->actor;
}

void join_pmu(struct model *model, struct event *event)
{
	struct event *leader = leader_of(event);

	if (event->encoding && event != leader && !leader->shares_pmu) {
		leader->moved_by = event;
		move_group(model, leader, event);
	} else if (event->encoding && leader->moved_by &&
		   were_opened_at_once(model, leader->moved_by, event)) {
		event_suspect(model, event, QUIRK_RACING_MOVES_DEADLOCK);
	}
	event->shares_pmu = event->encoding || leader->shares_pmu;
}

static void may_not_fit(struct event *pinned)
{
	for_each_bit(actor, pinned->covers) {
		struct copy *copy = &pinned->copies[actor];

		pinned->is_on_unless_in_error |=
			copy->is_on == YES && pinned->copies_ever == 1 && !pinned->racers;
		copy->is_on = both(copy->is_on, MAYBE);
	}
	pinned->is_in_error = either(pinned->is_in_error, MAYBE);
}

/* A CPU's events are scheduled anew when its cgroup changes, and the task's may stay on. */
static bool may_lose_to_task(struct model *model, struct event *leader)
{
	bool is_join = model->program->items[model->now.op].kind == OP_JOIN;
	bool has_cgroups = false, has_swaps = false;

	for_each_event(other, model) {
		has_cgroups |=
			other->shares_pmu && other->cgroup != NONE && other->cpu == leader->cpu;
		has_swaps |= other->is_shuffled;
	}
	return leader->task == NONE && has_cgroups && (is_join || has_swaps) &&
	       !is_met(demand_beside(model, leader, LOWEST_RANK)) &&
	       model_imitates(model, QUIRK_CGROUP_SWITCH_IGNORES_PINNING, leader);
}

/* The event may go off in the middle of a cgroup switch. */
void suspect_stopped_pmu(struct model *model, struct event *event, enum pmu_kind pmu)
{
	if (event->cgroup == NONE)
		return;
	event_suspect(model, event, QUIRK_CGROUP_SWITCH_STOPS_PMU);
	model->may_stand[pmu] |= is_afflicted(event, QUIRK_CGROUP_SWITCH_STOPS_PMU);
}

void compete_for_counters(struct model *model)
{
	for_each_event(event, model) {
		struct event *leader = leader_of(event);
		bool is_pinned = leader->attr.pinned;

		if (!event->shares_pmu || !event_may_be_enabled(leader))
			continue;
		event_note(event, event->last_change, is_pinned ? CAUSE_PINNING : 0);
		if (event->allowance)
			suspect_stopped_pmu(model, event, PMU_HARDWARE);
		if (is_met(demand_beside(model, leader, rank_of(leader))) &&
		    !may_lose_to_task(model, leader))
			continue;
		if (is_pinned) {
			may_not_fit(leader);
			suspect_stopped_pmu(model, leader, PMU_HARDWARE);
			continue;
		}
		event_note(event, event->last_change, CAUSE_MULTIPLEXING);
		for_each_bit(actor, event->covers)
			event->copies[actor].is_stalled = true;
	}
}

/* The actor has spun in user space. */
void count_cycles(struct model *model, int actor)
{
	for_each_event(event, model) {
		const struct perf_event_attr *attr = &event->attr;

		/* A sampling event may be throttled. */
		if (counters_for(event) && counts_cycles(event) && !attr->exclude_user &&
		    !attr->exclude_host && !is_sampling(event) && !model->may_stand[PMU_HARDWARE] &&
		    event_follows(model, event, actor) == YES)
			event_hit(model, event, actor, (struct range){ 1, UNBOUNDED }, 0);
	}
}

/* Each rotation sends one group to the back, so all have been first after a tick for each. */
static unsigned ticks_for_a_round(const struct model *model, const struct event *leader, int actor)
{
	unsigned groups = 0;

	for_each_event(other, model) {
		if (other->leader || !other->shares_pmu || rank_of(other) != rank_of(leader))
			continue;
		groups += other->task == NONE ? other->cpu == leader->cpu
					      : (other->covers & BIT(actor)) != 0;
	}
	return groups + 1;
}

/* Rotation goes by the first group on the PMU, or else by the first that is on no one CPU. */
static bool may_starve(struct model *model, struct event *leader)
{
	for_each_event(other, model)
		if (other != leader && !other->leader && other->shares_pmu &&
		    rank_of(other) == rank_of(leader) && may_compete(leader, other) &&
		    !is_met(demand_beside(model, other, rank_of(other) - 1)) &&
		    (other->cpu != NONE && (other->task != NONE || other->cgroup != NONE)))
			return model_imitates(model, QUIRK_MISFIT_BLOCKS_ROTATION, leader);
	return false;
}

void note_ticks(struct model *model, int actor)
{
	for_each_event(event, model) {
		struct event *leader = leader_of(event);

		if (!(event->causes & CAUSE_MULTIPLEXING) || leader->attr.pinned ||
		    event->may_lag || event->is_shuffled || copy_is_enabled(event, actor) != YES ||
		    event_is_placed(model, event, actor) != YES ||
		    !is_met(demand_beside(model, leader, rank_of(leader) - 1)) ||
		    may_starve(model, leader))
			continue;
		*vector_add(&event->chances) =
			(struct chance){ model->now, ticks_for_a_round(model, leader, actor) };
	}
}

/* A read has returned 0, which settles it until the next ENABLE. */
void note_error_state(struct model *model, struct event *event, size_t read)
{
	if (event->is_in_error != MAYBE || event->copies_ever > 1 || event->racers ||
	    model->premises.count >= MAX_PREMISES / 2)
		return;
	premises_add(&model->premises, value_of(VALUE_RESULT, read), IS_EQUAL, 0);
	switch_copy(model, event, MAX(event->task, 0), NO);
	event->is_in_error = YES;
}

/* An interrupt may come late, but never early. */
void weigh_samples(struct event *event, size_t drain)
{
	if (event->sampled.count < MAX_TERMS)
		sum_add(&event->sampled, (int64_t)MIN(event->sample_weight, INT32_MAX),
			records_of(drain, PERF_RECORD_SAMPLE));
	event->sample_weight = event->least_period;
}
