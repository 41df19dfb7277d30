/* Calls the known bugs that the model imitates, and after them its listener. */
#include "model/hook.h"

#include <stdlib.h>

void call_hooks(struct model *model, enum hook hook, struct scene *scene)
{
	struct event *event = scene->event;

	scene->model = model;
	scene->op = &model->program->items[scene->fact ? scene->fact->op : model->now.op];
	for_each_bug(bug) {
		if (!model->imitated->has[bug] || !known_bugs[bug]->on[hook])
			continue;
		scene->bug = bug;
		scene->has_met = event && event->met.has[bug];
		if (!known_bugs[bug]->on[hook](scene))
			continue;
		model->met.has[bug] = true;
		if (event)
			event->met.has[bug] = true;
	}
}

enum certainty ask_bugs(struct model *model, enum question question, struct event *event, int actor,
			enum certainty answer)
{
	if (!model->imitated)
		return answer;

	struct scene scene = {
		.event = event, .actor = actor, .question = question, .answer = answer
	};
	call_hooks(model, ON_QUESTION, &scene);
	return scene.answer;
}

bool bug_denies(struct scene *scene, enum question question)
{
	if (scene->question == question)
		scene->answer = NO;
	return scene->question == question;
}

bool bug_may_miss_hits(struct scene *scene)
{
	if (scene->question == SEES_HIT && scene->has_met)
		scene->answer = both(scene->answer, MAYBE);
	return false;
}

void *bug_memo(struct scene *scene, struct event *event, size_t size)
{
	struct memos *memos = event ? &event->memos : &scene->model->memos;

	for_each(memo, memos)
		if (memo->bug == scene->bug)
			return memo->data;
	return (*vector_add(memos) = (struct memo){ scene->bug, allocate(size) }).data;
}

bool bug_peek(struct scene *scene, struct value value, int64_t *number)
{
	return scene->model->trace && value_exists(value) &&
	       value_evaluate(value, scene->model->trace, number);
}

struct observation *scene_observation(const struct scene *scene)
{
	return scene->fact->kind == FACT_OBSERVATION ? scene->fact->observation : NULL;
}

struct interval *scene_interval(const struct scene *scene)
{
	return scene->fact->kind == FACT_INTERVAL ? scene->fact->interval : NULL;
}

bool may_be_interrupted(const struct model *model, struct event *event)
{
	const struct event *leader = leader_of(event);

	return event->was_multiplexed || (event->event_limit && event_is_noisy(model, event)) ||
	       (leader->event_limit && event_is_noisy(model, leader));
}

bool read_may_meet_switch(const struct scene *scene, const struct observation *read)
{
	return read && read->channel <= CHANNEL_GROUP_READ &&
	       may_meet_switch(scene->model, scene->event, read->actor);
}

void model_tell(struct model *model, struct fact fact)
{
	fact.model = model;
	if (!model->listener || model->is_lost)
		return;
	tell_bugs(model, ON_FACT, .event = (struct event *)fact.event, .fact = &fact);
	model->listener(model->context, &fact);
}

void memos_free(struct memos *memos)
{
	for_each(memo, memos)
		free(memo->data);
	free(memos->items);
}
