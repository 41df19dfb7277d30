/* The machine, its kernel and the workload are unknown, so whatever rests on them is left out. */
#include "replay/import/recorded.h"

#include <errno.h>

#define LONGEST_RUN (INT64_C(1) << 50) /* nanoseconds */
#define TASK_KINDS                                                                                 \
	(KIND(OP_FORK) | KIND(OP_THREAD) | KIND(OP_EXEC) | KIND(OP_EXIT) | KIND(OP_KILL) |         \
	 KIND(OP_STOP) | KIND(OP_CONTINUE))
/* Whether these fail does not depend on the machine. */
#define PLAIN_KINDS                                                                                \
	(KIND(OP_READ) | KIND(OP_ENABLE) | KIND(OP_DISABLE) | KIND(OP_RESET) | KIND(OP_ID) |       \
	 KIND(OP_REFRESH))
#define HOLDING_KINDS (KIND(OP_CLOSE) | KIND(OP_DUP) | KIND(OP_MMAP) | KIND(OP_MUNMAP))
#define KEPT_KINDS                                                                                 \
	(TASK_KINDS | PLAIN_KINDS | HOLDING_KINDS | KIND(OP_OPEN) | KIND(OP_PERIOD) |              \
	 KIND(OP_ENABLE_OWN) | KIND(OP_DISABLE_OWN))

static struct recorded_run *last_run(struct recorded *recorded)
{
	return &recorded->runs.items[recorded->runs.count - 1];
}

void recorded_next_run(struct recorded *recorded)
{
	if (!recorded->runs.count || last_run(recorded)->program.count ||
	    last_run(recorded)->lost_at.number)
		vector_add(&recorded->runs)->task_set = task_set_new();
}

void recorded_lose_track(struct recorded *recorded, struct file_line line)
{
	if (!last_run(recorded)->lost_at.number)
		last_run(recorded)->lost_at = line;
}

/* Any source keeps the promises that are judged, and the model knows `dummy` best. */
static void make_plain(struct recorded_run *run, struct op *open, bool is_guess)
{
	union event_attr attr = { .is = { .read_format = open->attr.is.read_format,
					  .sample_period = open->attr.is.sample_period,
					  .clockid = open->attr.is.clockid } };
	enum source source = (enum source)open->arg[OPEN_SOURCE];

	run->has_gauge |= source == SOURCE_PMU || open->attr.is.type >= PERF_TYPE_MAX;
	attr.word[ATTR_FLAGS_WORD] = open->attr.word[ATTR_FLAGS_WORD];
	attr.is.aux_output = false;
	open->attr = attr;
	open->name[0] = '\0';
	if (is_guess || attr.is.remove_on_exec)
		open->arg[OPEN_SOURCE] = SOURCE_RAW;
	else if (!source_is_software(source))
		open->arg[OPEN_SOURCE] = SOURCE_DUMMY;
}

static bool tells_nothing(const struct recorded_call *call)
{
	static const int circumstances[] = { EPERM,  EACCES, ENODEV, ENOMEM, EINTR,
					     EFAULT, EBADF,  ENOTTY, ECHILD };
	op_set kind = KIND(call->op.kind);

	for_each_in_array(error, circumstances)
		if (call->result == -*error)
			return true;
	/* A read gives 0 for want of a counter. */
	if (call->op.kind == OP_READ && (call->is_guess || !call->result))
		return true;
	if (!call->has_result && op_spec(&call->op)->ioctl)
		return call->op.kind != OP_RESET;
	return !(kind & (call->result < 0 ? PLAIN_KINDS : KEPT_KINDS));
}

/* The model follows sixteen tasks. Later ones are passed over, unless they change an event. */
static bool is_dropped(struct recorded *recorded, const struct recorded_call *call)
{
	struct recorded_run *run = last_run(recorded);
	const struct op *op = &call->op;
	bool is_late = run->dropped & BIT(op->actor) || task_set_reuses_name(&run->task_set, op);

	for (int arg = 0; arg < MAX_ARGS; arg++)
		is_late |= arg_is_actor(op, arg) && run->dropped & BIT(op->arg[arg]);
	if (is_late && op_is_birth(op)) {
		run->dropped |= BIT(op->arg[0]);
		run->dropped_threads &= ~BIT(op->arg[0]);
		run->dropped_threads |= op->kind == OP_THREAD ? BIT(op->arg[0]) : 0;
	}
	if (is_late && (op->kind == OP_OPEN || op->kind == OP_RESET ||
			(KIND(op->kind) & HOLDING_KINDS && run->dropped_threads & BIT(op->actor))))
		recorded_lose_track(recorded, call->line);
	return is_late;
}

static struct result *append(struct recorded *recorded, const struct recorded_call *call,
			     struct op op)
{
	struct recorded_run *run = last_run(recorded);

	recorded->op_count++;
	program_add(&run->program, &op);
	task_set_apply(&run->task_set, &op);
	*vector_add(&run->origins) = (struct origin){ call->line, call->is_unordered };

	struct result *result = vector_add(&run->results);
	*result = (struct result){ .end = LONGEST_RUN, .is_done = true };
	return result;
}

void recorded_add(struct recorded *recorded, const struct recorded_call *call, const char *bytes,
		  size_t size)
{
	struct recorded_run *run = last_run(recorded);
	struct op op = call->op;

	if (run->lost_at.number || tells_nothing(call) || is_dropped(recorded, call))
		return;
	if (recorded->op_count >= MAX_OPS || (op.kind == OP_OPEN && !call->has_result)) {
		recorded_lose_track(recorded, call->line);
		return;
	}
	if (op.kind == OP_OPEN)
		make_plain(run, &op, call->is_guess);
	/* Another PMU's count may be a level, such as a temperature, and fall as if it were reset.
	 */
	if (op.kind == OP_READ && run->has_gauge) {
		struct op reset = op_with(OP_RESET, op.actor, op.arg[ARG_EVENT]);

		reset.arg[ARG_VALUE] = PERF_IOC_FLAG_GROUP;
		append(recorded, call, reset);
	}

	struct result *result = append(recorded, call, op);
	result->value = call->has_result && op.kind != OP_MMAP ? call->result : 0;
	result->offset = (uint32_t)run->data.length;
	result->size = (uint32_t)(size - size % 8);
	if (result->size)
		text_add_bytes(&run->data, bytes, result->size);
	if (op.kind == OP_READ && result->value > result->size)
		line_tally_add(&recorded->cut_reads, call->line);
	/* It may be anywhere, and some known bugs need a second CPU. */
	if (op_is_birth(&op))
		append(recorded, call, op_with(OP_MOVE, (int)op.arg[0], 1));
}

void recorded_free(struct recorded *recorded)
{
	for_each(run, &recorded->runs) {
		program_free(&run->program);
		free(run->results.items);
		free(run->origins.items);
		text_free(&run->data);
	}
	free(recorded->runs.items);
}
