/* Events from open to release, and the descriptors that hold them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/hook.h"
#include "program/raw.h"

struct event event_from(const struct model *model, const struct op *op)
{
	static const struct catalog unknown;
	union event_attr attr = op_encoded_attr(model->features, op, NULL);
	int64_t target = op->arg[OPEN_TARGET];

	raw_apply(op, attr.word, ATTR_WORDS);
	/* The kernel reads no further than attr.size. */
	if (attr.is.size >= PERF_ATTR_SIZE_VER0 && attr.is.size < sizeof(attr))
		memset((char *)&attr + attr.is.size, 0, sizeof(attr) - attr.is.size);

	struct event event = {
		.opened_at = model->now.op,
		.open = *op,
		.attr = attr.is,
		.source = (enum source)op->arg[OPEN_SOURCE],
		.task = target == TARGET_SELF ? op->actor : (int)target,
		.cpu = (int)op->arg[OPEN_CPU],
		.cgroup = (int)op->arg[OPEN_CGROUP],
		.owner = op->actor,
		.signalled = NONE,
		.confined_to = model->task_set.confined & BIT(op->actor) ? op->actor : NONE,
		.max_stack = attr.is.sample_max_stack ?: model->sysctls[SYSCTL_MAX_STACK],
		.watch = (int)op->arg[OPEN_WATCH],
		.filter = NONE,
		.children_ever = 1,
		.shortest_period = UINT64_MAX,
		.sample_weight = attr.is.sample_period,
		.least_period = attr.is.sample_period,
		.is_raw = op_is_raw(op),
	};
	if (event.source == SOURCE_HARDWARE)
		event.encoding = catalog_find(model->features->catalog, op->name) ?: &unknown;
	if (target == TARGET_ALL || event.cgroup != NONE)
		event.task = NONE;
	return event;
}

void event_free(struct event *event)
{
	for_each_in_array(spans, event->spans)
		free(spans->items);
	free(event->proofs.items);
	free(event->chances.items);
	free(event->increments.items);
	free(event->observations.items);
	free(event->resets.items);
	memos_free(&event->memos);
	free(event);
}

/* What the name stood for before stays open, as a descriptor that nothing names. */
void name_event(struct model *model, int actor, int64_t name, struct event *event)
{
	struct actor *process = process_of(model, actor);

	model->has_leaked |= process->descriptors[name] != NULL;
	process->descriptors[name] = event;
	process->closes_on_exec[name] = false;
	if (event)
		event->descriptors[model->task_set.process[actor]]++;
}

static void note_bystanders(struct model *model, const struct event *event, enum op_kind kind)
{
	for_each_event(other, model)
		if (other != event)
			event_note(other, ON_ANOTHER, kind);
}

static void join_group(struct model *model, struct event *event, struct event *leader)
{
	event->leader = leader;
	event->was_ever_member = true;
	event->is_out_of_step = leader->ever_counted.most || event_has_children(leader);
	leader->group_is_uneven |= event_has_children(leader);
	group_changed(model, leader);
	if (event->is_opaque || leader->is_opaque || event_is_foreign(event) ||
	    event_is_foreign(leader))
		group_give_up(model, event, BLIND_FOREIGN_GROUP);
	else if (group_size(model, event) > MAX_MEMBERS)
		group_give_up(model, event, BLIND_LARGE_GROUP);
}

void open_event(struct model *model, const struct op *op, const struct expectation *expectation)
{
	struct event *other = model_event(model, op->actor, op->arg[OPEN_GROUP]);
	struct event *event = allocate(sizeof(*event));
	struct observation origin = observation_now(model, model->now.op, CHANNEL_OPEN);
	uint64_t flags = (uint64_t)op->arg[OPEN_FLAGS];

	*event = event_from(model, op);
	*vector_add(&model->events) = *vector_add(&model->ever_opened) = event;
	name_event(model, op->actor, op->arg[ARG_EVENT], event);
	process_of(model, op->actor)->closes_on_exec[op->arg[ARG_EVENT]] =
		flags & PERF_FLAG_FD_CLOEXEC;
	note_bystanders(model, event, OP_OPEN);
	origin.is_whole[COUNT] = origin.is_whole[ENABLED] = origin.is_whole[RUNNING] = true;
	*vector_add(&event->observations) = origin;
	model->rescheduled_at = model->now.step;

	/* A plain event of another PMU keeps time like any other. */
	event->is_opaque = event->source == SOURCE_PMU ? event->attr.pinned || is_sampling(event)
						       : expectation->is_unknown;
	event->attr_is_stale = event->attr.branch_sample_type != 0; /* the kernel clears it */
	model->has_had_uprobe |= event->source == SOURCE_UPROBE;
	model->has_had_deferral |= event_defers(model, event);
	is_blind(model, BLIND_UNKNOWN_EVENT, event->is_opaque && !event->is_raw);
	event->is_opaque |= is_blind(model, BLIND_RAW_FIELD, event->is_raw);

	int task = MAX(event->task, 0);
	struct child_event *child = &event->children[task];
	event->covers = BIT(task);
	event->period = event->attr.sample_period;
	start_period(event, child);
	child->enables_on_exec = certain(event->attr.enable_on_exec);
	if (other && !(flags & PERF_FLAG_FD_NO_GROUP))
		join_group(model, event, other);
	if (other && flags & PERF_FLAG_FD_OUTPUT)
		attach_ring(event, other->ring);
	join_pmu(model, event);
	switch_child(model, event, task, certain(!event->attr.disabled));
}

static void promote(struct model *model, struct event *member, struct event *leader)
{
	for_each_bit(actor, member->covers) {
		struct child_event *child = &member->children[actor];
		bool was_held_back = child->is_on != NO && child_is_on(leader, actor) != YES;

		child->is_stalled |= child_is_scheduled(member, actor) != YES;
		if (!was_held_back)
			continue;
		member->switched_at = model->now.step;
		tell_bugs(model, ON_PROMOTE, .event = member, .actor = actor);
	}
	member->switched_at = MAX(member->switched_at, leader->switched_at);
	member->leader = NULL;
	if (member->ring)
		member->ring->has_had_leader = true;
	member->group_is_uneven = false;
	event_note(member, ON_IT, OP_CLOSE);
}

static void release(struct model *model, struct event *event)
{
	size_t kept = 0;

	/* When it really goes is then unknown, and so is all that depends on it. */
	if (event->lingers) {
		*vector_add(&model->lingering) = event;
		group_give_up(model, event, BLIND_LINGERING);
	}
	model->has_lost_pulses |= event->encoding && event->ever_counted.most;
	model->may_idle_counters |= event->shares_pmu;
	note_bystanders(model, event, OP_CLOSE);
	group_changed(model, event);
	leader_of(event)->group_is_uneven |= event_has_children(leader_of(event));
	for_each_event(other, model)
		if (other->leader == event)
			promote(model, other, event);

	event->covers = 0;
	timeline_update(model, event);
	attach_ring(event, NULL);
	for_each_event(other, model)
		if (other != event)
			model->events.items[kept++] = other;
	model->events.count = kept;
	if (event->lingers)
		signal_perhaps(model, event);
}

static void unlink_if_unused(struct model *model, struct event *event)
{
	for_each_in_array(process, model->actors)
		if (process->descriptors[LINK_NAME] == event)
			return;
	event->is_linked = event->has_bpf = false;
	event->gates_tracepoint = NO;
	for_each_bit(actor, event->covers | BIT(MAX(event->task, 0)))
		event->children[actor].drops_samples =
			both(event->children[actor].drops_samples,
			     YES - ask_bugs(model, UNLINKS, event, actor, YES));
}

/* perf_pmu_unregister() also takes the software events that had moved to the PMU. */
void replug(struct model *model)
{
	for_each_event(event, model) {
		event->is_revoked |=
			event->source == SOURCE_TEST_AUX || counts_pulses(&event->open);
		if (event->source >= SOURCE_TEST_AUX || event->shares_pmu) {
			group_give_up(model, event, BLIND_REVOKED);
			signal_perhaps(model, event);
		}
	}
}

/* Even one that fails may have done something, unless the kernel has not heard of it either. */
void follow_raw_ioctl(struct model *model, const struct op *op, struct event *event)
{
	struct event *named[] = { event, model_event(model, op->actor, op->arg[IOCTL_EVENT]) };

	if (model_result(model, model->now.op) == -ENOTTY)
		return;
	note_bystanders(model, event, OP_IOCTL);
	model->rescheduled_at = model->now.step;
	for (size_t i = 0; i < ARRAY_SIZE(named) && named[i]; i++) {
		group_give_up(model, named[i], BLIND_RAW_IOCTL);
		for_each_member(member, model, named[i])
			member->is_raw = true;
	}
}

void release_if_unused(struct model *model, struct event *event)
{
	if (event->is_linked)
		unlink_if_unused(model, event);
	if (event == model->in_flight)
		return;
	for (int process = 0; process < MAX_ACTORS; process++)
		if (event->descriptors[process] || event->mappings[process])
			return;
	release(model, event);
}

void close_event(struct model *model, int actor, int64_t name)
{
	struct event *event = model_event(model, actor, name);

	process_of(model, actor)->descriptors[name] = NULL;
	event->descriptors[model->task_set.process[actor]]--;
	release_if_unused(model, event);
}

/* Whether the last records get out before a dying process lets go of a ring is not known. */
void drop_holdings(struct model *model, int process, bool is_exec)
{
	struct actor *holder = &model->actors[process];

	model_lose_if(model, BLIND_NAMELESS_EXEC, is_exec && model->has_leaked);
	for (int name = 0; name <= LINK_NAME; name++) {
		holder->mappings[name] = NULL;
		if (holder->descriptors[name] && is_exec && holder->closes_on_exec[name]) {
			holder->descriptors[name]->descriptors[process]--;
			holder->descriptors[name] = NULL;
		}
	}
	if (!is_exec)
		holder->descriptors[LINK_NAME] = NULL;
	for (size_t i = model->events.count; i--;) {
		struct event *event = model->events.items[i];
		struct ring *ring = event->ring;

		if (!is_exec)
			event->descriptors[process] = 0;
		while (event->mappings[process])
			unmap_ring(model, event, process);
		release_if_unused(model, event);
		if (!is_blind(model, BLIND_DYING_RING, ring && event->ring != ring))
			continue;
		ring->is_opaque = true;
		for_each_event(other, model)
			other->lost.least = 0;
	}
}
