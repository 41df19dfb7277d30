#include "replay/show.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#include "model/facts.h"
#include "program/fragments/records.h"
#include "program/layout.h"
#include "program/task_set.h"

enum {
	RESULT_COLUMN = 44,
	SHOWN_TYPES = 64
};

/* What one operation yielded. */
struct yield {
	const int64_t *words;
	size_t count;
};

/* The open behind each of a process's event names; NULL where there is none. */
struct openers {
	const struct op *of[MAX_EVENTS];
};

static void show_word(struct yield yield, int position, const char *name, struct text *out)
{
	if (position != NONE && (size_t)position < yield.count)
		text_add(out, " %s=%" PRId64, name, yield.words[position]);
}

static void show_read(uint64_t read_format, struct yield yield, struct text *out)
{
	struct read_layout layout = read_layout(read_format, 1);

	show_word(yield, layout.members, "members", out);
	if (!layout.stride)
		show_word(yield, layout.count, "count", out);
	show_word(yield, layout.enabled, "enabled", out);
	show_word(yield, layout.running, "running", out);
	if (!layout.stride) {
		show_word(yield, layout.id, "id", out);
		show_word(yield, layout.lost, "lost", out);
		return;
	}
	for (size_t at = 0; at + (size_t)layout.count < yield.count; at += (size_t)layout.stride) {
		struct yield member = { yield.words + at, yield.count - at };

		text_add(out, " {");
		show_word(member, layout.count, "count", out);
		show_word(member, layout.id, "id", out);
		show_word(member, layout.lost, "lost", out);
		text_add(out, " }");
	}
}

static void show_records(struct yield yield, struct text *out)
{
	AUTO_FREE struct records *records = allocate(sizeof(*records));

	records->size = MIN(8 * (yield.count - 1), sizeof(records->data));
	memcpy(records->data, yield.words + 1, records->size);
	text_add(out, " bytes=%llu", records->size);
	for (unsigned type = 0; type < SHOWN_TYPES; type++) {
		long count = count_records(records, type);
		const char *name = record_type_name(type);

		if (count && name)
			text_add(out, " %s=%ld", name + strlen("PERF_RECORD_"), count);
		else if (count)
			text_add(out, " type%u=%ld", type, count);
	}
	if (count_lost(records))
		text_add(out, " lost=%ld", count_lost(records));
	if (unframed_bytes(records))
		text_add(out, " unframed_bytes=%ld", unframed_bytes(records));
}

static void show_signals(struct yield yield, struct text *out)
{
	static const struct symbol codes[] = {
		SYMBOL(POLL_, IN), SYMBOL(POLL_, HUP), SYMBOL(POLL_, ERR), { 0 }
	};

	if (yield.count <= SIGNALS_TRAP_DATA)
		return;
	show_word(yield, SIGNALS_COUNT, "SIGIO", out);
	if (yield.words[SIGNALS_COUNT]) {
		text_add(out, " code=");
		choice_print(out, codes, yield.words[SIGNALS_CODE], SPELL_C);
		show_word(yield, SIGNALS_FD, "fd", out);
	}
	show_word(yield, SIGNALS_TRAPS, "SIGTRAP", out);
	if (yield.words[SIGNALS_TRAPS])
		show_word(yield, SIGNALS_TRAP_DATA, "sig_data", out);
}

static void show_yield(const struct op *op, struct yield yield, struct text *out)
{
	static const struct symbol poll_bits[] = {
		{ "POLLIN", NULL, POLLIN },	{ "POLLRDNORM", NULL, POLLRDNORM },
		{ "POLLERR", NULL, POLLERR },	{ "POLLHUP", NULL, POLLHUP },
		{ "POLLNVAL", NULL, POLLNVAL }, { "POLLPRI", NULL, POLLPRI },
		{ "POLLOUT", NULL, POLLOUT },	{ 0 },
	};
	const char *const *names = op_spec(op)->yields.words;

	if (op->kind == OP_DRAIN) {
		show_records(yield, out);
	} else if (op->kind == OP_SIGNALS) {
		show_signals(yield, out);
	} else if (op->kind == OP_POLL) {
		text_add(out, " revents=");
		bits_print(out, poll_bits, (uint64_t)yield.words[0], SPELL_PROGRAM);
	} else {
		for (int i = 0; i < MAX_NAMED_WORDS && names[i]; i++)
			show_word(yield, i, names[i], out);
	}
}

static void show_value(const struct op *op, const struct result *result, struct text *out)
{
	bool is_errno = result->value < 0 && result->value > NOT_MAPPED;
	const char *cause = is_errno ? strerrorname_np((int)-result->value) : NULL;

	if (!result->is_done)
		text_add(out, op->signal ? " no such signal came" : " not finished");
	else if (result->value == NOT_MAPPED)
		text_add(out, " skipped: no ring");
	else if (cause)
		text_add(out, " = -%s", cause);
	else
		text_add(out, " = %" PRId64, result->value);
	if (result->is_done && op->signal)
		text_add(out, " progress=%" PRIu32, result->progress);
}

static void show_outcome(const struct op *op, const struct openers *openers,
			 const struct trace *trace, size_t index, struct text *out)
{
	const struct result *result = &trace->results[index];
	struct yield yield = { trace_yielded(trace, index), result->size / 8 };

	show_value(op, result, out);
	if (!result->is_done || result->value < 0)
		return;
	if (op->kind == OP_READ && openers->of[op->arg[ARG_EVENT]]) {
		yield.count = MIN(yield.count, (size_t)result->value / 8);
		show_read(openers->of[op->arg[ARG_EVENT]]->attr.is.read_format, yield, out);
	} else if (yield.count) {
		show_yield(op, yield, out);
	}
}

static void show_op(const struct op *op, size_t index, struct text *out)
{
	uint32_t race = index ? op[-1].race : 0;

	if (op->race != race)
		text_add(out, "%s%s", race ? "     end\n" : "", op->race ? "     race\n" : "");

	size_t start = out->length;
	text_add(out, "r%-3zu %s", index, op->race || op->signal ? "    " : "");
	if (op->signal)
		text_add(out, "signal %d: ", op->signal);
	else
		text_add(out, "t%d: ", op->actor);
	op_print(op, out);
	while (out->length - start < RESULT_COLUMN)
		text_add(out, " ");
}

static void show_lines(const struct program *program, const struct trace *trace, bool with_ops,
		       struct text *out)
{
	AUTO_FREE struct openers *processes = allocate(MAX_ACTORS * sizeof(*processes));
	struct task_set task_set = task_set_new();
	const struct op *sent = NULL;

	for (size_t index = 0; index < MIN(program->count, trace->count); index++) {
		const struct op *op = &program->items[index];
		struct openers *openers = &processes[task_set.process[op->actor]];

		if (with_ops)
			show_op(op, index, out);
		show_outcome(op, openers, trace, index, out);
		/* A trace has the thread id of the first actor of each name. */
		if (op_is_birth(op) && !task_set_reuses_name(&task_set, op) &&
		    trace->results[index].is_done && trace->results[index].value >= 0)
			text_add(out, " tid=%d", trace->header.tids[op->arg[0]]);
		text_add(out, "\n");
		if (op->kind == OP_OPEN)
			openers->of[op->arg[ARG_EVENT]] = op;
		else if (op->kind == OP_DUP)
			openers->of[op->arg[ARG_VALUE]] = openers->of[op->arg[ARG_EVENT]];
		else if (op->kind == OP_SEND)
			sent = openers->of[op->arg[ARG_EVENT]];
		else if (op->kind == OP_RECEIVE)
			openers->of[op->arg[ARG_EVENT]] = sent;
		else if (op->kind == OP_FORK)
			processes[op->arg[0]] = *openers;
		task_set_apply(&task_set, op);
	}
	if (with_ops && task_set.race.number)
		text_add(out, "     end\n");
}

void trace_show_outcomes(const struct program *program, const struct trace *trace, struct text *out)
{
	show_lines(program, trace, false, out);
}

void trace_show(const struct program *program, const struct trace *trace, struct text *out)
{
	show_lines(program, trace, true, out);
	if (trace->header.ending >= ENDING_TIME_LIMIT)
		text_add(out, "The program reached its time limit.\n");
	else if (trace->header.ending == ENDING_ABANDONED)
		text_add(out,
			 "The program was abandoned: an actor was lost, or could not start.\n");
}
