/* Races: what holds for every interleaving. */
#include "model/internal.h"

static bool switches(const struct op *op)
{
	return op->kind == OP_ENABLE || op->kind == OP_DISABLE || op->kind == OP_REFRESH ||
	       op->kind == OP_ENABLE_OWN || op->kind == OP_DISABLE_OWN;
}

/* Whatever an operation of the race changes is unknown from the race's start. */
static void contest(struct model *model, const struct op *op)
{
	if (op->kind == OP_MOVE)
		model->actors[op->actor].cpu = UNKNOWN_CPU;
	if (!switches(op) && op->kind != OP_PERIOD)
		return;
	for_each_event(event, model) {
		if (!op_reaches(model, op, event))
			continue;
		if (switches(op)) {
			event->racers |= BIT(op->actor);
			event->is_in_error = both(event->is_in_error, MAYBE);
		}
		if (op->kind == OP_REFRESH && is_sampling(event) && !event->attr.inherit) {
			event->event_limit++;
			event->event_limit_is_unknown = true;
		}
		if (op->kind == OP_PERIOD) {
			event->period_is_unknown = true;
			for_each_in_array(child, event->children)
				child->period = 0;
		}
	}
}

static void begin_race(struct model *model, size_t first, size_t end)
{
	const struct op *ops = model->program->items;

	/* It may begin at any time after the operation before it did. */
	model_step(model, first ? first - 1 : 0);
	for (size_t index = first; index < end; index++) {
		model_lose_if(model, BLIND_WILD_RACE, !op_is(&ops[index], RACES_TAMELY));
		contest(model, &ops[index]);
	}
	for_each_event(event, model) {
		/* A cgroup's events may wait while the race reschedules others. */
		if (event->racers)
			model->rescheduled_at = model->now.step;
		if (event->event_limit) {
			event->event_limit_is_unknown = true;
			event->racers = UINT64_MAX;
		}

		/* A member that is enabled may wait, so say now that it may. */
		for_each_bit(actor, event->covers)
			if (event->racers && event->leader)
				switch_child(model, event, actor,
					     either(event->children[actor].is_on, MAYBE));
	}
	model_settle(model);
	model->is_racing = true;
}

static void end_race(struct model *model, size_t first, size_t end)
{
	const struct op *ops = model->program->items;

	for (size_t index = first; index < end; index++)
		observe(model, index);
	model->is_racing = false;
	for (size_t index = first; index < end; index++)
		if (ops[index].kind == OP_MOVE && model_result(model, index) >= 0)
			model->actors[ops[index].actor].cpu = (int)ops[index].arg[0];
	for_each_event(event, model) {
		for_each_bit(actor, event->covers)
			if (count_bits(event->racers) > 1)
				event->children[actor].is_on = MAYBE;
		event->racers = 0;
	}
	compete_for_counters(model);
	watch_callchains(model);
}

size_t run_race(struct model *model, size_t first)
{
	struct turn turn = { .end = first };

	program_next_turn(model->program, &turn);
	begin_race(model, first, turn.end);
	for (size_t index = first; index < turn.end; index++) {
		if (op_is(&model->program->items[index], IS_WORKLOAD))
			run_workload(model, index);
		else
			model_perform(model, index);
	}
	end_race(model, first, turn.end);
	return turn.end;
}
