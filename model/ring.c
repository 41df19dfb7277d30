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

/* ring_buffer_attach() and perf_mmap_close() stop an AUX event until it is next scheduled. */
static void stop_aux_writer(struct event *event)
{
	for_each_bit(actor, event->source == SOURCE_TEST_AUX ? event->covers : 0)
		event->children[actor].is_stalled |= child_is_enabled(event, actor) != NO;
}

void attach_ring(struct event *event, struct ring *ring)
{
	stop_aux_writer(event);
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

	ring->charge = charge_for(model, op->actor, 1 + (uint64_t)op->arg[MMAP_PAGES]);
	*vector_add(&model->rings) = ring;
	*vector_add(&model->ever_mapped) = ring;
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
	return (int64_t)((ring->size + ring->aux.size + model->features->page_size) >> 10);
}

void unmap_aux_area(struct model *model, struct ring *ring)
{
	ring->aux.size = 0;
	ring->aux.charge = (struct charge){ 0 };
	for_each_event(writer, model)
		if (writer->ring == ring)
			stop_aux_writer(writer);
}

void unmap_ring(struct model *model, struct event *event, int process)
{
	struct ring *ring = event->ring;

	event->mappings[process]--;
	if (ring && ring->aux.size && ring->aux.charge.process == process &&
	    !event->mappings[process])
		unmap_aux_area(model, ring);
	if (!is_mapped(event))
		attach_ring(event, NULL);
	if (!ring || --ring->mappings)
		return;
	for_each(each, &model->rings)
		if (*each == ring)
			*each = model->rings.items[--model->rings.count];
	for_each_event(other, model)
		if (other->ring == ring)
			attach_ring(other, NULL);
}

static size_t least_size(const struct event *event, unsigned type)
{
	return type == PERF_RECORD_SAMPLE ? sample_head_size(&event->attr, 1)
					  : record_size(type, &event->attr, 1) ?: 16;
}

static size_t known_size(struct model *model, struct event *event, unsigned type)
{
	if (type != PERF_RECORD_SAMPLE || leader_of(event)->group_is_uneven || event->spare_bytes)
		return 0;
	return sample_size(&event->attr, group_size(model, event));
}

/* Side-band records that only may come are harmless: if their number is the least, none did. */
static void add_burst(struct ring *ring, unsigned type, struct range records,
		      const struct burst *burst)
{
	if (!records.least && record_spec(type)->traits & IS_SIDE_BAND)
		return;
	/* Within one step their order is unknown. */
	for (size_t i = ring->bursts.count;
	     burst && i-- && ring->bursts.items[i].at.step == burst->at.step;)
		if (ring->bursts.items[i].type == type)
			burst = NULL;
	if (!burst)
		ring->disorderly |= BIT(type);
	else if (!(ring->disorderly & BIT(type)))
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
	add_burst(ring, type, records, burst);
	for_each_in_array(waiter, ring->waiters)
		waiter->bytes += records.least * least_size(event, type);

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
