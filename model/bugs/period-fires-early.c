#include "model/hook.h"

/* What hw.last_period may be, for each task's event that a PERIOD met running. */
struct stale {
	struct range period[MAX_ACTORS];
	uint64_t new_period;
	uint32_t since;
};

/* Any rescheduling puts the period right, and no program controls that. */
static bool is_stale(const struct stale *stale, const struct event *event, int actor)
{
	const struct child_event *child = &event->children[actor];

	return stale->period[actor].most && child->scheduled_at <= stale->since &&
	       (!child->period || child->period == stale->new_period);
}

static bool note_old_period(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->op->kind != OP_PERIOD || !event || event_workload(event) == OP_KINDS ||
	    event->encoding || model_expect(scene->model, scene->op).must_fail)
		return false;

	struct stale *stale = bug_memo(scene, event, sizeof(*stale));
	for_each_bit(actor, event->covers) {
		uint64_t period = event->children[actor].period;
		struct range old = period ? exactly(period) : (struct range){ 1, UNBOUNDED };

		if (is_stale(stale, event, actor))
			old = range_hull(old, stale->period[actor]);
		/* A hit that only may have come has left an earlier period in the phase. */
		if (event->children[actor].spare_overflows)
			old = range_hull(old, event->children[actor].phase.left);
		stale->period[actor] = child_is_enabled(event, actor) == NO ? exactly(0) : old;
	}
	stale->new_period = MIN((uint64_t)scene->op->arg[ARG_VALUE], UNBOUNDED);
	stale->since = scene->model->now.step;
	return true;
}

/* The second overflow of a hit is held against all those of its tick. */
static bool may_throttle(const struct scene *scene)
{
	uint64_t rate = least_sample_rate(scene->model);

	return rate < USUAL_SAMPLE_RATE || scene->event->ever_counted.most >= rate / HIGHEST_HZ - 2;
}

/* The first hit overflows, and the next overflow is one old period after the PERIOD. */
static void fork_phase(struct scene *scene, struct child_event *child, int actor)
{
	struct stale *stale = bug_memo(scene, scene->event, sizeof(*stale));
	struct range old = stale->period[actor];

	/* With a period of 1, the kernel does not look at what is left. */
	if (child->period == 1 || !is_stale(stale, scene->event, actor))
		return;
	stale->period[actor] = exactly(0);
	scene->model->went_by_chance = true;
	if (scene->signal_in > 1 && child->drops_samples == NO)
		return;
	if (old.least == 1 && may_throttle(scene))
		child->period = 0; /* two overflows on one hit may throttle it */
	else if (!is_exact(old) || !is_exact(child->phase.left))
		blur_phase(child, old.most);
	else if (old.most == 1)
		child->rival = (struct phase){ exactly(1), 2, { 0, 1 } };
	else
		child->rival = (struct phase){ exactly(1), 1, { old.most - 1 } };
}

/* Two overflows on the first hit may stop the group, which must be known before that hit. */
static bool settle(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->has_met && may_throttle(scene)) {
		const struct stale *stale = bug_memo(scene, event, sizeof(*stale));

		for_each_bit(actor, event->covers)
			if (is_stale(stale, event, actor) && stale->period[actor].least == 1)
				throttle_group(scene->model, event);
	}
	/* Another task may take the period along. */
	if (scene->has_met && event->is_context_swapped && count_bits(event->covers) > 1)
		for_each_bit(actor, event->covers)
			fork_phase(scene, &event->children[actor], actor);
	return false;
}

static bool fire(struct scene *scene)
{
	struct child_event *child = event_child(scene->event, scene->actor);

	if (scene->has_met)
		fork_phase(scene, child, (int)(child - scene->event->children));

	/* A signal tells the two apart. */
	if (scene->signal_in && child->rival.left.most && child->drops_samples == NO &&
	    child->rival.left.most != child->phase.left.most) {
		if (scene->signal_in == child->rival.left.most)
			child->phase = child->rival;
		if (scene->signal_in != UNBOUNDED)
			child->rival = (struct phase){ 0 };
	}
	return false;
}

const struct known_bug period_fires_early = {
	.name = "period-fires-early",
	.symptom =
		"after IOC_PERIOD on a running software event, the next hit overflows, and the old period is used once more",
	.cause =
		"__perf_event_period() zeroes period_left and leaves last_period; perf_swevent_start() does not set a new period, as perf_swevent_add() does",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "begin the new period on `PERF_EF_RELOAD`. Passes.",
	.on = { [BEFORE_OP] = note_old_period, [ON_SETTLE] = settle, [ON_HIT] = fire },
};
