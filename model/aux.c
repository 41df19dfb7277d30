/* The AUX areas of the test PMU, which writes a packet for each pulse that it counts. */
#include "model/internal.h"
#include "program/fragments/test_pmu.h"

void map_aux_area(struct model *model, const struct op *op, struct event *event)
{
	struct ring *ring = event->ring;
	int process = model->task_set.process[op->actor];

	if (!ring)
		return;
	if (ring->aux.size || event->source != SOURCE_TEST_AUX)
		group_give_up(model, event, BLIND_UNKNOWN_AUX);
	ring->aux.size = (uint64_t)op->arg[MMAP_PAGES] * model->features->page_size;
	ring->aux.overwrites = op->arg[MMAP_READ_ONLY];
	ring->aux.watermark = event->attr.aux_watermark ?: ring->aux.size / 2;
	ring->aux.last = (struct value){ 0 };
	if (!ring->aux.charge.pages)
		ring->aux.charge = charge_for(model, op->actor, (uint64_t)op->arg[MMAP_PAGES]);
	ring->mappings++;
	event->mappings[process]++;
}

void write_aux(struct model *model, struct event *event, const struct op *work, struct range hits)
{
	struct ring *ring = event->ring;

	if (!ring || !ring->aux.size || !hits.most)
		return;

	struct aux_area *aux = &ring->aux;
	struct burst burst = { .event = event,
			       .type = PERF_RECORD_AUX,
			       .actor = work->actor,
			       .cpu = model->actors[work->actor].cpu,
			       .at = model->now,
			       .count = hits.least,
			       .done_before = aux->head / AUX_PACKET_SIZE + aux->overwrites,
			       .first = 1,
			       .stride = 1,
			       .overwrites = aux->overwrites };

	aux->head += hits.most * AUX_PACKET_SIZE;
	aux->last = word_of(model->now.op, 0, "address");
	/* An area that is full disables its event. */
	if (!is_exact(hits) || model->is_racing || ring->is_shared ||
	    (!aux->overwrites && aux->head - aux->tail >= aux->size))
		group_give_up(model, event, BLIND_UNKNOWN_AUX);
	ring_write(model, event, PERF_RECORD_AUX, hits, &burst);
	signal_perhaps(model, event); /* even if the ring has no room for records */
	ring->wakeups_are_unknown = true;
	ring->is_ready = either(
		ring->is_ready,
		!aux->overwrites && hits.least * AUX_PACKET_SIZE >= aux->watermark ? YES : MAYBE);
}
