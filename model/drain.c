/* What a drain should find in a ring, and where each record came from. */
#include <string.h>

#include "model/hook.h"

/* Looked at in each drain, where no workload accounts for them. */
enum {
	LOOSE_SAMPLES = 4,
	LOOSENED_SAMPLES = 256, /* if that may be a known bug's doing */
};

struct drain {
	struct model *model;
	struct ring *ring;
	size_t op;
	const struct records *records; /* NULL when predicting */
	struct premises premises;      /* under which no record is missing */
};

static struct value clock_reading(const struct model *model, clockid_t clock, uint32_t step,
				  bool is_after)
{
	struct value value = { 0 };

	for_each(reading, &model->clock_readings) {
		if (model->program->items[reading->op].arg[0] != clock ||
		    (reading->step > step) != is_after)
			continue;
		value = word_of(reading->op, 0, "time");
		if (is_after)
			break;
	}
	return value;
}

static void bracket_time(const struct model *model, const struct event *event,
			 const struct observation *when, struct record_fact *record)
{
	clockid_t clock = attr_clock(&event->attr);

	if (clock == CLOCK_MONOTONIC) {
		record->clock_before = value_of(VALUE_BEGIN, when->start.op);
		record->clock_after = value_of(VALUE_END, when->end.op);
	} else {
		record->clock_before = clock_reading(model, clock, when->start.step, false);
		record->clock_after = clock_reading(model, clock, when->end.step, true);
	}
}

/* Without a cause, what is known of the event may still say where the record was written. */
static void place_record(const struct event *event, struct record_fact *record)
{
	const struct burst *cause = record->burst;
	bool has_one_task = event->task != NONE && event->children_ever == 1 &&
			    !is_about_its_task(event) && !event->leader && !event->was_ever_stopped;

	record->actor = cause ? cause->actor : has_one_task ? event->task : NONE;
	record->cpu = cause && cause->cpu >= 0 ? cause->cpu : event->cpu;
	/* Whoever ends a child writes its share, and any LOST record before that. */
	if (record->type == PERF_RECORD_READ ||
	    (record->type == PERF_RECORD_LOST && event->attr.inherit_stat))
		record->actor = record->cpu = NONE;
}

static void observe_record(struct model *model, struct event *event, const struct fact *fact,
			   struct observation when)
{
	struct value ids[] = { sampled(fact, PERF_SAMPLE_IDENTIFIER, 8, "id"),
			       sampled(fact, PERF_SAMPLE_ID, 8, "id"),
			       sampled(fact, PERF_SAMPLE_STREAM_ID, 8, "stream_id"),
			       { 0 },
			       { 0 } };
	struct value values = sampled(fact, PERF_SAMPLE_READ, 8, NULL);
	unsigned type = fact->record->type;

	if (type == PERF_RECORD_LOST || type == PERF_RECORD_THROTTLE ||
	    type == PERF_RECORD_UNTHROTTLE)
		ids[3] = field_named(fact, "id");
	if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE)
		ids[4] = field_named(fact, "stream_id");
	/* A child's stream is its own. */
	for_each_in_array(id, ids)
		if (value_exists(*id) && (event->children_ever == 1 || strcmp(id->name, "id") == 0))
			observe_id(model, event, *id, CHANNEL_SAMPLE, fact->premises);
	if (!value_exists(values))
		return;
	when.premise_count = fact->premises->count;
	memcpy(when.premises, fact->premises->items, when.premise_count * sizeof(struct premise));
	observe_values(model, event, when, values, fact->record->members);
}

/* False if the event's records cannot be taken apart, since its group is no longer the same. */
static bool count_members(struct model *model, struct event *event, uint32_t since, int *count)
{
	bool has_values = event->attr.sample_type & PERF_SAMPLE_READ || event->attr.inherit_stat;

	*count = 1;
	if (!has_values || !(event->attr.read_format & PERF_FORMAT_GROUP))
		return !event->is_opaque;
	*count = group_size(model, event);
	return !event->is_opaque && event->regrouped_at < since &&
	       !leader_of(event)->group_is_uneven;
}

/* Its place shows which record it is, given that the drain has `total` of its type; 0 for any. */
static void tell_record(struct drain *drain, struct event *event, uint64_t total,
			struct record_fact record, struct observation when)
{
	struct premises premises = drain->premises;
	struct fact fact = { .kind = FACT_RECORD,
			     .op = drain->op,
			     .event = event,
			     .premises = &premises,
			     .record = &record };

	if (is_blind(drain->model, BLIND_REGROUPED,
		     !count_members(drain->model, event, when.start.step, &record.members)))
		return;
	premises_add(&premises, records_of(drain->op, record.type), total ? IS_EQUAL : IS_AT_LEAST,
		     (int64_t)total ?: record.nth + 1);
	when.channel = CHANNEL_SAMPLE;
	when.op = drain->op;
	if (drain->records)
		record.seen = find_record(drain->records, record.type, record.nth);
	bracket_time(drain->model, event, &when, &record);
	place_record(event, &record);
	if (record.type == PERF_RECORD_SAMPLE)
		record.layout = sample_layout(&event->attr, record.members, record.seen);
	model_tell(drain->model, fact);
	observe_record(drain->model, event, &fact, when);
}

/* Counting in the order of writing, which is not that of a backward ring. */
static uint32_t position(const struct ring *ring, uint64_t nth, uint64_t total)
{
	return (uint32_t)(ring->is_backward ? total - 1 - nth : nth);
}

/* The first and the last record of each burst. */
static void tell_bursts(struct drain *drain)
{
	uint64_t told[RECORD_TYPES] = { 0 };

	for_each(burst, &drain->ring->bursts) {
		unsigned type = burst->type;
		uint64_t total = drain->ring->due[type].least, before = told[type];

		if (drain->ring->disorderly & BIT(type))
			continue;
		is_blind(drain->model, BLIND_INNER_SAMPLES, burst->count > 2);
		for (uint64_t i = 0; i < burst->count; i += MAX(burst->count - 1, 1)) {
			uint64_t hit = burst->first ? burst->first + i * burst->stride : 0;

			tell_record(drain, burst->event, total,
				    (struct record_fact){
					    .type = type,
					    .nth = position(drain->ring, before + i, total),
					    .burst = burst,
					    .hit = hit ? burst->done_before + hit : 0 },
				    (struct observation){ .start = burst->at,
							  .end = burst->at,
							  .hits_so_far = hit });
		}
		told[type] += burst->count;
	}
}

/* Samples that came at any time since the ring was last quiet. */
static void tell_loose_samples(struct drain *drain)
{
	const struct ring *ring = drain->ring;
	uint64_t early = ring->sampler->hits_before_tick;
	/* A reproducer checks one, to stay short, or up to the first that a tick has spaced. */
	uint64_t total = drain->records
				 ? (uint64_t)count_records(drain->records, PERF_RECORD_SAMPLE)
			 : drain->model->trace ? (early && early <= 2 ? early + 2 : 1)
					       : LOOSE_SAMPLES;

	total = MIN(total, drain->model->imitated ? LOOSENED_SAMPLES : LOOSE_SAMPLES);
	for (uint64_t i = 0; i < total; i++) {
		uint32_t nth = position(ring, i, total);

		tell_record(drain, ring->sampler, 0,
			    (struct record_fact){
				    .type = PERF_RECORD_SAMPLE,
				    .nth = nth,
				    .burst = ring->sole_cause.event ? &ring->sole_cause : NULL },
			    (struct observation){ .start = ring->quiet, .end = drain->model->now });
	}
}

/* The first deferred callchain and the last. */
static void tell_callchains(struct drain *drain)
{
	const unsigned type = PERF_RECORD_CALLCHAIN_DEFERRED;
	const struct callchains *callchains = &drain->ring->callchains;
	uint64_t total = drain->records ? (uint64_t)count_records(drain->records, type)
					: drain->ring->due[type].least;

	if (!callchains->listener || !drain->ring->due[type].most)
		return;
	for (uint64_t i = 0; i < total; i += MAX(total - 1, 1)) {
		const struct burst *cause = callchains->is_disorderly ? NULL
					    : i			      ? &callchains->last
								      : &callchains->first;
		uint32_t nth = position(drain->ring, i, total);
		struct observation when = { .start.op = callchains->listener->opened_at,
					    .end = drain->model->now };

		if (cause)
			when.start = when.end = cause->at;
		tell_record(drain, callchains->listener,
			    cause && (i || drain->ring->is_backward) ? total : 0,
			    (struct record_fact){ .type = type, .nth = nth, .burst = cause }, when);
	}
}

/* The first two of each type that need no cause to be judged. */
static void tell_other_records(struct drain *drain)
{
	if (!drain->records || drain->ring->is_shared)
		return;

	struct event *event = drain->ring->first_writer;
	for_each_record_spec(spec)
		for (uint32_t nth = 0; nth < 2 && spec->traits & (IS_FIXED | IS_SIDE_BAND) &&
				       find_record(drain->records, spec->type, nth);
		     nth++)
			tell_record(drain, event, 0,
				    (struct record_fact){ .type = spec->type, .nth = nth },
				    (struct observation){ .start.op = event->opened_at,
							  .end = drain->model->now });
}

static void start_afresh(struct model *model, struct ring *ring)
{
	bool is_quiet = true;

	for_each_event(event, model)
		is_quiet &= event->ring != ring || !event_is_noisy(model, event);
	if (is_quiet)
		ring->quiet = model->now;
	ring->drained = model->now;
	ring->highest_rate = model->sample_rate;
	memset(ring->due, 0, sizeof(ring->due));
	ring->bytes = exactly(0);
	ring->bursts.count = ring->fork = 0;
	ring->disorderly = ring->callchains.is_disorderly = false;
	ring->callchains.may_have_cookies = ring->callchains.may_lack_cookies = false;
	ring->callchains.unanswered = 0;
	if (ring->owes_lost_record == NO) {
		ring->owed = exactly(0);
		ring->paid = constant(0);
	}
}

static const struct records *records_in(const struct trace *trace, size_t op)
{
	int64_t bytes;

	return trace && value_evaluate(value_of(VALUE_BYTES, op), trace, &bytes)
		       ? trace_yielded(trace, op)
		       : NULL;
}

/* An interrupt may come late, but never early. */
static void weigh_samples(struct event *event, size_t drain)
{
	if (event->sampled.count < MAX_TERMS)
		sum_add(&event->sampled, (int64_t)MIN(event->sample_weight, INT32_MAX),
			records_of(drain, PERF_RECORD_SAMPLE));
	event->sample_weight = event->least_period;
}

void drain_ring(struct model *model, size_t index, struct event *event)
{
	struct ring *ring = event->ring;
	struct batch batch = { .ring = ring };
	int reader = model->program->items[index].actor;

	if (!ring || !ring->size || is_blind(model, BLIND_UNKNOWN_RING, ring->is_opaque))
		return;

	struct drain drain = { model, ring, index, records_in(model->trace, index), { 0 } };
	/* Any record may be missing from a torn ring, and what is left of one may be anything. */
	struct slack torn = { (int64_t)ring->size, UNBOUNDED };
	int64_t room = (int64_t)MIN(ring->size, MAX_DRAIN_BYTES);
	room -= ring->is_read_in_place ? MAX(room / 8, (int64_t)ring->largest_record)
				       : (int64_t)ring->largest_record;
	if (ring->bytes.most > (uint64_t)MAX(room, 0))
		premises_add(&batch.is_roomy, value_of(VALUE_BYTES, index), IS_AT_MOST, room);
	batch.is_intact = !ring->is_read_in_place && ring->size <= MAX_DRAIN_BYTES;
	if (ring->sampler)
		timeline_longest(ring->sampler, MAY_BE_RUNNING, ring->drained, model->now,
				 &batch.longest);
	if (ring->is_read_in_place)
		ring->paid = constant(0);
	sum_add(&ring->paid, 1, records_of(index, PERF_RECORD_SAMPLE));
	sum_add(&ring->paid, 1, value_of(VALUE_LOST, index));
	sum_add(&ring->ever_delivered, 1, records_of(index, PERF_RECORD_SAMPLE));
	if (ring->callchains.listeners) {
		sum_add(&ring->paid, 1, records_of(index, PERF_RECORD_CALLCHAIN_DEFERRED));
		sum_add(&ring->callchains.ever_delivered, 1,
			records_of(index, PERF_RECORD_CALLCHAIN_DEFERRED));
	}
	part_callchains(model, ring, reader);
	if (ring->sampler && ring->sampler->encoding && batch.is_intact)
		weigh_samples(ring->sampler, index);
	tell_fact(model, FACT_BATCH, index, ring->sampler ?: event,
		  .slack = ring->may_be_torn ? torn : (struct slack){ 0 }, .batch = &batch);

	drain.premises = batch.is_roomy;
	tell_bursts(&drain);
	tell_callchains(&drain);
	if (batch.is_intact)
		drain.premises.count = 0;
	if (is_blind(model, BLIND_LOOSE_SAMPLES,
		     ring->disorderly & BIT(PERF_RECORD_SAMPLE) &&
			     ring->due[PERF_RECORD_SAMPLE].most) &&
	    ring->sampler)
		tell_loose_samples(&drain);
	tell_other_records(&drain);
	for_each_in_array(waiter, ring->waiters) {
		waiter->was_due = (struct value){ 0 };
		waiter->bytes = batch.is_roomy.count ? 0 : waiter->bytes;
	}
	if (ring->is_read_in_place)
		return;
	start_afresh(model, ring);
	part_callchains(model, ring, reader);
}
