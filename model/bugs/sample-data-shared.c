#include "model/hook.h"

/* The wall clocks' readings from 2001 to 2096. */
#define EARLIEST_DATE (INT64_C(1000000000) * (int64_t)SECOND)
#define LATEST_DATE (4 * EARLIEST_DATE)

/*
 * Whether a sample that was sized for the other is too short: for more registers, or for the word
 * that empty-stack-overruns adds.
 */
static bool outgrows(const struct perf_attr *attr, const struct perf_attr *other)
{
	uint64_t both_have = attr->sample_type & other->sample_type;

	return (both_have & PERF_SAMPLE_STACK_USER && !other->sample_stack_user) ||
	       (both_have & PERF_SAMPLE_REGS_USER &&
		count_bits(attr->sample_regs_user) > count_bits(other->sample_regs_user)) ||
	       (both_have & PERF_SAMPLE_REGS_INTR &&
		count_bits(attr->sample_regs_intr) > count_bits(other->sample_regs_intr));
}

struct sharing {
	bool has_other_clock;
	uint32_t step; /* the last in which a hit may have been shared */
};

static bool meets_other_sampler(struct scene *scene)
{
	struct event *event = scene->event;
	struct ring *ring = event->ring;
	size_t largest = 0;

	if (!source_is_software(event->source) || source_is_clock(event->source) || !ring)
		return false;
	for_each_event(other, scene->model) {
		if (other == event || other->source != event->source || !is_sampling(other) ||
		    (!event_may_be_enabled(other) && !scene->model->is_racing))
			continue;
		largest += largest_record_size(&other->attr);
		ring->may_be_torn |= ring->is_backward && outgrows(&event->attr, &other->attr);
		MEMO(scene, event, struct sharing).has_other_clock |=
			attr_clock(&other->attr) != attr_clock(&event->attr);
	}
	if (!largest)
		return false;
	MEMO(scene, event, struct sharing).step = scene->model->now.step;
	event->spare_bytes = MAX(event->spare_bytes, largest);
	ring->largest_record =
		MAX(ring->largest_record, 2 * (largest + largest_record_size(&event->attr)));
	return true;
}

/* The callchain is the first event's too, deferred or not. */
static bool take_others_callchain(struct scene *scene)
{
	const struct event *event = scene->event;

	if (scene->question != DEFERS || !source_is_software(event->source) ||
	    source_is_clock(event->source))
		return false;
	for_each_event(other, scene->model) {
		if (other->source == event->source && is_sampling(other) &&
		    other->attr.sample_type & PERF_SAMPLE_CALLCHAIN &&
		    event_may_be_enabled(other) &&
		    event_defers(scene->model, other) != event_defers(scene->model, event)) {
			scene->answer = MAYBE;
			return true;
		}
	}
	return false;
}

static bool is_reading_of_some_clock(struct scene *scene)
{
	const struct fact *fact = scene->fact;
	int offset = record_offset(PERF_RECORD_SAMPLE, &scene->event->attr, PERF_SAMPLE_TIME);
	int64_t time;

	return offset && bug_peek(scene, field_of(fact, offset, 8, NULL), &time) &&
	       ((time >= 0 && time <= time_since_boot(scene->model, fact->op)) ||
		(time >= EARLIEST_DATE && time <= LATEST_DATE));
}

/* Ids are given out in turn, and an operation takes at most one for each event or slot. */
static bool take_others_fields(struct scene *scene)
{
	struct fact *fact = scene->fact;

	if (!scene->has_met)
		return false;
	if (fact->kind == FACT_IDENTITY && fact->identity->channel == CHANNEL_SAMPLE)
		fact->slack.above = fact->slack.below = (int64_t)fact->op * MAX_EVENTS;

	const struct sharing *sharing = &MEMO(scene, scene->event, struct sharing);
	if (fact->kind != FACT_RECORD ||
	    (fact->record->burst && fact->record->burst->at.step > sharing->step))
		return false;
	fact->record->layout = (struct sample_layout){ 0 };
	fact->record->may_have_other_stream = true;
	if (sharing->has_other_clock && is_reading_of_some_clock(scene))
		fact->record->clock_before = fact->record->clock_after = (struct value){ 0 };
	return false;
}

const struct known_bug sample_data_shared = {
	.name = "sample-data-shared",
	.symptom =
		"when two software events overflow on one hit, the second's sample has the first's id and time, and a size that includes the first's fields",
	.cause =
		"do_perf_sw_event() hands every event the same perf_sample_data, and perf_prepare_sample() keeps what is already in it",
	.other_witnesses = { "sample-data-shared-registers" },
	.releases = { .has = "6.12.43 6.12.111 6.12.113 6.12.122 6.16.3 6.17.13 6.18.15 6.19.6"
			     " 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8",
		      .lacks = "5.10.223 6.1.170 6.1.195 6.12.123 7.3.11",
		      .fixed_in = "7.5" },
	.fix = { "a3c976da55a8", "perf/core: Fix perf_sample_data reuse across software events" },
	.notes =
		"Earlier report: fixed in the tip tree in November 2026 by Usama Arif, and marked for stable: a3c976da55a8, [\"perf/core: Fix perf_sample_data reuse across software events\"](https://patch.msgid.link/20261119211235.99805-2-usama.arif@linux.dev). It blames bb447c27a467.",
	.on = { [ON_HIT] = meets_other_sampler,
		[ON_QUESTION] = take_others_callchain,
		[ON_FACT] = take_others_fields },
};
