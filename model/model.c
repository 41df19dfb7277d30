/* Steps through a program, and hands each operation to the file that knows it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/hook.h"

#define DESCRIBE_BLIND_SPOT(spot, name, effect) { name, effect },
const struct blind_spot_spec blind_spots[BLIND_SPOT_COUNT] = { BLIND_SPOTS(DESCRIBE_BLIND_SPOT) };

static enum certainty probed(const struct features *features, enum feature way)
{
	return offers(features, way) ? YES : is_any_kernel(features) ? MAYBE : NO;
}

/* A trace from before they were probed may have gone either way, and the model allows for both. */
static bool has_old_way(const struct features *features, const char *way)
{
	return *features->old_ways ? strstr(features->old_ways, way) != NULL
				   : may_have_old_ways(features);
}

static struct ways ways_of(const struct features *features)
{
	return (struct ways){
		.has_context_per_pmu = has_old_way(features, CONTEXT_PER_PMU),
		.signals_filtered_overflows = has_old_way(features, FILTERED_SIGNALS),
		.signals_late = strstr(features->version, "PREEMPT_RT"),
		/* Its probe lowers the sample rate, which on a host is not ours to do. */
		.throttles_groups =
			is_host(features) ? MAYBE : probed(features, FEATURE_GROUP_THROTTLE),
		.reports_errors = probed(features, FEATURE_POLL_ERROR),
		.unshares_page = probed(features, FEATURE_UNSHARED_PAGE),
	};
}

struct model *model_new(const struct features *features, const struct program *program,
			const struct trace *trace)
{
	struct model *model = allocate(sizeof(*model));

	model->features = features;
	model->program = program;
	model->trace = trace;
	model->ways = ways_of(features);
	model->task_set = task_set_new();
	model->actors[0].cgroup = NONE;
	model->task_set.unprivileged = omits(features, OMIT_PRIVILEGE);
	model->paranoid = is_host(features) ? (int64_t)features->host_paranoid : USUAL_PARANOID;
	model->sample_rate = USUAL_SAMPLE_RATE;
	return model;
}

void memos_free(struct memos *memos)
{
	for_each(memo, memos)
		free(memo->data);
	free(memos->items);
}

void model_delete(struct model *model)
{
	for_each(event, &model->events)
		event_free(*event);
	for_each(event, &model->released)
		event_free(*event);
	for_each(ring, &model->rings) {
		free((*ring)->bursts.items);
		free(*ring);
	}
	free((void *)model->events.items);
	free((void *)model->released.items);
	free((void *)model->lingering.items);
	free((void *)model->rings.items);
	free(model->predicted.items);
	memos_free(&model->memos);
	free(model->clock_readings.items);
	free(model);
}

struct event *model_event(const struct model *model, int actor, int64_t name)
{
	return name == NONE ? NULL
			    : model->actors[model->task_set.process[actor]].descriptors[name];
}

struct event *model_mapped_event(const struct model *model, int actor, int64_t name)
{
	return model->actors[model->task_set.process[actor]].mappings[name];
}

void model_tell(struct model *model, struct fact fact)
{
	fact.model = model;
	if (!model->listener || model->is_lost)
		return;
	tell_bugs(model, ON_FACT, .event = (struct event *)fact.event, .fact = &fact);
	model->listener(model->context, &fact);
}

void model_lose_if(struct model *model, enum blind_spot spot, bool condition)
{
	if (is_blind(model, spot, condition && !model->is_lost))
		model->is_lost = model->has_given_up = true;
}

void model_step(struct model *model, size_t op)
{
	model->now.op = (uint32_t)op;
	model->now.step += !model->is_racing;
}

struct result *model_prediction(struct model *model, size_t op)
{
	while (model->predicted.count <= op)
		vector_add(&model->predicted);
	return &model->predicted.items[op];
}

/* Accounts for what can happen from now until the next operation takes effect. */
void model_settle(struct model *model)
{
	if (model->is_racing)
		return;
	compete_for_counters(model);
	count_noise(model, false);
	watch_clocks(model);
	for_each_event(event, model)
		tell_bugs(model, ON_SETTLE, .event = event);
	watch_callchains(model);
	for_each_event(event, model) {
		blur_periods(event);
		sideband_noise(model, event);
		timeline_update(model, event);
	}
}

static bool can_fault(const struct op *op)
{
	return op->kind == OP_MMAP || op_is(op, ON_MAPPING) ||
	       (op->kind >= OP_FORK && op->kind != OP_MOVE) || op->kind == OP_RESOURCES ||
	       op->kind == OP_FDINFO || op->kind == OP_FAIL_NTH;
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
	case OP_MMAP:
		map_ring(model, op, event);
		break;
	case OP_MUNMAP:
		process_of(model, op->actor)->mappings[name] = NULL;
		unmap_ring(model, event, model->task_set.process[op->actor]);
		release_if_unused(model, event);
		break;
	case OP_BPF_READ:
		event->lingers = true;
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
		break;
	case OP_NAP:
		count_switch(model, actor, false);
		note_scheduled_in(model, actor);
		break;
	case OP_RENAME:
		sideband(model, actor, PERF_RECORD_COMM, exactly(1));
		break;
	case OP_MAP_CODE:
		sideband_mapping(model, actor, true, exactly(1));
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

static void apply_failure(struct model *model, const struct op *op, struct event *event)
{
	if (op->kind == OP_OPEN)
		name_event(model, op->actor, op->arg[ARG_EVENT], NULL);
	else if (op->kind == OP_DUP)
		name_event(model, op->actor, op->arg[ARG_VALUE], NULL);
	else if (op->kind == OP_TRY_FORK)
		abort_fork(model, op->actor);
	else
		model_lose_if(model, BLIND_TASK_OP_FAILED,
			      !op_is_on_event(op) && op->kind != OP_MOVE);
	if (op->kind == OP_OPEN)
		event = model_event(model, op->actor, op->arg[OPEN_GROUP]);
	if (event)
		control_failed(op, event);
}

static struct event *subject_of(struct model *model, const struct op *op)
{
	if (op_is(op, ON_MAPPING))
		return model_mapped_event(model, op->actor, op->arg[ARG_EVENT]);
	return op_is_on_event(op) ? model_event(model, op->actor, op->arg[ARG_EVENT]) : NULL;
}

/* NULL if it failed, or if the model has lost track. */
static struct event *subject_after_open(struct model *model, const struct op *op)
{
	struct event *event = model_event(model, op->actor, op->arg[ARG_EVENT]);

	return event && event->opened_at == model->now.op ? event : NULL;
}

static int64_t likely_result(struct model *model, const struct op *op, struct event *event,
			     const struct expectation *expectation)
{
	struct event *members[MAX_MEMBERS];

	if ((op_is(op, ON_MAPPING) && !event) ||
	    (op->kind == OP_USER_READ && !counter_is_own(&event->open, op->actor)))
		return NOT_MAPPED;
	if (expectation->must_fail)
		return -expectation->errors[0];
	if (op->kind == OP_TRY_FORK && model->actors[op->actor].injects_faults)
		return -ENOMEM;
	if (op->kind != OP_READ || event->is_in_error == YES)
		return 0;
	return INT64_C(8) *
	       read_layout(event->attr.read_format, group_members(model, event, members)).words;
}

void model_perform(struct model *model, size_t index)
{
	const struct op *op = &model->program->items[index];
	struct event *event = subject_of(model, op);

	model_step(model, index);
	tell_bugs(model, BEFORE_OP, .event = event, .actor = op->actor);

	struct expectation expectation = model_expect(model, op);
	struct result *prediction = model_prediction(model, index);
	prediction->value = likely_result(model, op, event, &expectation);
	prediction->is_done = true;

	bool succeeded = (model->trace ? &model->trace->results[index] : prediction)->value >= 0;
	if (model->actors[op->actor].injects_faults)
		expect_injected_fault(&expectation, succeeded);
	if (op_is(op, CAN_FAIL) && op->kind < OP_FORK)
		model_tell(model, (struct fact){ .kind = FACT_CALL,
						 .op = index,
						 .event = event,
						 .call = &expectation });
	if (can_fault(op))
		count_noise(model, true);
	if (!succeeded) {
		apply_failure(model, op, event);
	} else if (expectation.must_fail) {
		model->is_lost = true;
	} else if (event) {
		apply_to_event(model, op, event);
	} else if (!op_is_on_event(op)) {
		apply(model, op, &expectation);
	}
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

/* The operation, or any in the race that it begins. */
static bool reuses_name(const struct model *model, const struct op *first)
{
	const struct op *end = model->program->items + model->program->count;

	for (const struct op *op = first;
	     op == first || (op < end && op->race && op->race == first->race); op++)
		if (task_set_reuses_name(&model->task_set, op))
			return true;
	return false;
}

/* These fail cleanly for want of memory. Any other may stop half-way, or fault again. */
static bool bears_injected_fault(const struct op *op)
{
	return op->kind == OP_OPEN || op->kind == OP_MMAP || op->kind == OP_READ ||
	       op->kind == OP_SET_FILTER || op->kind == OP_TRY_FORK || op->kind == OP_FAIL_NTH;
}

static bool injects_beyond_knowing(const struct model *model, const struct op *op)
{
	if (!op->race)
		return model->actors[op->actor].injects_faults && !bears_injected_fault(op);
	for_each_in_array(actor, model->actors)
		if (actor->injects_faults)
			return true;
	return false;
}

void model_advance(struct model *model, size_t end)
{
	while (model->next_op < end && !model->has_stopped) {
		size_t index = model->next_op;
		const struct op *op = &model->program->items[index];
		uint32_t since = model->now.step;

		model_lose_if(model, BLIND_INJECTED_FAULT, injects_beyond_knowing(model, op));
		if (reuses_name(model, op)) {
			model_lose_if(model, BLIND_NAME_REUSED, true);
			model->has_stopped = true;
		} else if (op->race) {
			model->next_op = run_race(model, index);
		} else if (op_is(op, IS_WORKLOAD)) {
			model->next_op = run_workload(model, index);
		} else {
			model_perform(model, index);
			model->next_op++;
		}
		if (!op->race)
			note_return_to_user(model, op->actor, since);
	}
}

struct trace model_predict(const struct features *features, const struct program *program)
{
	struct model *model = model_new(features, program, NULL);
	struct trace trace = trace_new(program->count);

	model_advance(model, program->count);
	for (size_t op = 0; op < program->count; op++)
		trace.results[op] = *model_prediction(model, op);
	model_delete(model);
	return trace;
}
