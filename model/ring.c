/* Rings: who writes to them, how full they get, and when they wake a reader. */
#include "model/internal.h"

enum {
	LOST_RECORD_ROOM = 128
};

static int callchain_offset(const struct perf_attr *attr)
{
	bool moves = attr->sample_type & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_GROUP;

	return attr->sample_type & PERF_SAMPLE_CALLCHAIN && !moves ? (int)sample_head_size(attr, 1)
								   : NONE;
}

static void join_callchains(struct callchains *callchains, struct event *event)
{
	int offset = callchain_offset(&event->attr);

	if (is_sampling(event))
		callchains->offset =
			callchains->offset && callchains->offset != offset ? NONE : offset;
	if (event->attr.defer_output && callchains->listener != event)
		callchains->listener = callchains->listeners++ ? NULL : event;
}

void attach_ring(struct event *event, struct ring *ring)
{
	event->ring = ring;
	if (!ring)
		return;
	event->rings_ever++;
	ring->is_shared |= ring->first_writer && ring->first_writer != event;
	ring->first_writer = ring->first_writer ?: event;
	ring->has_had_leader |= !event->leader;
	ring->has_outsiders |= leader_of(event) != ring->first_writer;
	ring->is_opaque |= event->is_opaque;
	for (enum bearing bearing = 0; bearing < BEARINGS; bearing++)
		ring->history[bearing] |= event->history[bearing];
	ring->largest_record =
		MAX(ring->largest_record, largest_record_size(&event->attr) + LOST_RECORD_ROOM);
	if (is_sampling(event) && ring->sampler != event)
		ring->sampler = ring->samplers++ ? NULL : event;
	join_callchains(&ring->callchains, event);
}

static struct ring *new_ring(struct model *model, const struct op *op, const struct event *event)
{
	struct ring *ring = allocate(sizeof(*ring));
	uint64_t watermark = event->attr.watermark ? event->attr.wakeup_watermark : 0;

	*vector_add(&model->rings) = ring;
	ring->size = (uint64_t)op->arg[MMAP_PAGES] * model->features->page_size;
	ring->is_read_in_place = ring_is_read_in_place(&event->open, op);
	ring->is_backward = event->attr.write_backward;
	ring->overwrites = op->arg[MMAP_READ_ONLY];
	ring->watermark = MIN(watermark, ring->size) ?: ring->size / 2;
	ring->drained = ring->quiet = model->now;
	ring->highest_rate = model->sample_rate;
	return ring;
}

void map_ring(struct model *model, const struct op *op, struct event *event)
{
	if (!event->ring) {
		attach_ring(event, new_ring(model, op, event));
		event->page_refreshed = model->now;
		event->page_is_from_call = true;
		event->page_count_is_stale = source_is_clock(event->source) || event->encoding;
	}

	/* Two mappings that would be read in different ways. */
	event->ring->is_opaque |= is_blind(model, BLIND_TWO_MAPPINGS,
					   event->ring->overwrites != op->arg[MMAP_READ_ONLY]);
	event->ring->mappings++;
	event->ring->mappers |= BIT(model->task_set.process[op->actor]);
	event->mappings[model->task_set.process[op->actor]]++;
	process_of(model, op->actor)->mappings[op->arg[ARG_EVENT]] = event;
}

int64_t ring_kilobytes(const struct model *model, const struct ring *ring)
{
	return (int64_t)((ring->size + model->features->page_size) >> 10);
}

void unmap_ring(struct model *model, struct event *event, int process)
{
	struct ring *ring = event->ring;

	event->mappings[process]--;
	if (!is_mapped(event))
		attach_ring(event, NULL);
	if (!ring || --ring->mappings)
		return;
	for_each_event(other, model)
		if (other->ring == ring)
			attach_ring(other, NULL);
}

static void count_wakeups(struct ring *ring, uint64_t records, size_t size, uint32_t every)
{
	for (; records; records--) {
		ring->head += size;
		if (ring->head - ring->woke_at > ring->watermark) {
			ring->woke_at += ring->watermark;
			ring->is_ready = YES;
		}
		if (every && ++ring->samples_to_wakeup >= every) {
			ring->samples_to_wakeup -= every;
			ring->is_ready = YES;
		}
	}
}

static void wake_reader(struct ring *ring, const struct event *event, unsigned type,
			struct range written, size_t size)
{
	uint32_t every = type == PERF_RECORD_SAMPLE && !event->attr.watermark
				 ? event->attr.wakeup_events
				 : 0;

	/* A ring's events count together, in no set order, each against its own threshold. */
	ring->wakeups_are_unknown |= every && ring->wakeup_events && every != ring->wakeup_events;
	ring->wakeup_events = every ?: ring->wakeup_events;

	/* The two kinds of wakeup share a counter, so each moves the other's threshold. */
	ring->wakeups_are_unknown |=
		!is_exact(written) || !size || ring->owes_lost_record != NO ||
		(ring->wakeup_events && ring->head + written.most * size > ring->watermark);
	if (!ring->wakeups_are_unknown)
		count_wakeups(ring, written.least, size, every);
	else
		ring->is_ready =
			either(ring->is_ready, every && written.least >= every ? YES : MAYBE);
}

static size_t known_size(struct model *model, struct event *event, unsigned type)
{
	if (type != PERF_RECORD_SAMPLE || leader_of(event)->group_is_uneven || event->spare_bytes)
		return 0;
	return sample_size(&event->attr, group_size(model, event));
}

static void add_burst(struct ring *ring, unsigned type, const struct burst *burst)
{
	const struct burst *last =
		ring->bursts.count ? &ring->bursts.items[ring->bursts.count - 1] : NULL;

	if (type != PERF_RECORD_SAMPLE && type != PERF_RECORD_READ)
		return;
	ring->is_disorderly |= !burst || (last && last->at.step == burst->at.step);
	if (!ring->is_disorderly)
		*vector_add(&ring->bursts) = *burst;
}

static uint64_t times(uint64_t records, size_t size)
{
	return records >= UINT32_MAX ? UNBOUNDED : records * size;
}

/* Records of one step come interleaved, so those that were counted first may be lost as well. */
static void share_losses(struct model *model, const struct ring *ring)
{
	for_each_event(writer, model) {
		if (writer->ring == ring && writer->fitted.step == model->now.step)
			range_add(&writer->lost, range_if(MAYBE, writer->fitted.amount));
		if (writer->ring == ring)
			writer->fitted.amount = exactly(0);
	}
}

void ring_write(struct model *model, struct event *event, unsigned type, struct range records,
		const struct burst *burst)
{
	struct ring *ring = event->ring;

	if (!ring || !ring->size || !records.most)
		return;
	if (type != PERF_RECORD_SAMPLE) {
		ring->has_other_records |= type != PERF_RECORD_CALLCHAIN_DEFERRED;
		signal_perhaps(model, event);
	}
	range_add(&ring->owed, records);
	range_add(&ring->ever_owed, records);
	if (ring->is_paused) {
		range_add(&event->lost, records);
		ring->owes_lost_record =
			either(ring->owes_lost_record, records.least ? YES : MAYBE);
		return;
	}

	size_t size = known_size(model, event, type);
	range_add(&ring->due[type], records);
	range_add(&ring->bytes,
		  (struct range){ times(records.least, size ?: 8),
				  times(records.most, size ?: ring->largest_record) });
	if (ring->owes_lost_record != NO)
		range_add(&ring->bytes, (struct range){ 0, LOST_RECORD_ROOM });
	add_burst(ring, type, burst);

	bool fits = ring->overwrites || ring->bytes.most + LOST_RECORD_ROOM < ring->size;
	wake_reader(ring, event, type, range_if(fits ? YES : MAYBE, records), size);
	if (event->fitted.step != model->now.step)
		event->fitted = (struct increment){ .step = model->now.step };
	range_add(&event->fitted.amount, records);
	if (!fits) {
		share_losses(model, ring);
		ring->owes_lost_record = MAYBE;
	} else if (ring->owes_lost_record != NO) {
		ring->owes_lost_record = records.least ? NO : MAYBE;
	}
}
