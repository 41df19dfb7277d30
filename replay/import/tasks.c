/* A trace's tasks, as actors. */
#include <search.h>
#include <signal.h>
#include <stdlib.h>

#include "replay/import/builder.h"

#define TOO_MANY_TASKS "more than 16 tasks are alive"

/* A task that found no name free. A thread's calls are made by the actor that started it. */
struct extra {
	int pid, deputy, deputy_pid;
};

static int compare_extras(const void *left, const void *right)
{
	const struct extra *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static struct extra *extra_of(const struct builder *builder, int pid)
{
	struct extra **found =
		tfind(&(struct extra){ .pid = pid }, &builder->scene.extras, compare_extras);

	return found ? *found : NULL;
}

void forget_extra_task(struct builder *builder, int pid)
{
	struct extra *extra = extra_of(builder, pid);

	if (extra)
		tdelete(extra, &builder->scene.extras, compare_extras);
	free(extra);
}

int actor_of(const struct builder *builder, int pid)
{
	for_each_bit(actor, builder->scene.task_set.born)
		if (pid > 0 && builder->scene.pids[actor] == pid)
			return actor;
	return NONE;
}

bool actor_lives(const struct builder *builder, int actor)
{
	return actor != NONE && builder->scene.task_set.alive & ~builder->scene.gone & BIT(actor);
}

bool task_is_known(const struct builder *builder, int pid)
{
	return actor_of(builder, pid) != NONE || extra_of(builder, pid);
}

void call_is_by(struct builder *builder, int pid)
{
	const struct extra *extra = extra_of(builder, pid);
	int actor = extra ? extra->deputy : actor_of(builder, pid);

	if (extra && actor != NONE && builder->scene.pids[actor] != extra->deputy_pid)
		actor = NONE;
	builder->call.actor = actor_lives(builder, actor) ? actor : NONE;
	if (builder->call.actor == NONE)
		call_left_out(builder, extra ? TOO_MANY_TASKS : "its task has ended");
	else if (extra)
		call_changed(builder, TOO_MANY_TASKS ", so another thread makes it");
}

/* Fresh names go first, and then each in its turn. */
static int unused_actor(struct scene *scene)
{
	int fresh = next_bit(~scene->task_set.born, 0);

	if (fresh < MAX_ACTORS)
		return fresh;
	for (int tries = 0; tries < MAX_ACTORS; tries++) {
		scene->next_actor = (scene->next_actor + 1) % MAX_ACTORS;
		if (!(scene->task_set.alive & BIT(scene->next_actor)))
			return scene->next_actor;
	}
	return NONE;
}

int build_task(struct builder *builder, int pid, bool is_thread)
{
	struct scene *scene = &builder->scene;
	int parent = builder->call.actor, earlier = actor_of(builder, pid);
	int actor = parent == NONE ? NONE : unused_actor(scene);

	forget_extra_task(builder, pid);
	if (earlier != NONE)
		scene->pids[earlier] = 0;
	if (actor == NONE || !build_simple(builder, is_thread ? OP_THREAD : OP_FORK, actor, 0)) {
		int deputy = is_thread ? parent : NONE;
		struct extra extra = { pid, deputy, deputy == NONE ? 0 : scene->pids[deputy] };

		tsearch(duplicate(&extra, sizeof(extra)), &scene->extras, compare_extras);
		call_left_out(builder, TOO_MANY_TASKS);
		return NONE;
	}
	scene->pids[actor] = pid;
	scene->gone &= ~BIT(actor);
	scene->racers &= ~BIT(actor);
	if (!is_thread)
		process_inherit(&builder->processes[actor], calling_process(builder));
	return actor;
}

void build_exit(struct builder *builder, bool ends_process)
{
	struct scene *scene = &builder->scene;
	int leader = scene->task_set.process[builder->call.actor];
	int actor = ends_process ? leader : builder->call.actor;
	struct op exit = op_new(OP_EXIT, actor);

	if (actor == 0) {
		scene->gone |= ends_process ? task_set_threads_of(&scene->task_set, 0) : BIT(0);
		call_left_out(builder, T0_STAYS);
		return;
	}
	if (scene->task_set.stopped & BIT(actor)) { /* only a signal can have ended it */
		builder->call.actor = 0;
		build_simple(builder, OP_KILL, leader, 0);
		return;
	}
	if (!ends_process && count_bits(task_set_ended_by(&scene->task_set, &exit)) > 1)
		call_changed(builder, "the other threads end with the first");
	if (actor == leader)
		build_drains(builder, NONE);
	build_op(builder, &exit);
}

void build_exec(struct builder *builder)
{
	struct op exec = op_new(OP_EXEC, builder->call.actor);
	const char *objection = task_set_objection(&builder->scene.task_set, &exec);

	if (!builder->scene.has_begun) {
		call_left_out(builder, TOO_EARLY);
	} else if (objection) {
		call_left_out(builder, objection);
	} else {
		build_drains(builder, NONE);
		build_closes_for_exec(builder);
		build_simple(builder, OP_EXEC, 0, 0);
	}
}

void build_signal(struct builder *builder, int pid, int64_t signal)
{
	int actor = actor_of(builder, pid);

	if (signal != SIGKILL && signal != SIGSTOP && signal != SIGCONT)
		call_left_out(builder, "only SIGKILL, SIGSTOP and SIGCONT have an operation");
	else if (!actor_lives(builder, actor))
		call_left_out(builder, NO_TARGET);
	else
		build_simple(builder,
			     signal == SIGKILL	 ? OP_KILL
			     : signal == SIGSTOP ? OP_STOP
						 : OP_CONTINUE,
			     builder->scene.task_set.process[actor], 0);
}

void build_affinity(struct builder *builder, int pid, uint64_t cpus, int64_t lowest)
{
	int actor = pid ? actor_of(builder, pid) : builder->call.actor;
	bool is_beyond = lowest > 1;

	if (!actor_lives(builder, actor)) {
		call_left_out(builder, NO_TARGET);
	} else if (lowest < 0 || (is_beyond && builder->call.outcome != OUTCOME_SUCCESS)) {
		call_left_out(builder, "it allows neither of the guest's CPUs");
	} else if ((cpus & 3) == 3) {
		call_left_out(builder, "it allows both of the guest's CPUs");
	} else {
		struct op move = op_with(OP_MOVE, actor, lowest % 2);

		if (is_beyond)
			call_changed(builder, CPU_FOLDED);
		build_op(builder, &move);
	}
}
