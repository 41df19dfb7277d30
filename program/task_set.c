#include "program/task_set.h"

#include "program/raw.h"

struct task_set task_set_new(void)
{
	return (struct task_set){ .born = BIT(0), .alive = BIT(0) };
}

uint64_t task_set_threads_of(const struct task_set *task_set, int actor)
{
	uint64_t threads = 0;

	for_each_bit(other, task_set->alive)
		if (task_set->process[other] == task_set->process[actor])
			threads |= BIT(other);
	return threads;
}

static bool leads_process(const struct task_set *task_set, int actor)
{
	return task_set->process[actor] == actor;
}

uint64_t task_set_ended_by(const struct task_set *task_set, const struct op *op)
{
	switch (op->kind) {
	case OP_EXIT:
		return leads_process(task_set, op->actor) ? task_set_threads_of(task_set, op->actor)
							  : BIT(op->actor);
	case OP_EXEC:
		return task_set_threads_of(task_set, op->actor) & ~BIT(op->actor);
	case OP_KILL:
		return task_set_threads_of(task_set, (int)op->arg[0]);
	default:
		return 0;
	}
}

/* The other actors that the operation starts, stops, continues or ends. */
static uint64_t affected_by(const struct task_set *task_set, const struct op *op)
{
	if (op_is_birth(op))
		return BIT(op->arg[0]);
	if (op->kind == OP_STOP || op->kind == OP_CONTINUE)
		return task_set_threads_of(task_set, (int)op->arg[0]);
	return task_set_ended_by(task_set, op) & ~BIT(op->actor);
}

static const char *handler_objection(const struct task_set *task_set, const struct op *op)
{
	if (!task_set->workload.is_open || task_set->workload.actor != op->actor || op->race)
		return "a handler must follow a workload, outside any race";
	if (op->signal != task_set->workload.signal && op->signal != task_set->workload.signal + 1)
		return "handlers are numbered 1, 2, 3 and so on";
	return op_is(op, IN_HANDLER) ? NULL : "this operation cannot run in a handler";
}

static const char *signalling_objection(const struct task_set *task_set, const struct op *op)
{
	int target = (int)op->arg[0];

	if (!(task_set->alive & BIT(target)) || !leads_process(task_set, target))
		return "the signal's target must be a living child process";
	if (target == 0 || target == task_set->process[op->actor])
		return "neither t0 nor the sender's own process can be signalled";
	return NULL;
}

/* The others have no pid there. */
static const char *namespace_objection(const struct task_set *task_set, const struct op *op)
{
	bool names_task = op->kind == OP_TRY_FORK || op->kind == OP_HOLD || task_set->awaits_exit;

	for (int arg = 0; arg < MAX_ARGS; arg++)
		names_task |= arg_is_actor(op, arg);
	if (names_task && task_set->confined & BIT(op->actor))
		return "an actor in a pid namespace cannot be held, start or name a task, or act right after an exit";
	if (op->kind == OP_FORK && op->arg[FORK_PID_NAMESPACE] &&
	    task_set->unprivileged & BIT(op->actor))
		return "this needs the privilege that the actor has dropped";
	return NULL;
}

static const char *own_objection(const struct task_set *task_set, const struct op *op)
{
	switch (op->kind) {
	case OP_SEND:
	case OP_RECEIVE:
		return op->race || task_set->has_sent == (op->kind == OP_SEND)
			       ? "send and receive take turns, outside any race"
			       : NULL;
	case OP_HOLD:
		return op->race && !task_set->has_held ? NULL : "a program has one hold, in a race";
	case OP_ASLEEP:
		return task_set->alive & BIT(op->arg[0]) ? NULL : "that actor is not alive";
	case OP_OPEN:
		if (op->arg[OPEN_TARGET] >= 0 && !(task_set->born & BIT(op->arg[OPEN_TARGET])))
			return "the target has not been started";
		return NULL;
	case OP_FORK:
	case OP_THREAD:
		return task_set->alive & BIT(op->arg[0]) ? "that actor is alive already" : NULL;
	case OP_EXIT:
		return op->actor == 0 ? "t0 cannot exit: it ends the program" : NULL;
	case OP_EXEC:
		if (op->arg[0] && task_set->unprivileged & BIT(op->actor))
			return "this needs the privilege that the actor has dropped";
		return leads_process(task_set, op->actor)
			       ? NULL
			       : "only a process's first thread can exec";
	case OP_KILL:
	case OP_STOP:
	case OP_CONTINUE:
		return signalling_objection(task_set, op);
	default:
		return raw_objection(op);
	}
}

static const char *race_objection(const struct task_set *task_set, const struct op *op)
{
	if (!op->race || op->race != task_set->race.number)
		return NULL;
	if (task_set->race.affected & BIT(op->actor) ||
	    affected_by(task_set, op) & (task_set->race.racers | task_set->race.affected))
		return "an actor that a race starts, stops or ends cannot otherwise take part in it";
	if (op->kind == OP_OPEN && op->arg[OPEN_TARGET] >= 0 &&
	    task_set->race.affected & task_set->alive & BIT(op->arg[OPEN_TARGET]))
		return "the target may not have started yet in this race";
	return NULL;
}

const char *task_set_objection(const struct task_set *task_set, const struct op *op)
{
	if (!(task_set->born & BIT(op->actor)))
		return "the actor has not been started";
	if (!(task_set->alive & BIT(op->actor)))
		return "the actor has ended";
	if (task_set->stopped & BIT(op->actor))
		return "the actor is stopped";
	if (op_is(op, PRIVILEGED) && task_set->unprivileged & BIT(op->actor))
		return "this needs the privilege that the actor has dropped";
	if (op->signal)
		return handler_objection(task_set, op);
	return own_objection(task_set, op) ?: namespace_objection(task_set, op) ?: race_objection(task_set, op);
}

void task_set_apply(struct task_set *task_set, const struct op *op)
{
	uint64_t affected = affected_by(task_set, op);

	if (op->race != task_set->race.number)
		task_set->race.racers = task_set->race.affected = 0;
	task_set->awaits_exit = op->kind == OP_EXIT || (task_set->awaits_exit && op->race &&
							op->race == task_set->race.number);
	task_set->has_sent ^= op->kind == OP_SEND || op->kind == OP_RECEIVE;
	task_set->has_held |= op->kind == OP_HOLD;
	task_set->race.number = op->race;
	task_set->race.racers |= BIT(op->actor);
	task_set->race.affected |= affected;

	task_set->workload.is_open = op->signal || (op_is(op, IS_WORKLOAD) && !op->race);
	task_set->workload.actor = op->actor;
	task_set->workload.signal = op->signal;

	task_set->alive &= ~task_set_ended_by(task_set, op);
	if (op_is_birth(op)) {
		task_set->stopped &= ~affected;
		task_set->unprivileged &= ~affected;
		task_set->confined &= ~affected;
		task_set->confined |= op->arg[FORK_PID_NAMESPACE] ? affected : 0;
		task_set->born |= affected;
		task_set->alive |= affected;
		task_set->process[op->arg[0]] =
			op->kind == OP_FORK ? (uint8_t)op->arg[0] : task_set->process[op->actor];
		if (task_set->unprivileged & BIT(op->actor))
			task_set->unprivileged |= affected;
	} else if (op->kind == OP_STOP) {
		task_set->stopped |= affected;
	} else if (op->kind == OP_CONTINUE) {
		task_set->stopped &= ~affected;
	} else if (op->kind == OP_DROP_PRIVILEGE) {
		task_set->unprivileged |= BIT(op->actor);
	}
}
