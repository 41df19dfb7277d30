/* Fork, exec, exit, and where actors run. */
#include <string.h>

#include "model/hook.h"

static bool asks_to_pass_on(const struct event *event, bool is_thread)
{
	return event->attr.inherit && (is_thread || !event->attr.inherit_thread);
}

/* The leader decides for its group. A member that is beyond the model may have left that. */
static bool passes_on(struct event *event, bool is_thread)
{
	return asks_to_pass_on(leader_of(event), is_thread) ||
	       (event->is_opaque && asks_to_pass_on(event, is_thread));
}

/* A context whose every event was inherited is a clone, and may be swapped with its parent. */
static bool makes_clone(struct model *model, int parent, bool is_thread, bool on_pmu)
{
	for_each_event(event, model)
		if (is_in_task(event, parent) && !passes_on(event, is_thread) &&
		    !event->is_opaque &&
		    (event->shares_pmu == on_pmu || !model->ways.has_context_per_pmu))
			return false;
	return true;
}

/* The state comes from the forking task's child event; all else from the original. */
static void inherit(struct event *event, int parent, int task, bool is_clone)
{
	struct child_event *child = &event->children[task];
	const struct child_event *original = &event->children[event->task];

	*child = (struct child_event){
		.is_on = event->children[parent].is_on,
		.enables_on_exec = original->enables_on_exec,
		.drops_samples = original->drops_samples,
	};
	start_period(event, child);
	event->covers |= BIT(task);
	event->children_ever++;
	event->is_context_swapped |= is_clone;
	event->is_vague |= is_clone;
	event_note(event, ON_ITS_HEIR, OP_FORK);
}

static void copy_descriptors(struct model *model, int parent, int task)
{
	const struct actor *from = process_of(model, parent);
	struct actor *to = &model->actors[task];

	memcpy((void *)to->descriptors, (const void *)from->descriptors, sizeof(to->descriptors));
	memcpy(to->closes_on_exec, from->closes_on_exec, sizeof(to->closes_on_exec));
	for_each_event(event, model)
		event->descriptors[task] = event->descriptors[model->task_set.process[parent]];
}

static void start_actor(struct model *model, const struct op *op)
{
	int parent = op->actor, task = (int)op->arg[0];
	bool is_thread = op->kind == OP_THREAD;
	bool is_clone[2] = { makes_clone(model, parent, is_thread, false),
			     makes_clone(model, parent, is_thread, true) };
	bool cannot_prefault = model->task_set.unprivileged & BIT(parent);

	sideband(model, parent, PERF_RECORD_FORK, exactly(1));
	sideband(model, parent, PERF_RECORD_NAMESPACES, exactly(1));
	/* Its parent enters and leaves the namespace for its children. */
	if (op->arg[FORK_PID_NAMESPACE])
		sideband(model, parent, PERF_RECORD_NAMESPACES, exactly(2));
	model->actors[task].parent = model->task_set.process[parent];
	model->actors[task].memlock_kb = process_of(model, parent)->memlock_kb;
	model->actors[task].has_perfmon = model->actors[parent].has_perfmon;
	model->actors[task].cpu = model->actors[parent].cpu;
	model->actors[task].cgroup = model->actors[parent].cgroup;
	model->actors[task].faults_freely = cannot_prefault;
	for_each_event(event, model) {
		if (is_in_task(event, parent) && passes_on(event, is_thread))
			inherit(event, parent, task, is_clone[event->shares_pmu]);
		else if (is_in_task(event, parent) && event->attr.inherit)
			event_note(event, ON_ITS_HEIR, OP_FORK);
	}
	for_each_event(event, model)
		if (is_in_task(event, task) && is_clone[event->shares_pmu])
			tell_bugs(model, ON_CLONE, .event = event, .actor = task);
	if (is_thread)
		return;
	copy_descriptors(model, parent, task);

	/* The other threads run on while their pages are write-protected. */
	for_each_bit(thread, task_set_threads_of(&model->task_set, parent))
		model->actors[thread].faults_freely |= thread != parent || cannot_prefault;
}

/* The child events were made and freed, and the parent's pages may be write-protected. */
void abort_fork(struct model *model, int parent)
{
	for_each_bit(thread, task_set_threads_of(&model->task_set, parent))
		model->actors[thread].faults_freely = true;
	for_each_event(event, model) {
		if (!is_in_task(event, parent) || !passes_on(event, false))
			continue;
		event_note(event, IN_VAIN, OP_TRY_FORK);
		signal_perhaps(model, event);
		tell_bugs(model, ON_CHILD_END, .event = event, .actor = NONE);
	}
}

static void report_share(struct model *model, struct event *event, int actor, bool is_exit)
{
	struct burst record = { .event = event,
				.type = PERF_RECORD_READ,
				.actor = actor,
				.at = model->now,
				.count = 1,
				.share = event->children[actor].count };

	if (!event->attr.inherit_stat || !event->ring ||
	    (is_exit && ask_bugs(model, REPORTS_SHARE, event, actor, YES) == NO))
		return;
	if (event->is_vague)
		ring_write(model, event, PERF_RECORD_READ,
			   (struct range){ !event->is_context_swapped, 1 }, NULL);
	else
		ring_write(model, event, PERF_RECORD_READ, exactly(1), &record);
}

static void remove_child(struct model *model, struct event *event, int actor, bool is_exit)
{
	tell_bugs(model, ON_CHILD_END, .event = event, .actor = actor);
	signal_perhaps(model, event);
	if (event->is_context_swapped || actor != event->task) {
		report_share(model, event, actor, is_exit);
		range_add(&event->dead_count, event->is_vague ? range_if(MAYBE, event->ever_counted)
							      : event->children[actor].count);
	}
	event->covers &= ~BIT(actor);
	event->is_in_error = both(event->is_in_error, MAYBE);
	event->switched_at = model->now.step;
	if (!event->covers || (actor == event->task && !event->is_context_swapped))
		event->original_is_gone = YES;
	else if (event->is_context_swapped)
		event->original_is_gone = either(event->original_is_gone, MAYBE);
}

static void detach_events(struct model *model, int actor, enum op_kind change)
{
	sideband(model, actor, PERF_RECORD_EXIT, exactly(1));
	for_each_event(event, model) {
		if (event->owner == actor)
			event->owner = NONE;
		if (!is_in_task(event, actor))
			continue;
		remove_child(model, event, actor, true);
		event_note(event, change == OP_EXIT && event->attr.inherit ? ON_ITS_HEIR : ON_IT,
			   change);
	}
}

static void end_actors(struct model *model, uint64_t ended)
{
	for_each_bit(actor, ended) {
		const struct actor *state = &model->actors[actor];

		/* A stopped task has to run in order to die. */
		model->task_set.stopped &= ~BIT(actor);
		if (state->cgroup != NONE)
			model->haunted[state->cgroup] |=
				state->cpu == UNKNOWN_CPU ? BIT(GUEST_CPUS) - 1 : BIT(state->cpu);
	}
	count_noise(model, true);
	model_settle(model);
	for_each_bit(actor, ended)
		detach_events(model, actor, OP_EXIT);
	for_each_bit(actor, ended)
		if (model->task_set.process[actor] == actor)
			drop_holdings(model, actor, false);
	for_each_in_array(orphan, model->actors)
		if (orphan->parent != NONE && ended & BIT(orphan->parent))
			orphan->parent = NONE;
}

static void enable_on_exec(const struct model *model, struct event *event, int actor)
{
	struct child_event *child = &event->children[actor];

	child->is_on = either(child->is_on, child->enables_on_exec);
	if (child->enables_on_exec != NO) {
		event->is_in_error = both(event->is_in_error, MAYBE);
		event->is_on_unless_in_error = false;
		event->ever_allowed = UNBOUNDED;
		event->switched_at = model->now.step;
	}
	child->enables_on_exec = NO;
	event->attr_is_stale |= event->attr.enable_on_exec;
	if (!event->is_context_swapped || !event->attr.enable_on_exec)
		return;

	/* The spent flag may be the original's, or travel to another task. */
	for_each_in_array(other, event->children)
		other->enables_on_exec = MAYBE;
}

static void remove_on_exec(struct model *model, struct event *event, int actor)
{
	/* Kernels differ on whether the event stays in its group. */
	if (group_size(model, event) > 1)
		group_give_up(model, event, BLIND_REMOVED_ON_EXEC);
	remove_child(model, event, actor, false);
	if (event->original_is_gone == YES)
		event->owner = NONE;
	else if (event->original_is_gone == MAYBE)
		group_give_up(model, event, BLIND_REMOVED_ON_EXEC);
}

/*
 * An exec removes every sigtrap event, and perf_sigtrap() then drops what is still on its way. But
 * an actor blocks its signals first, and so keeps one that is sent before it enters the kernel.
 */
static struct range traps_through_exec(struct model *model, int actor)
{
	for_each_event(event, model) {
		if (!event->attr.sigtrap || !(event->is_opaque || event->covers & BIT(actor)))
			continue;
		if (event_is_noisy(model, event) || source_is_faults(event->source))
			return ANY_NUMBER;
	}
	return exactly(0);
}

static void exec(struct model *model, const struct op *op)
{
	int actor = op->actor;
	struct range traps = traps_through_exec(model, actor);

	count_exec(model, actor);
	model->rescheduled_at = model->now.step;
	end_actors(model, task_set_ended_by(&model->task_set, op));
	for_each_event(event, model) {
		if (!is_in_task(event, actor))
			continue;
		event_note(event, ON_IT, OP_EXEC);
		enable_on_exec(model, event, actor);
	}

	/* For a moment, the events that it enables compete with those that it removes. */
	model_settle(model);
	for_each_event(event, model)
		if (is_in_task(event, actor) && event->attr.remove_on_exec)
			remove_on_exec(model, event, actor);
	sideband(model, actor, PERF_RECORD_COMM, (struct range){ !op->arg[0], 1 });
	sideband(model, actor, PERF_RECORD_MMAP, (struct range){ !op->arg[0], UNBOUNDED });
	count_noise(model, true);
	model_settle(model);
	if (op->arg[0])
		detach_events(model, actor, OP_EXEC);
	drop_holdings(model, actor, true);
	model->actors[actor].faults_freely = model->task_set.unprivileged & BIT(actor);
	model->actors[actor].has_perfmon = false;
	for_each_event(event, model)
		if (event->signalled == actor)
			restart_signals(event);
	model->actors[actor].mailbox = (struct mailbox){ .overflows = ANY_NUMBER,
							 .traps = traps,
							 .is_mixed = true,
							 .has_other_causes = true,
							 .traps_are_mixed = true };
}

static void move(struct model *model, int actor, int cpu)
{
	int before = model->actors[actor].cpu;

	if (model->is_racing || before == cpu)
		return;
	if (before != UNKNOWN_CPU)
		count_switch(model, actor, true);
	model->actors[actor].cpu = cpu;
	if (before != UNKNOWN_CPU)
		note_scheduled_in(model, actor);
}

/* The events of a CPU that goes offline are taken out of their context for good. */
static void hotplug(struct model *model, bool is_online)
{
	model->second_cpu_is_offline = !is_online;
	if (is_online)
		return;
	model->has_had_hotplug = true;
	for_each_in_array(actor, model->actors)
		if (actor->cpu == 1)
			actor->cpu = UNKNOWN_CPU;
	for_each_event(event, model)
		if (event->task == NONE && event->cpu == 1)
			group_give_up(model, event, BLIND_OFFLINE_CPU);
}

void task_operation(struct model *model, const struct op *op)
{
	int value = (int)op->arg[0];

	model->migrations += op->kind == OP_MOVE;
	switch (op->kind) {
	case OP_FORK:
	case OP_THREAD:
		start_actor(model, op);
		break;
	case OP_EXIT:
	case OP_KILL:
		end_actors(model, task_set_ended_by(&model->task_set, op));
		break;
	case OP_EXEC:
		exec(model, op);
		break;
	case OP_STOP:
		for_each_bit(thread, task_set_threads_of(&model->task_set, value))
			note_scheduled_in(model, thread);
		break;
	case OP_MOVE:
		move(model, op->actor, value);
		break;
	case OP_JOIN:
		for_each_bit(thread, task_set_threads_of(&model->task_set, op->actor))
			model->actors[thread].cgroup = value;
		break;
	case OP_DROP_PRIVILEGE:
		model->actors[op->actor].has_perfmon = value == KEEPS_PERFMON;
		if (value == KEEPS_USER_NAMESPACE)
			sideband(model, op->actor, PERF_RECORD_NAMESPACES,
				 (struct range){ 1, UNBOUNDED });
		break;
	case OP_MEMLOCK:
		process_of(model, op->actor)->memlock_kb = (uint64_t)value;
		break;
	case OP_SYSCTL:
		model->sysctls[value] = (uint64_t)op->arg[ARG_VALUE];
		/* perf_copy_attr() puts it in place of a sample_max_stack of 0. */
		for_each_event(event, model)
			event->attr_is_stale |= value == SYSCTL_MAX_STACK;
		break;
	case OP_REPLUG:
		replug(model);
		break;
	case OP_PARANOID:
		model->paranoid = value;
		break;
	case OP_SAMPLE_RATE:
		model->sample_rate = (uint64_t)value;
		for_each(ring, &model->rings)
			(*ring)->highest_rate = MAX((*ring)->highest_rate, model->sample_rate);
		break;
	case OP_HOTPLUG:
		hotplug(model, value);
		break;
	default:
		sideband_of_operation(model, op);
	}
}
