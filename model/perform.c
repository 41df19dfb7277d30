/* Hands one operation to the file that knows it. */
#include <errno.h>

#include "model/hook.h"
#include "program/expect.h"
#include "program/raw.h"

static bool can_fault(const struct op *op)
{
	return op->kind == OP_MMAP || op->kind == OP_MMAP_AUX || op_is(op, ON_MAPPING) ||
	       (op->kind >= OP_FORK && op->kind != OP_MOVE) || op->kind == OP_RESOURCES ||
	       op->kind == OP_FDINFO || op_is_raw(op) ||
	       (op->kind >= OP_MAP_FILE && op->kind != OP_COLD && op->kind < OP_FORK);
}

static void apply_to_event(struct model *model, const struct op *op, struct event *event)
{
	int64_t name = op->arg[ARG_EVENT];

	switch (op->kind) {
	case OP_CLOSE:
		close_event(model, op->actor, name);
		break;
	case OP_DUP:
		name_event(model, op->actor, op->arg[ARG_VALUE], event);
		break;
	case OP_SEND:
		model->in_flight = event;
		break;
	case OP_MMAP:
		map_ring(model, op, event);
		break;
	case OP_MMAP_AUX:
		map_aux_area(model, op, event);
		break;
	case OP_MUNMAP:
		if (!op->arg[MUNMAP_AUX])
			process_of(model, op->actor)->mappings[name] = NULL;
		else if (event->ring)
			unmap_aux_area(model, event->ring);
		unmap_ring(model, event, model->task_set.process[op->actor]);
		release_if_unused(model, event);
		break;
	case OP_BPF_OUTPUT:
		output_by_bpf(model, event, op->actor);
		break;
	default:
		control_event(model, op, event);
	}
}

static void apply(struct model *model, const struct op *op, const struct expectation *expectation)
{
	int actor = op->actor;

	switch (op->kind) {
	case OP_OPEN:
		open_event(model, op, expectation);
		break;
	case OP_RECEIVE:
		name_event(model, actor, op->arg[ARG_EVENT], model->in_flight);
		model->in_flight = NULL;
		break;
	case OP_UNLINK_BPF:
		if (model_event(model, actor, LINK_NAME))
			close_event(model, actor, LINK_NAME);
		break;
	case OP_ASLEEP:
		look_at_sleeper(model, model->now.op);
		break;
	case OP_ENABLE_OWN:
	case OP_DISABLE_OWN:
		control_each(model, op);
		break;
	case OP_CLOCK:
		*vector_add(&model->clock_readings) = model->now;
		break;
	case OP_SPIN:
		timeline_prove(model, actor);
		count_cycles(model, actor);
		break;
	case OP_TICKS:
		note_ticks(model, actor);
		count_ticks(model, op);
		break;
	case OP_NAP:
		count_switch(model, actor, false);
		note_scheduled_in(model, actor);
		break;
	case OP_FAIL_NTH:
		model->actors[actor].injects_faults = op->arg[0];
		break;
	case OP_TRY_FORK:
		model_lose_if(model, BLIND_FORK_SURVIVED, true);
		break;
	default:
		task_operation(model, op);
	}
}

/* A call that fails changes nothing. */
static void apply_failure(struct model *model, const struct op *op, struct event *event)
{
	if (op_new_name(op) != NONE)
		name_event(model, op->actor, op_new_name(op), NULL);
	else if (op->kind == OP_TRY_FORK)
		abort_fork(model, op->actor);
	else
		model_lose_if(model, BLIND_TASK_OP_FAILED,
			      !op_is_on_event(op) && op->kind != OP_MOVE && op->kind != OP_SYSCTL &&
				      op->kind != OP_PIN);
	if (op->kind == OP_OPEN)
		event = model_event(model, op->actor, op->arg[OPEN_GROUP]);
	if (event)
		event_note(event, IN_VAIN, op->kind);
}

/* NULL if it failed, or if the model has lost track. */
static struct event *subject_after_open(struct model *model, const struct op *op)
{
	struct event *event = model_event(model, op->actor, op->arg[ARG_EVENT]);

	return event && event->opened_at == model->now.op ? event : NULL;
}

/* For want of a mapping that it can use. */
static bool is_skipped(const struct model *model, const struct op *op)
{
	if (!op_is(op, ON_MAPPING) && op->kind != OP_MMAP_AUX)
		return false;

	const struct event *event = model_mapped_event(model, op->actor, op->arg[ARG_EVENT]);
	if (!event || !event->ring)
		return !event;
	if (op->kind == OP_DRAIN_AUX || (op->kind == OP_MUNMAP && op->arg[MUNMAP_AUX]))
		return !event->ring->aux.size;
	return (op->kind == OP_MMAP_AUX && event->ring->is_read_in_place) ||
	       (op->kind == OP_USER_READ && !counter_is_own(&event->open, op->actor));
}

static int64_t likely_result(struct model *model, const struct op *op, struct event *event,
			     const struct expectation *expectation)
{
	if (is_skipped(model, op))
		return NOT_MAPPED;
	if (expectation->must_fail)
		return -expectation->errors[0];
	if (expectation->is_unknown && op->pin && !model->trace &&
	    program_expected_failure(model->program, model->now.op))
		return program_expected_failure(model->program, model->now.op);
	if (op->kind == OP_TRY_FORK && model->actors[op->actor].injects_faults)
		return -ENOMEM;
	return op->kind == OP_READ && event->is_in_error != YES ? read_size(model, event) : 0;
}

void model_perform(struct model *model, size_t index)
{
	const struct op *op = &model->program->items[index];
	struct event *event = model_subject(model, op);

	model_step(model, index);
	tell_bugs(model, BEFORE_OP, .event = event, .actor = op->actor);

	struct expectation expectation = model_expect(model, op);
	struct result *prediction = model_prediction(model, index);
	prediction->value = likely_result(model, op, event, &expectation);
	prediction->is_done = true;

	bool succeeded = model_result(model, index) >= 0;
	if (model->actors[op->actor].injects_faults)
		expect_injected_fault(&expectation, succeeded);

	bool is_told = op_is(op, CAN_FAIL) && op->kind < OP_FORK &&
		       model_result(model, index) != NOT_MAPPED;
	if (is_told)
		tell_fact(model, FACT_CALL, index, event, .call = &expectation);
	if (can_fault(op))
		count_noise(model, true);
	if (event)
		event->lingers |= op_is(op, HOLDS_IN_MAP);
	if (event && op->kind == OP_IOCTL)
		follow_raw_ioctl(model, op, event);
	if (!succeeded)
		apply_failure(model, op, event);
	else if (expectation.must_fail && (expectation.is_unknown || !is_told))
		model_lose_if(model, BLIND_ODD_SUCCESS, true);
	else if (expectation.must_fail)
		model->is_lost = true;
	else if (event)
		apply_to_event(model, op, event);
	else if (!op_is_on_event(op))
		apply(model, op, &expectation);
	tell_bugs(model, AFTER_OP,
		  .event = op->kind == OP_OPEN ? subject_after_open(model, op) : event,
		  .actor = op->actor, .has_failed = !succeeded);
	if (!model->is_racing)
		observe(model, index);
	task_set_apply(&model->task_set, op);
	if (can_fault(op))
		count_noise(model, true);
	model_settle(model);
}
