/* The calls' way into the account, and the operations' way into the log. */
#include "replay/import/builder.h"

#include <search.h>
#include <stdlib.h>

#include "base/interrupt.h"

enum {
	MAX_RACERS = 4, /* beside t0 */
	MAX_RACE_OPS = 1000,
};

static void write_op(struct builder *builder, const struct op *op)
{
	if (builder->import->log.op_count == log_limit(&builder->import->log)) {
		builder->is_full = true;
		return;
	}
	if (!builder->scene.has_begun)
		log_begin_program(&builder->import->log, false);
	builder->scene.has_begun = true;
	log_add(&builder->import->log, op);
}

static uint64_t held_actors(const struct builder *builder)
{
	uint64_t actors = 0;

	for_each(op, &builder->held)
		actors |= BIT(op->actor);
	return actors;
}

static void release_held(struct builder *builder)
{
	uint32_t race = count_bits(held_actors(builder)) > 1 ? ++builder->scene.races : 0;

	for_each(op, &builder->held) {
		op->race = race;
		write_op(builder, op);
	}
	builder->held.count = 0;
}

static bool holds_race(const struct builder *builder)
{
	return builder->held.count && builder->scene.racers & BIT(builder->held.items[0].actor);
}

void process_clear(struct process *process)
{
	free(process->descriptors.items);
	free(process->mappings.items);
	*process = (struct process){ 0 };
}

void builder_next_program(struct builder *builder)
{
	call_begin(builder, "");
	build_drains(builder, NONE);
	release_held(builder);
	for_each_bit(actor, builder->scene.task_set.born)
		process_clear(&builder->processes[actor]);
	tdestroy(builder->scene.extras, free);
	builder->scene = (struct scene){ .task_set = task_set_new() };
	if (builder->import->recorded)
		recorded_next_run(builder->import->recorded);
}

struct builder *builder_new(struct lines *lines, struct import *import)
{
	struct builder *builder = allocate(sizeof(*builder));

	builder->lines = lines;
	builder->import = import;
	builder_next_program(builder);
	return builder;
}

void builder_delete(struct builder *builder)
{
	tdestroy(builder->labels, free);
	tdestroy(builder->probes, free);
	program_free(&builder->held);
	free(builder);
}

struct file_line builder_line(const struct builder *builder)
{
	return (struct file_line){ builder->lines->name, builder->lines->number };
}

char *builder_next_line(struct builder *builder)
{
	return builder->is_full || interrupted() ? NULL : lines_next_with_comment(builder->lines);
}

void builder_skip_line(struct builder *builder)
{
	line_tally_add(&builder->import->account.other_lines, builder_line(builder));
}

void call_begin(struct builder *builder, const char *name)
{
	memset(&builder->call, 0, sizeof(builder->call));
	memcpy(builder->call.name, name, strnlen(name, CALL_NAME_SIZE - 1));
	builder->call.line = builder_line(builder);
	builder->call.result = FIRST_UNNAMED + (int)(builder->calls++ % MADE_UP_RANGE);
}

void call_changed(struct builder *builder, const char *reason)
{
	for (size_t i = 0; i < builder->call.change_count; i++)
		if (is_named(builder->call.changes[i], reason))
			return;
	if (builder->call.change_count < MAX_CHANGES)
		builder->call.changes[builder->call.change_count++] = reason;
}

void call_left_out(struct builder *builder, const char *reason)
{
	builder->call.omission = builder->call.omission ?: reason;
}

bool call_failed(const struct builder *builder)
{
	return builder->call.outcome == OUTCOME_FAILURE;
}

static void note(struct builder *builder, enum fate fate, const char *reason)
{
	import_account_note(&builder->import->account, fate, reason, builder->call.name,
			    builder->call.line);
}

/* Of a call that is left out: whether later values may depend on it. */
static bool hides_change(const struct builder *builder)
{
	const char *name = builder->call.name;

	return !call_failed(builder) && builder->call.omission &&
	       (is_named(name, "perf_event_open") || is_named(name, "ioctl RESET") ||
		(is_named(name, "close") && is_named(builder->call.omission, UNREADABLE)));
}

static void record(struct builder *builder, const struct op *op)
{
	/* A call's other operations only stand in for what it did. */
	bool is_own = starts_with(builder->call.name, op_spec(op)->ioctl    ? "ioctl"
						      : op->kind == OP_OPEN ? "perf_event_open"
									    : op_spec(op)->name);
	struct recorded_call call = {
		.op = *op,
		.line = builder->call.line,
		.has_result = is_own && builder->call.outcome != OUTCOME_UNKNOWN,
		.result = call_failed(builder) ? -builder->call.error : builder->call.result,
		.is_guess = builder->call.is_guess,
		.is_unordered = builder->call.is_unordered,
	};

	/* An errno that is not known tells of the machine, and not of the interface. */
	if (!call_failed(builder) || (is_own && builder->call.error))
		recorded_add(builder->import->recorded, &call, builder->call.bytes,
			     is_own ? builder->call.size : 0);
}

void call_end(struct builder *builder)
{
	enum fate fate = FATE_LEFT_OUT;

	if (builder->call.op_count && builder->call.omission)
		call_changed(builder, builder->call.omission);
	if (builder->call.op_count)
		fate = builder->call.change_count ? FATE_CHANGED : FATE_CARRIED;
	builder->import->account.calls[fate]++;
	if (fate == FATE_LEFT_OUT && builder->import->recorded && hides_change(builder))
		recorded_lose_track(builder->import->recorded, builder->call.line);
	if (fate == FATE_LEFT_OUT)
		note(builder, fate, builder->call.omission ?: NOT_ON_EVENT);
	if (fate == FATE_CARRIED)
		note(builder, fate, "");
	for (size_t i = 0; fate == FATE_CHANGED && i < builder->call.change_count; i++)
		note(builder, fate, builder->call.changes[i]);
	if (builder->call.op_count && !builder->call.is_async && holds_race(builder))
		release_held(builder);
}

static bool changes_task_set(const struct op *op)
{
	return (op->kind >= OP_FORK && op->kind <= OP_CONTINUE) || op->kind == OP_DROP_PRIVILEGE;
}

/* A thread of t0 that is not in the held race. A new one starts ahead of that race. */
static int free_racer(struct builder *builder)
{
	struct scene *scene = &builder->scene;
	uint64_t idle = scene->racers & scene->task_set.alive & ~held_actors(builder);
	int racer = next_bit(~scene->task_set.born, 0), count = count_bits(scene->racers);

	if (idle)
		return next_bit(idle, 0);
	if (racer >= MAX_ACTORS || count == MAX_RACERS)
		return NONE;

	struct op start = op_with(OP_THREAD, 0, racer), move = op_with(OP_MOVE, racer, 1);
	task_set_apply(&scene->task_set, &start);
	write_op(builder, &start);
	if (count % 2 == 0)
		write_op(builder, &move);
	scene->racers |= BIT(racer);
	return racer;
}

/* Hands an asynchronous call to a thread, before its first operation. */
static void choose_racer(struct builder *builder, const struct op *op)
{
	if (!holds_race(builder))
		release_held(builder);

	int racer = changes_task_set(op) ? NONE : free_racer(builder);
	if (racer == NONE) {
		builder->call.is_async = false;
		call_changed(builder, "it is made by t0, and the next call waits for it");
	} else {
		builder->call.actor = racer;
	}
}

/* A run of single calls becomes one workload. */
static bool lengthens_held_call(struct builder *builder, const struct op *op)
{
	struct op *held = builder->held.items;

	if (builder->held.count != 1 || op->kind != OP_CALL || held->kind != OP_CALL ||
	    held->actor != op->actor || held->arg[WORK_OBJECT] != op->arg[WORK_OBJECT] ||
	    held->arg[WORK_TIMES] + op->arg[WORK_TIMES] > op_specs[OP_CALL].args[WORK_TIMES].most)
		return false;
	held->arg[WORK_TIMES] += op->arg[WORK_TIMES];
	return true;
}

static void place(struct builder *builder, const struct op *op)
{
	if (changes_task_set(op) || builder->held.count >= MAX_RACE_OPS)
		release_held(builder);
	if (!changes_task_set(op) && (builder->call.is_async || holds_race(builder))) {
		program_add(&builder->held, op);
	} else if (!lengthens_held_call(builder, op)) {
		release_held(builder);
		if (op->kind == OP_CALL)
			program_add(&builder->held, op);
		else
			write_op(builder, op);
	}
}

bool build_op(struct builder *builder, const struct op *wanted)
{
	struct op op = *wanted;
	bool is_callers = op.actor == builder->call.actor;

	if (builder->call.is_async && is_callers && !builder->call.op_count) {
		choose_racer(builder, &op);
		op.actor = (uint8_t)builder->call.actor;
	}

	const char *objection = task_set_objection(&builder->scene.task_set, &op);
	if (objection) {
		call_left_out(builder, objection);
		return false;
	}

	/* Each repeat of the others would need a name of its own. */
	bool can_repeat = !changes_task_set(&op) && op.kind > OP_DUP && op.kind != OP_MMAP;
	if (builder->call.repeats && !can_repeat)
		call_changed(builder, "it is made once, not repeatedly");
	for (int i = 0; i <= (can_repeat ? builder->call.repeats : 0); i++)
		place(builder, &op);
	task_set_apply(&builder->scene.task_set, &op);
	if (builder->import->recorded)
		record(builder, &op);
	builder->call.op_count++;
	return true;
}

bool build_simple(struct builder *builder, enum op_kind kind, int64_t first, int64_t second)
{
	struct op op = op_with(kind, builder->call.actor, first);

	op.arg[1] = second;
	return build_op(builder, &op);
}

int64_t build_clamped(struct builder *builder, enum op_kind kind, int arg, int64_t value)
{
	const struct arg_spec *spec = &op_specs[kind].args[arg];

	if (value < spec->least || value > spec->most)
		call_changed(builder, "a number is brought into the range of its operation");
	return MIN(MAX(value, spec->least), spec->most);
}

void build_work(struct builder *builder, enum op_kind kind, int64_t first, int64_t second)
{
	if (builder->scene.has_events)
		build_simple(builder, kind, first, second);
	else
		call_left_out(builder, TOO_EARLY);
}
