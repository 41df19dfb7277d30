/* Hardware counters: which events may have to wait for one, and which must get their turn. */
#include "model/hook.h"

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
bool may_compete(const struct event *event, const struct event *other)
{
	if (event->cpu != NONE && other->cpu != NONE && event->cpu != other->cpu)
		return false;
	if (event->task != NONE && other->task != NONE && !(event->covers & other->covers))
		return false;
	return event_may_be_enabled(other);
}

/* The kernel serves a CPU's pinned groups, then a task's, then a CPU's flexible ones. */
int rank_of(const struct event *event)
{
	return 2 * !(event->leader ?: event)->attr.pinned + (event->task != NONE);
}

bool fits_beside(const struct model *model, const struct event *leader, int rank)
{
	struct demand demand = NO_DEMAND;

	demand.is_unknown = omits(model->features, OMIT_FREE_COUNTERS);
	for_each_event(other, model)
		if (may_compete(leader, other) &&
		    (leader_of(other) == leader || rank_of(other) <= rank))
			add_demand(&demand, other);
	for_each(other, &model->lingering)
		demand.is_unknown |= (*other)->shares_pmu || event_is_foreign(*other);
	return is_met(demand);
}

/* A group that had only software events moves to the PMU of the first hardware event to join. */
static void move_group(struct model *model, struct event *leader, const struct event *newcomer)
{
	if (leader->children_ever > 1)
		group_give_up(model, leader, BLIND_MOVED_CHILDREN);
	for_each_member(member, model, leader) {
		if (member == newcomer)
			continue;
		member->shares_pmu = member->has_moved = true;

		/* It is taken out of its context and put back, and waits meanwhile. */
		timeline_pause(model, member);
	}
}

void join_pmu(struct model *model, struct event *event)
{
	struct event *leader = leader_of(event);

	if (event->encoding && event != leader && !leader->shares_pmu) {
		leader->moved_by = event;
		move_group(model, leader, event);
	}
	event->shares_pmu = event->encoding || leader->shares_pmu;
}

static void may_not_fit(struct event *pinned)
{
	for_each_bit(actor, pinned->covers) {
		struct child_event *child = &pinned->children[actor];

		pinned->is_on_unless_in_error |=
			child->is_on == YES && pinned->children_ever == 1 && !pinned->racers;
		child->is_on = both(child->is_on, MAYBE);
	}
	pinned->is_in_error = either(pinned->is_in_error, MAYBE);
}

void compete_for_counters(struct model *model)
{
	for_each_event(event, model) {
		struct event *leader = leader_of(event);
		bool is_pinned = leader->attr.pinned;

		if (!event->shares_pmu || !event_may_be_enabled(leader))
			continue;
		event->was_pinned |= is_pinned;
		if (fits_beside(model, leader, rank_of(leader)) &&
		    ask_bugs(model, FITS, leader, NONE, YES) == YES)
			continue;
		if (is_pinned) {
			if (model->ways.reports_errors == YES)
				signal_error(model, leader);
			else if (model->ways.reports_errors == MAYBE)
				signal_perhaps(model, leader);
			may_not_fit(leader);
			continue;
		}
		event->was_multiplexed = true;
		for_each_bit(actor, event->covers)
			event->children[actor].is_stalled = true;
	}
}

/*
 * Whichever groups the kernel picks, a member counts what its leader does. And lone events leave no
 * counter idle, unless one has gone since they were scheduled.
 */
void share_pulses(struct model *model, int actor, uint64_t hits, const enum certainty *sees)
{
	uint64_t surely = 0, waiting = 0;
	bool are_alike = !model->may_idle_counters && !model->lingering.count && !model->is_racing;

	for_each_event(event, model) {
		enum certainty wants =
			both(child_is_enabled(event, actor), event_is_placed(model, event, actor));
		bool is_plain = event->encoding && counts_pulses(&event->open) &&
				!is_sampling(event) && !event->attr.exclude_user &&
				!event->was_ever_stopped && !event->may_lag;

		surely += *sees++ == YES && event->encoding;
		event->is_out_of_step |=
			!is_plain || (event->leader && child_is_on(event, actor) != YES);
		if (!event->shares_pmu && !event_is_foreign(event))
			continue;
		waiting += wants == YES;
		are_alike &= is_plain && !event->is_opaque && !event->was_ever_member &&
			     !event->attr.pinned && !event->attr.exclusive && wants != MAYBE &&
			     event->cgroup == NONE && group_size(model, event) == 1;
	}
	model->pulses_counted +=
		hits * (are_alike ? MIN(waiting, model->features->counters) : surely);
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

void note_ticks(struct model *model, int actor)
{
	for_each_event(event, model) {
		struct event *leader = leader_of(event);

		if (!event->was_multiplexed || leader->attr.pinned ||
		    !offers(model->features, FEATURE_ROTATION) ||
		    is_blind(model, BLIND_NO_TURN,
			     event->may_lag || event->is_context_swapped ||
				     child_is_enabled(event, actor) != YES ||
				     event_is_placed(model, event, actor) != YES ||
				     !fits_beside(model, leader, rank_of(leader) - 1)) ||
		    ask_bugs(model, GETS_TURN, leader, actor, YES) != YES)
			continue;
		*vector_add(&event->chances) =
			(struct chance){ model->now, ticks_for_a_round(model, leader, actor) };
	}
}
