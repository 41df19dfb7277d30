#include "replay/story.h"

#include "model/model.h"

/* The operation that opened the event which this one uses, or NONE. */
static int64_t subject_of(const struct model *model, size_t index)
{
	const struct op *op = &model->program->items[index];
	const struct event *event = model_subject(model, op);

	if (op->kind == OP_OPEN)
		return !model->trace || model->trace->results[index].value >= 0 ? (int64_t)index
										: NONE;
	return event ? (int64_t)event->opened_at : NONE;
}

/* The model takes a race, or a workload with its handlers, in one step. */
static void step(struct model *model, size_t index, size_t modelled)
{
	if (index < modelled)
		model_advance(model, index + 1);
}

static void choose_events(struct story *story, const int64_t *subjects, size_t program_size)
{
	enum {
		UNUSED,
		FOLLOWED,
		LEFT_OUT
	} *choices AUTO_FREE = allocate(program_size * sizeof(*choices));
	size_t followed = 0;

	for (size_t index = story->count; index--;) {
		if (subjects[index] == NONE || choices[subjects[index]] != UNUSED)
			continue;
		choices[subjects[index]] = followed++ < STORY_EVENTS ? FOLLOWED : LEFT_OUT;
	}
	for (size_t index = 0; index < program_size; index++)
		if (choices[index] == FOLLOWED)
			story->opens[story->event_count++] = (uint32_t)index;
	story->events_left_out = followed - story->event_count;
}

static bool may_be_counting(const struct event *event)
{
	for_each(span, &event->spans[MAY_BE_RUNNING])
		if (span->is_open)
			return true;
	return false;
}

static enum condition condition_of(const struct event *event)
{
	enum certainty is_on = NO;

	for_each_bit(actor, event->covers)
		is_on = either(is_on, event->children[actor].is_on);
	if (event->is_in_error == YES)
		return CONDITION_BROKEN;
	if (event->is_opaque || is_on == MAYBE)
		return CONDITION_UNKNOWN;
	if (is_on == NO)
		return event->covers ? CONDITION_HALTED : CONDITION_ORPHANED;
	return may_be_counting(event) ? CONDITION_ACTIVE : CONDITION_WAITING;
}

static enum condition event_condition(const struct model *model, uint32_t open, bool is_known,
				      enum condition before)
{
	for_each(event, &model->events)
		if ((*event)->opened_at == open)
			return is_known ? condition_of(*event) : CONDITION_UNKNOWN;
	/* One that a race closes is there until the race ends. */
	return is_known || before == CONDITION_ABSENT ? CONDITION_ABSENT : CONDITION_UNKNOWN;
}

static void tell(struct story *story, struct model *model, size_t modelled, const int64_t *subjects)
{
	struct task_set task_set = task_set_new();

	for (size_t index = 0; index < story->count; index++) {
		struct scene *scene = &story->scenes[index];

		step(model, index, modelled);
		task_set_apply(&task_set, &model->program->items[index]);
		for_each_bit(actor, task_set.alive)
			scene->actors[actor] =
				task_set.stopped & BIT(actor) ? CONDITION_HALTED : CONDITION_ACTIVE;

		bool is_known = !model->is_lost && model->next_op == index + 1;
		for (size_t lane = 0; lane < story->event_count; lane++) {
			if (story->opens[lane] <= index)
				scene->events[lane] = (uint8_t)event_condition(
					model, story->opens[lane], is_known,
					index ? scene[-1].events[lane] : CONDITION_ABSENT);
			if (subjects[index] == story->opens[lane])
				scene->touched |= (uint8_t)BIT(lane);
		}
	}
}

struct story story_of(const struct features *features, const struct program *program,
		      const struct trace *trace, size_t last)
{
	size_t modelled = trace ? trace_finished(trace, program) : program->count;
	struct story story = { .count = last < program->count ? last + 1 : program->count };

	if (!story.count)
		return story;

	AUTO_FREE int64_t *subjects = allocate(story.count * sizeof(*subjects));
	struct model *model = model_new(features, program, trace);
	for (size_t index = 0; index < story.count; index++) {
		subjects[index] = subject_of(model, index);
		step(model, index, modelled);
	}
	model_delete(model);
	choose_events(&story, subjects, program->count);

	story.scenes = allocate(story.count * sizeof(*story.scenes));
	model = model_new(features, program, trace);
	tell(&story, model, modelled, subjects);
	model_delete(model);
	return story;
}
