#include "model/hook.h"

static bool note_race(struct scene *scene)
{
	struct model *model = scene->model;

	if (scene->has_failed || (scene->op->kind != OP_MMAP && scene->op->kind != OP_RESET))
		return false;
	for_each_event(event, model) {
		bool may_change = event->attr.inherit_stat || event_may_be_enabled(event);

		if (scene->op->kind == OP_MMAP
			    ? event != scene->event || event->page_refreshed.op != model->now.op
			    : !op_reaches(model, scene->op, event))
			continue;
		MEMO(scene, event, bool) =
			scene->op->race || may_be_interrupted(model, event) ||
			(event->encoding && is_sampling(event)) ||
			(may_change && may_meet_switch(model, event, scene->actor));
	}
	return false;
}

/* Each value is of some moment of the event's life; a counter's offset, of another period. */
static bool mix_values(struct scene *scene)
{
	struct observation *page = scene_observation(scene);
	struct event *event = scene->event;

	if (!is_from_page(page) || !event->page_is_from_call || !MEMO(scene, event, bool))
		return false;

	int64_t time = most_time(scene->model, event, page->op);
	int64_t count = most_count(scene->model, event, page->op) +
			(page->channel == CHANNEL_COUNTER ? INT64_C(1) << 32 : 0);
	for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
		page->error[quantity].above += quantity == COUNT ? count : time;
		page->error[quantity].below += quantity == COUNT ? count : time;
	}
	page->skew += time;
	return true;
}

const struct known_bug page_update_races = {
	.name = "page-update-races",
	.symptom =
		"after an mmap or a RESET that an interrupt or another CPU met, the user page mixes older and newer values",
	.cause =
		"perf_mmap() and _perf_event_reset() call perf_event_update_userpage() with interrupts on and without the context's lock. So it can nest, and can read times that another CPU is changing",
	.is_erratic = true,
	.releases = { .has = "6.12.122" },
	.trial_fix =
		"take that lock in both. The long program showed it in 200 of 300 runs without the fix, and in none with it.",
	.notes =
		"6.1 has the same code, and was not seen to fail. The witness is for arm64: repeat its last three lines 300 times to see it. On x86-64 it has shown in campaigns, and never again on replay.",
	.on = { [AFTER_OP] = note_race, [ON_FACT] = mix_values },
};
