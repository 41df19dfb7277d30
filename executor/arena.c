#include "executor/arena.h"

#include <sys/mman.h>

#include "program/task_set.h"

enum {
	ARENA_SIZE = 96 << 20,
	SMALL_YIELD = 64,
};

_Static_assert(sizeof(struct arena) + sizeof(struct descriptors[MAX_ACTORS]) + MAX_TRACE_DATA +
			       MAX_OPS * (sizeof(struct op) + sizeof(struct result) + 8) <
		       ARENA_SIZE - (64 << 10),
	       "the arena must hold the longest program");
_Static_assert((int)MAX_EVENTS < ARENA_FD - 64, "events must not reach the arena's descriptor");

struct arena *arena;

bool arena_create(void)
{
	int fd = memfd_create("arena", 0);

	return fd >= 0 && !ftruncate(fd, ARENA_SIZE) && dup2(fd, ARENA_FD) >= 0 && !close(fd) &&
	       arena_attach();
}

bool arena_attach(void)
{
	arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, ARENA_FD, 0);
	return arena != MAP_FAILED;
}

static void *at(size_t offset)
{
	return (char *)arena + offset;
}

static size_t reserve(size_t size)
{
	arena->size += size;
	return arena->size - size;
}

static size_t most_yielded(const struct program *program)
{
	size_t ring = 0, total = 0;

	for_each(op, program) {
		if (op->kind == OP_MMAP)
			ring = MAX(ring, (size_t)(op->arg[MMAP_PAGES] * getpagesize()));
		total += SMALL_YIELD;
		if (op->kind == OP_READ)
			total += (size_t)op->arg[ARG_VALUE];
		if (op->kind == OP_HOLD)
			total += MAX_PLACES_SIZE;
		if (op->kind == OP_DRAIN)
			total += MIN(2 * ring, sizeof(struct records));
	}
	return MIN(total, MAX_TRACE_DATA);
}

/* A birth stops and ends nobody, so its word says where the new actor's part ends. */
static void note_others(const struct program *program)
{
	uint64_t *others = at(arena->others_at), *life_ends[MAX_ACTORS] = { 0 };
	struct task_set task_set = task_set_new();

	for (size_t index = 0; index < program->count; index++) {
		const struct op *op = &program->items[index];

		others[index] = op->kind == OP_STOP
					? task_set_threads_of(&task_set, (int)op->arg[0])
					: task_set_ended_by(&task_set, op);
		if (life_ends[op->actor])
			*life_ends[op->actor] = index + 1;
		if (op_is_birth(op))
			life_ends[op->arg[0]] = &others[index];
		task_set_apply(&task_set, op);
	}
}

static uint32_t count_event_names(const struct program *program)
{
	int64_t highest = NONE;

	for_each(op, program) {
		if (op_is_on_event(op))
			highest = MAX(highest, op->arg[ARG_EVENT]);
		highest = MAX(highest, op_new_name(op));
	}
	return (uint32_t)(highest + 1);
}

bool arena_load(const void *request, size_t size)
{
	const struct request_header *header = request;

	if (size < sizeof(*header) || header->op_count > MAX_OPS ||
	    size != sizeof(*header) + header->op_count * sizeof(struct op))
		return false;
	memcpy(arena->ops, header + 1, size - sizeof(*header));
	arena->op_count = header->op_count;
	arena->spins = header->spins;
	arena->manner = header->manner;
	arena->turn = arena->first_actor = 0;
	arena->header = (struct trace_header){ 0 };
	memset(arena->lives, 0, sizeof(arena->lives));
	arena->lives[0].end = arena->op_count;

	struct program program = arena_program();
	arena->event_names = count_event_names(&program);
	arena->counts_faults = program_counts_faults(&program);
	arena->size = sizeof(*arena) + program.count * sizeof(struct op);
	arena->results_at = reserve(program.count * sizeof(struct result));
	arena->others_at = reserve(program.count * sizeof(uint64_t));
	arena->saved_at =
		reserve(program_has(&program, OP_EXEC) * sizeof(struct descriptors[MAX_ACTORS]));
	arena->data_at = reserve(most_yielded(&program));
	memset(arena_result(0), 0, program.count * sizeof(struct result));
	note_others(&program);
	return true;
}

void arena_unload(struct text *reply)
{
	/* Only the first actor of a name is judged. */
	for (int actor = 0; actor < MAX_ACTORS; actor++)
		if (arena->lives[actor].first_tid)
			arena->header.tids[actor] = arena->lives[actor].first_tid;
	text_add_bytes(reply, &arena->header, sizeof(arena->header));
	text_add_bytes(reply, arena_result(0), arena->op_count * sizeof(struct result));
	text_add_bytes(reply, at(arena->data_at),
		       MIN(arena->header.data_size, arena->size - arena->data_at));
}

static size_t whole_pages_used(void)
{
	size_t page = (size_t)getpagesize();

	return (arena->size / page + 1) * page;
}

void arena_trim(void)
{
	munmap(at(whole_pages_used()), ARENA_SIZE - whole_pages_used());
}

bool arena_untrim(void)
{
	size_t used = whole_pages_used();

	return mmap(at(used), ARENA_SIZE - used, PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_FIXED_NOREPLACE, ARENA_FD, (off_t)used) == at(used);
}

struct program arena_program(void)
{
	return (struct program){ .items = arena->ops, .count = arena->op_count };
}

struct result *arena_result(size_t op)
{
	return (struct result *)at(arena->results_at) + op;
}

uint64_t arena_others(size_t op)
{
	return ((uint64_t *)at(arena->others_at))[op];
}

void arena_begin_life(size_t op, const struct turn *turn)
{
	int64_t actor = arena->ops[op].arg[0];
	struct life *life = &arena->lives[actor];

	*life = (struct life){ .born_in = *turn,
			       .end = arena_others(op),
			       .first_tid = life->first_tid ?: arena->header.tids[actor] };
	arena->header.tids[actor] = 0;
}

struct descriptors *arena_saved_descriptors(int actor)
{
	return (struct descriptors *)at(arena->saved_at) + actor;
}

/* What does not fit is left out, and the host then claims nothing about it. */
void arena_yield(size_t op, const void *bytes, size_t size)
{
	uint32_t offset = __atomic_fetch_add(&arena->header.data_size, size, __ATOMIC_RELAXED);

	if (arena->data_at + offset + size > arena->size)
		return;
	memcpy(at(arena->data_at + offset), bytes, size);
	arena_result(op)->offset = offset;
	arena_result(op)->size = (uint32_t)size;
}
