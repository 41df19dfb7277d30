/*
 * Races. Of a tame one, what holds for every interleaving is predicted. A short one that is not
 * tame is followed as it is written, and the judge tries its other orders.
 */
#include "model/internal.h"
#include "model/model.h"
#include "program/order.h"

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

static bool switches_several(const struct op *op)
{
	return op->kind == OP_ENABLE_OWN || op->kind == OP_DISABLE_OWN ||
	       ((op->kind == OP_ENABLE || op->kind == OP_DISABLE) && op->arg[ARG_VALUE]);
}

/*
 * perf_event_for_each() and prctl take one event after another, between which an exec may enable
 * them all. A process's descriptors, its mappings and the actors' names for them also change one
 * after another, and copy_process() copies them so. A third call may see that a rival still holds
 * the file that was closed, or take its number. A thread may be killed before it can exit.
 */
static bool may_interleave(const struct model *model, const struct op *op, const struct op *rival,
			   bool has_third)
{
	const op_set mapping = KIND(OP_MMAP) | KIND(OP_MUNMAP);
	const uint8_t *process = model->task_set.process;

	if (op->actor == rival->actor)
		return false;
	if (switches_several(op) && (rival->kind == OP_EXEC || switches_several(rival)))
		return true;
	return process[op->actor] == process[rival->actor] &&
	       ((op->kind == OP_CLOSE && has_third) ||
		(op->kind == OP_EXIT &&
		 (rival->kind == OP_EXEC ||
		  (rival->kind == OP_EXIT && process[rival->actor] == rival->actor))) ||
		(op->kind == OP_FORK && (rival->kind == OP_OPEN || rival->kind == OP_CLOSE)) ||
		(KIND(op->kind) & mapping && KIND(rival->kind) & mapping &&
		 op->arg[ARG_EVENT] == rival->arg[ARG_EVENT]));
}

/* The judge tries the orders of one race only. */
static bool is_ordered(const struct model *model, struct turn race)
{
	const struct op *ops = model->program->items;
	struct order order;

	if (model->has_had_ordered_race || !order_of_race(model->program, race, &order))
		return false;
	for (size_t op = 0; op < order.count; op++)
		for (size_t rival = 0; rival < order.count; rival++)
			if (may_interleave(model, &ops[order.place[op]], &ops[order.place[rival]],
					   order.count > 2))
				return false;
	return true;
}

bool model_can_follow_race(const struct model *model)
{
	struct turn race = { .end = model->next_op };

	return program_next_turn(model->program, &race) &&
	       (race_is_tame(model->program, race) || is_ordered(model, race));
}

/* Any of their hits may fall between two calls, or be missed within one: see counts(). */
static void run_racing_work(struct model *model, struct turn race)
{
	for (size_t index = race.first; index < race.end; index++) {
		const struct op *op = &model->program->items[index];

		if (op_is(op, IS_WORKLOAD) && model->task_set.alive & BIT(op->actor))
			run_workload(model, index);
	}
}

/* A spin overlaps the others, and so proves nothing. */
static void run_in_order(struct model *model, struct turn race)
{
	model->has_had_ordered_race = true;
	run_racing_work(model, race);
	for (size_t index = race.first; index < race.end; index++) {
		const struct op *op = &model->program->items[index];

		if (op_only_delays(op) || op_is(op, IS_WORKLOAD)) {
			model_prediction(model, index)->is_done = true;
			continue;
		}
		model_perform(model, index);
		run_racing_work(model, race);
	}

	/* An exec or a fork goes on faulting after it has taken effect. */
	count_noise(model, true);
	model_settle(model);
}

size_t run_race(struct model *model, size_t first)
{
	struct turn turn = { .end = first };

	program_next_turn(model->program, &turn);
	if (is_ordered(model, turn)) {
		run_in_order(model, turn);
		return turn.end;
	}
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
