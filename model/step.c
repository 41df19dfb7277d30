/* From one step of a run to the next. */
#include "model/hook.h"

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

struct observation observation_now(const struct model *model, size_t index, enum channel channel)
{
	struct moment now = { model->now.step, (uint32_t)index };

	return (struct observation){ .channel = channel,
				     .op = index,
				     .actor = model->program->items[index].actor,
				     .start = now,
				     .end = now };
}

struct result *model_prediction(struct model *model, size_t op)
{
	while (model->predicted.count <= op)
		vector_add(&model->predicted);
	return &model->predicted.items[op];
}

int64_t model_result(const struct model *model, size_t op)
{
	return (model->trace ? model->trace->results : model->predicted.items)[op].value;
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
