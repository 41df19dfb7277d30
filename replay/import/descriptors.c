/* A trace's descriptors and mappings, as the names of events. */

#include "replay/import/builder.h"

enum {
	MAX_DESCRIPTORS = 2 * MAX_EVENTS,
	SMALLEST_PAGE = 4096,
	LARGEST_PAGE = 65536,
};

struct process *calling_process(struct builder *builder)
{
	return &builder->processes[builder->scene.task_set.process[builder->call.actor]];
}

void process_inherit(struct process *child, const struct process *parent)
{
	process_clear(child);
	memcpy(child->is_open, parent->is_open, sizeof(child->is_open));
	for_each(descriptor, &parent->descriptors)
		*vector_add(&child->descriptors) = *descriptor;
}

/* Where the descriptor is, or would go. */
static size_t position_of(const struct process *process, int fd)
{
	size_t low = 0, high = process->descriptors.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (process->descriptors.items[middle].fd < fd)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct descriptor *descriptor_of(struct builder *builder, int fd)
{
	struct process *process = calling_process(builder);
	size_t at = position_of(process, fd);

	if (at == process->descriptors.count || process->descriptors.items[at].fd != fd)
		return NULL;
	return &process->descriptors.items[at];
}

int event_of(struct builder *builder, int fd)
{
	const struct descriptor *descriptor = descriptor_of(builder, fd);

	return descriptor && descriptor->kind == FILE_EVENT ? descriptor->event : NONE;
}

/* Each name in its turn, so that a short program uses none twice. */
int unused_event(struct builder *builder)
{
	const struct process *process = calling_process(builder);

	for (int tries = 0; tries < UNOPENED_EVENT; tries++) {
		int event = builder->scene.next_event;

		builder->scene.next_event = (event + 1) % UNOPENED_EVENT;
		if (!process->is_open[event] && !process->is_mapped[event])
			return event;
	}
	call_left_out(builder, "a process has more than 799 events");
	return NONE;
}

void descriptor_add(struct builder *builder, const struct descriptor *descriptor)
{
	struct process *process = calling_process(builder);

	build_close(builder, descriptor->fd, descriptor->fd);
	if (descriptor->kind == FILE_EVENT)
		process->is_open[descriptor->event] = true;
	else if (process->descriptors.count >= MAX_DESCRIPTORS)
		return;

	size_t at = position_of(process, descriptor->fd), later = process->descriptors.count - at;
	vector_add(&process->descriptors);

	struct descriptor *place = &process->descriptors.items[at];
	memmove(place + 1, place, later * sizeof(*place));
	*place = *descriptor;
}

static void close_event(struct builder *builder, int event)
{
	build_simple(builder, OP_CLOSE, event, 0);
	calling_process(builder)->is_open[event] = false;
}

void build_close(struct builder *builder, int first_fd, int last_fd)
{
	struct process *process = calling_process(builder);
	struct descriptor *items = process->descriptors.items;
	size_t first = position_of(process, first_fd), end = first;

	for (; end < process->descriptors.count && items[end].fd <= last_fd; end++)
		if (items[end].kind == FILE_EVENT)
			close_event(builder, items[end].event);
	if (end == first)
		return;
	memmove(items + first, items + end, (process->descriptors.count - end) * sizeof(*items));
	process->descriptors.count -= end - first;
}

static int duplicate_event(struct builder *builder, int event)
{
	int copy = unused_event(builder);

	return copy != NONE && build_simple(builder, OP_DUP, event, copy) ? copy : NONE;
}

void build_dup(struct builder *builder, int fd, int new_fd, bool closes_on_exec)
{
	if (new_fd == fd || new_fd < 0 || fd < 0)
		return;
	build_close(builder, new_fd, new_fd);
	if (!descriptor_of(builder, fd))
		return;

	struct descriptor copy = *descriptor_of(builder, fd);
	copy.fd = new_fd;
	copy.closes_on_exec = closes_on_exec;
	copy.event_closes_on_exec = false;
	if (copy.kind != FILE_EVENT || (copy.event = duplicate_event(builder, copy.event)) != NONE)
		descriptor_add(builder, &copy);
}

/* No operation changes FD_CLOEXEC, so a `close` or a `dup` brings about the same. */
static bool outlives_exec(struct builder *builder, struct descriptor *descriptor)
{
	bool *is_open = calling_process(builder)->is_open;

	if (descriptor->kind != FILE_EVENT)
		return !descriptor->closes_on_exec;
	if (descriptor->closes_on_exec && !descriptor->event_closes_on_exec)
		close_event(builder, descriptor->event);
	if (descriptor->event_closes_on_exec && !descriptor->closes_on_exec) {
		descriptor->event = duplicate_event(builder, descriptor->event);
		descriptor->event_closes_on_exec = false;
		if (descriptor->event == NONE)
			return false;
		is_open[descriptor->event] = true;
	}
	return !descriptor->closes_on_exec;
}

void build_closes_for_exec(struct builder *builder)
{
	struct process *process = calling_process(builder);
	size_t kept = 0;

	for_each(descriptor, &process->descriptors)
		if (outlives_exec(builder, descriptor))
			process->descriptors.items[kept++] = *descriptor;
	process->descriptors.count = kept;
	process->mappings.count = 0;
	memset(process->is_mapped, 0, sizeof(process->is_mapped));
	memset(process->is_open, 0, sizeof(process->is_open));
	for_each(descriptor, &process->descriptors)
		if (descriptor->kind == FILE_EVENT)
			process->is_open[descriptor->event] = true;
}

static uint64_t data_pages(uint64_t size, uint64_t page)
{
	return (size - 1) / page;
}

/* A ring has a power of two of pages, which tells the page size of a mapping that was granted. */
static int64_t ring_pages(struct builder *builder, uint64_t size)
{
	uint64_t most = (uint64_t)op_specs[OP_MMAP].args[MMAP_PAGES].most;
	uint64_t pages = data_pages(size, SMALLEST_PAGE);

	for (uint64_t page = 4 * SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4)
		if (builder->call.outcome == OUTCOME_SUCCESS && count_bits(pages) > 1)
			pages = data_pages(size, page);
	if (pages <= most)
		return (int64_t)pages;
	call_changed(builder, "a ring is cut down to 1024 pages");
	return (int64_t)(count_bits(pages) == 1 ? most : most - 1);
}

void build_mmap(struct builder *builder, int fd, uint64_t address, uint64_t size, bool is_writable)
{
	struct process *process = calling_process(builder);
	int opened = event_of(builder, fd), event = opened;

	if (event == NONE)
		return;
	if (!size) {
		call_left_out(builder, "no operation maps nothing");
		return;
	}
	if (!call_failed(builder))
		build_munmap(builder, address, size);
	/* A name has one mapping, so a second one needs a name of its own. */
	if (process->is_mapped[event] && (event = duplicate_event(builder, event)) == NONE)
		return;

	struct op mmap = op_with(OP_MMAP, builder->call.actor, event);
	mmap.arg[MMAP_PAGES] = ring_pages(builder, size);
	mmap.arg[MMAP_READ_ONLY] = !is_writable;
	if (!build_op(builder, &mmap))
		return;
	if (event != opened)
		close_event(builder, event);
	if (call_failed(builder)) {
		build_simple(builder, OP_MUNMAP, event, 0);
		return;
	}
	*vector_add(&process->mappings) = (struct mapping){ address, size, event };
	process->is_mapped[event] = true;
}

void build_drains(struct builder *builder, int event)
{
	for_each(mapping, &calling_process(builder)->mappings)
		if (builder->drains_rings && (event == NONE || event == mapping->event))
			build_simple(builder, OP_DRAIN, mapping->event, 0);
}

void build_munmap(struct builder *builder, uint64_t address, uint64_t size)
{
	struct process *process = calling_process(builder);
	size_t kept = 0;

	for_each(mapping, &process->mappings) {
		uint64_t before = mapping->address - address, within = address - mapping->address;

		if (!size || (before >= size && within >= mapping->size)) {
			process->mappings.items[kept++] = *mapping;
			continue;
		}
		if (before >= size || data_pages(size - before, SMALLEST_PAGE) <
					      data_pages(mapping->size, SMALLEST_PAGE))
			call_changed(builder, "the whole ring is unmapped, not a part");
		if (builder->drains_rings)
			build_simple(builder, OP_DRAIN, mapping->event, 0);
		build_simple(builder, OP_MUNMAP, mapping->event, 0);
		process->is_mapped[mapping->event] = false;
	}
	process->mappings.count = kept;
}
