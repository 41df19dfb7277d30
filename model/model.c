/* Steps through a program. */
#include "model/model.h"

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
	model->actors[0].cgroup = model->actors[0].parent = NONE;
	model->actors[0].memlock_kb = USUAL_MEMLOCK_KB;
	model->task_set.unprivileged = omits(features, OMIT_PRIVILEGE);
	model->paranoid = is_host(features) ? (int64_t)features->host_paranoid : USUAL_PARANOID;
	model->sample_rate = USUAL_SAMPLE_RATE;
	for (enum sysctl sysctl = 0; sysctl < SYSCTLS; sysctl++)
		model->sysctls[sysctl] = USUAL_SYSCTL(sysctl);
	return model;
}

void model_delete(struct model *model)
{
	for_each(event, &model->ever_opened)
		event_free(*event);
	for_each(ring, &model->ever_mapped) {
		free((*ring)->bursts.items);
		free(*ring);
	}
	free((void *)model->events.items);
	free((void *)model->ever_opened.items);
	free((void *)model->lingering.items);
	free((void *)model->rings.items);
	free((void *)model->ever_mapped.items);
	free(model->predicted.items);
	memos_free(&model->memos);
	free(model->clock_readings.items);
	free(model);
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
	return op->kind == OP_OPEN || op->kind == OP_MMAP || op->kind == OP_MMAP_AUX ||
	       op->kind == OP_READ || op->kind == OP_SET_FILTER || op->kind == OP_TRY_FORK ||
	       op->kind == OP_FAIL_NTH;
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
