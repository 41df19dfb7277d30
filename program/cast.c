#include "program/cast.h"

struct cast cast_new(void)
{
	return (struct cast){ .born = BIT(0), .alive = BIT(0) };
}

uint64_t cast_threads_of(const struct cast *cast, int actor)
{
	uint64_t threads = 0;

	for_each_bit(other, cast->alive)
		if (cast->process[other] == cast->process[actor])
			threads |= BIT(other);
	return threads;
}

static bool leads_process(const struct cast *cast, int actor)
{
	return cast->process[actor] == actor;
}

uint64_t cast_ended_by(const struct cast *cast, const struct op *op)
{
	switch (op->kind) {
	case OP_EXIT:
		return leads_process(cast, op->actor) ? cast_threads_of(cast, op->actor)
						      : BIT(op->actor);
	case OP_EXEC:
		return cast_threads_of(cast, op->actor) & ~BIT(op->actor);
	case OP_KILL:
		return cast_threads_of(cast, (int)op->arg[0]);
	default:
		return 0;
	}
}

/* The other actors that the operation starts, stops, continues or ends. */
static uint64_t affected_by(const struct cast *cast, const struct op *op)
{
	if (op_is_birth(op))
		return BIT(op->arg[0]);
	if (op->kind == OP_STOP || op->kind == OP_CONTINUE)
		return cast_threads_of(cast, (int)op->arg[0]);
	return cast_ended_by(cast, op) & ~BIT(op->actor);
}

static const char *handler_objection(const struct cast *cast, const struct op *op)
{
	if (!cast->workload.is_open || cast->workload.actor != op->actor || op->race)
		return "a handler must follow a write, touch or call, outside any race";
	if (op->signal != cast->workload.signal && op->signal != cast->workload.signal + 1)
		return "handlers are numbered 1, 2, 3 and so on";
	return op_is(op, IN_HANDLER) ? NULL : "this operation cannot run in a handler";
}

static const char *signalling_objection(const struct cast *cast, const struct op *op)
{
	int target = (int)op->arg[0];

	if (!(cast->alive & BIT(target)) || !leads_process(cast, target))
		return "the signal's target must be a living child process";
	if (target == 0 || target == cast->process[op->actor])
		return "neither t0 nor the sender's own process can be signalled";
	return NULL;
}

static const char *own_objection(const struct cast *cast, const struct op *op)
{
	switch (op->kind) {
	case OP_OPEN:
		if (op->arg[OPEN_TARGET] >= 0 && !(cast->born & BIT(op->arg[OPEN_TARGET])))
			return "the target has not been started";
		return NULL;
	case OP_FORK:
	case OP_THREAD:
		return cast->alive & BIT(op->arg[0]) ? "that actor is alive already" : NULL;
	case OP_EXIT:
		return op->actor == 0 ? "t0 cannot exit: it ends the program" : NULL;
	case OP_EXEC:
		if (op->arg[0] && cast->unprivileged & BIT(op->actor))
			return "this needs the privilege that the actor has dropped";
		return leads_process(cast, op->actor) ? NULL
						      : "only a process's first thread can exec";
	case OP_KILL:
	case OP_STOP:
	case OP_CONTINUE:
		return signalling_objection(cast, op);
	default:
		return NULL;
	}
}

static const char *race_objection(const struct cast *cast, const struct op *op)
{
	if (!op->race || op->race != cast->race.number)
		return NULL;
	if (cast->race.affected & BIT(op->actor) ||
	    affected_by(cast, op) & (cast->race.racers | cast->race.affected))
		return "an actor that a race starts, stops or ends cannot otherwise take part in it";
	if (op->kind == OP_OPEN && op->arg[OPEN_TARGET] >= 0 &&
	    cast->race.affected & cast->alive & BIT(op->arg[OPEN_TARGET]))
		return "the target may not have started yet in this race";
	return NULL;
}

const char *cast_objection(const struct cast *cast, const struct op *op)
{
	if (!(cast->born & BIT(op->actor)))
		return "the actor has not been started";
	if (!(cast->alive & BIT(op->actor)))
		return "the actor has ended";
	if (cast->stopped & BIT(op->actor))
		return "the actor is stopped";
	if (op_is(op, PRIVILEGED) && cast->unprivileged & BIT(op->actor))
		return "this needs the privilege that the actor has dropped";
	if (op->signal)
		return handler_objection(cast, op);
	return own_objection(cast, op) ?: race_objection(cast, op);
}

void cast_step(struct cast *cast, const struct op *op)
{
	uint64_t affected = affected_by(cast, op);

	if (op->race != cast->race.number)
		cast->race.racers = cast->race.affected = 0;
	cast->race.number = op->race;
	cast->race.racers |= BIT(op->actor);
	cast->race.affected |= affected;

	cast->workload.is_open = op->signal || (op_is(op, IS_WORKLOAD) && !op->race);
	cast->workload.actor = op->actor;
	cast->workload.signal = op->signal;

	cast->alive &= ~cast_ended_by(cast, op);
	if (op_is_birth(op)) {
		cast->stopped &= ~affected;
		cast->unprivileged &= ~affected;
		cast->born |= affected;
		cast->alive |= affected;
		cast->process[op->arg[0]] =
			op->kind == OP_FORK ? (uint8_t)op->arg[0] : cast->process[op->actor];
		if (cast->unprivileged & BIT(op->actor))
			cast->unprivileged |= affected;
	} else if (op->kind == OP_STOP) {
		cast->stopped |= affected;
	} else if (op->kind == OP_CONTINUE) {
		cast->stopped &= ~affected;
	} else if (op->kind == OP_DROP_PRIVILEGE) {
		cast->unprivileged |= BIT(op->actor);
	}
}
