#include "tests/support/limits.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "generators/attributes.h"
#include "program/omission.h"

struct features bare_features(void)
{
	struct features old = features_assumed();

	old.offered = 0;
	old.cpus = 1;
	old.breakpoint_slots = 0;
	old.software_events = BIT(SOURCE_DUMMY + 1) - 1;
	old.attr_size = PERF_ATTR_SIZE_VER5;
	old.attr_flags = BIT(28) - 1;
	old.sample_types = 2 * PERF_SAMPLE_REGS_INTR - 1;
	old.read_formats = 2 * PERF_FORMAT_GROUP - 1;
	return old;
}

bool programs_are_equal(const struct program *one, const struct program *other)
{
	struct text texts[2] = { 0 };

	program_print(one, &texts[0]);
	program_print(other, &texts[1]);

	bool are_equal = strcmp(texts[0].data, texts[1].data) == 0;
	text_free(&texts[0]);
	text_free(&texts[1]);
	return are_equal;
}

static const char *fault_in_text(const struct program *program)
{
	struct program parsed, repaired = program_copy(program);
	struct text text = { 0 };
	static struct error error;
	const char *fault = error.message;

	program_print(program, &text);
	program_repair(&repaired);
	if (program_parse(&parsed, "printed", &text, &error)) {
		fault = !programs_are_equal(program, &parsed)	  ? "it changes when it is parsed"
			: !programs_are_equal(program, &repaired) ? "it changes when it is repaired"
								  : NULL;
		program_free(&parsed);
	}
	program_free(&repaired);
	text_free(&text);
	return fault;
}

static bool drowns(const struct op *open, uint64_t period)
{
	if (!is_timer(open) || open->arg[OPEN_SOURCE] > SOURCE_HARDWARE)
		return false;
	return open->attr.is.freq ? period > HIGHEST_FREQUENCY : period && period < SHORTEST_TIMER;
}

static bool uses_lacking_field(const struct features *features, const struct op *open)
{
	return open->attr.word[ATTR_FLAGS_WORD] & ~features->attr_flags ||
	       open->attr.is.sample_type & ~features->sample_types ||
	       open->attr.is.read_format & ~features->read_formats;
}

/* `open` is that of the event which the operation names, or NULL. */
static const char *fault_in_call(const struct features *features, const struct op *op,
				 const struct op *open)
{
	if (op->kind == OP_OPEN && drowns(op, op->attr.is.sample_period))
		return "it opens a timer that is too fast";
	if (op->kind == OP_OPEN && op->attr.is.sigtrap && signals_feed_back(op))
		return "each SIGTRAP would cause the next";
	if (op->kind == OP_OPEN && uses_lacking_field(features, op))
		return "it sets a bit that the kernel lacks";
	if (op->kind == OP_PERIOD && open && open->attr.is.sample_period &&
	    drowns(open, (uint64_t)op->arg[ARG_VALUE]))
		return "it makes a timer too fast";
	if (op->kind == OP_ASYNC && open && signals_feed_back(open))
		return "each SIGIO would cause the next";
	return NULL;
}

/* It goes by the names alone, since the model may have lost its way. */
static const char *fault_in_operations(const struct features *features,
				       const struct program *program, const struct trace *likely)
{
	const struct op *opens[MAX_EVENTS] = { 0 };
	const struct op *sent = NULL;
	bool is_named[MAX_EVENTS] = { 0 };

	for_each(op, program) {
		bool succeeds = likely->results[op - program->items].value >= 0;
		const struct op *open = op_is_on_event(op) ? opens[op->arg[ARG_EVENT]] : NULL;
		const char *fault = succeeds ? fault_in_call(features, op, open) : NULL;

		if (fault)
			return fault;
		if (op->actor >= MOST_ACTORS || (op_is_birth(op) && op->arg[0] >= MOST_ACTORS))
			return "it has too many actors";
		if (op_needs(op) & ~features->offered || op_omission(features, op) != NONE)
			return "it needs what the machine does not offer";
		sent = op->kind == OP_SEND ? open : sent;

		int64_t name = op_new_name(op);
		if (name == NONE)
			continue;
		open = op->kind == OP_RECEIVE ? sent : open;
		if (is_named[name])
			return "it gives an event's name twice";
		is_named[name] = true;
		opens[name] = !succeeds ? NULL : op->kind == OP_OPEN ? op : open;
	}
	return program_first_reuse(program) < program->count ? "it gives an actor's name twice"
							     : NULL;
}

static bool shares_a_watch(const struct features *features, const struct program *program)
{
	struct model *model = model_new(features, program, NULL);
	struct turn turn = { 0 };
	bool shares = false;

	while (program_next_turn(program, &turn)) {
		uint64_t watched = 0;

		model_advance(model, turn.end);
		for_each(event, &model->events) {
			uint64_t watch =
				(*event)->source == SOURCE_BREAKPOINT ? BIT((*event)->watch) : 0;

			shares |= !model->is_lost && watched & watch;
			watched |= watch;
		}
	}
	model_delete(model);
	return shares;
}

const char *broken_rule(const struct features *features, const struct program *program)
{
	const char *fault = program->count ? fault_in_text(program) : NULL;

	if (fault)
		return fault;

	struct trace likely = model_predict(features, program);
	fault = fault_in_operations(features, program, &likely);
	trace_free(&likely);
	return fault
		       ?: shares_a_watch(features, program) ? "two breakpoints watch one variable"
							    : NULL;
}

void assert_keeps_rules(const struct features *features, const struct program *program)
{
	const char *fault = broken_rule(features, program);
	struct text text = { 0 };

	if (!fault)
		return;
	program_print(program, &text);
	puts(text.data);
	fail_msg("%s", fault);
}
