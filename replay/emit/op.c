#include "replay/emit/op.h"

#include <inttypes.h>
#include <string.h>

#include "replay/emit/attr.h"
#include "replay/emit/names.h"
#include "replay/emit/plain.h"
#include "replay/emit/plan.h"
#include "replay/emit/raw.h"
#include "replay/emit/ring.h"
#include "replay/emit/text.h"
#include "replay/emit/values.h"

struct call {
	struct emitter *emitter;
	size_t index;
	const struct op *op;
	const struct step *step;
	const char *attr; /* what $a stands for */
};

static const char *ring_variable(struct emitter *emitter, int64_t event)
{
	return private_variable(emitter, "struct perf_event_mmap_page",
				phrase(emitter, "*ring%" PRId64, event));
}

static const char *event_argument(const struct call *call, int position)
{
	int64_t event = call->op->arg[position];

	if (event == NONE) /* an ioctl compares all 64 bits */
		return call->op->kind == OP_OPEN ? "-1" : "-1L";
	if (op_is(call->op, ON_MAPPING))
		return ring_variable(call->emitter, event);
	if (call->emitter->tracks_events || call->step->open_args & BIT(position))
		return event_variable(call->emitter, event);
	return "CLOSED_FD";
}

static const char *yield_argument(const struct call *call)
{
	struct emitter *emitter = call->emitter;

	if (step_keeps(call->step, VALUE_WORD))
		return yield_variable(emitter, call->index);
	if (call->op->kind == OP_READ)
		return private_variable(emitter, "char",
					phrase(emitter, "ignored[%d]", MAX_READ_SIZE));
	if (call->op->kind == OP_DRAIN)
		return private_variable(emitter, "__thread struct records", "discarded");
	return phrase(emitter, "(%s){ 0 }", op_spec(call->op)->yields.type);
}

static const char *plain_argument(const struct call *call, int position)
{
	const struct arg_spec *spec = &op_spec(call->op)->args[position];
	int64_t value = call->op->arg[position];
	struct text text = { 0 };

	if (spec->type == ARG_IS_EVENT)
		return event_argument(call, position);
	if (spec->type == ARG_IS_ACTOR && value >= 0)
		return task_variable(call->emitter, value);
	if (spec->type == ARG_IS_SWITCH)
		return spec->in_c[value != 0];
	if (spec->symbols == cgroup_choices)
		return cgroup_variable(call->emitter, value);
	if (spec->type == ARG_IS_BITS)
		bits_print(&text, spec->symbols, (uint64_t)value, SPELL_C);
	else
		choice_print(&text, spec->symbols, value, SPELL_C);
	return phrase_from(call->emitter, &text);
}

static const char *argument(const struct call *call, int position)
{
	const struct op *op = call->op;
	bool is_in_cgroup = op->kind == OP_OPEN && op->arg[OPEN_CGROUP] != NONE;

	if (is_in_cgroup && position == OPEN_TARGET)
		return plain_argument(call, OPEN_CGROUP);
	if (is_in_cgroup && position == OPEN_FLAGS && !op->arg[OPEN_FLAGS])
		return "PERF_FLAG_PID_CGROUP";
	if (is_in_cgroup && position == OPEN_FLAGS)
		return phrase(call->emitter, "PERF_FLAG_PID_CGROUP | %s",
			      plain_argument(call, position));
	if (op->kind == OP_READ && position == ARG_VALUE && step_keeps(call->step, VALUE_WORD) &&
	    read_fits_exactly(call->emitter, call->index))
		return phrase(call->emitter, "sizeof(%s)", yield_argument(call));
	if (op_is(op, BY_POINTER) && position == ARG_VALUE)
		return phrase(call->emitter, "&(__u64){ %s }", plain_argument(call, position));
	return plain_argument(call, position);
}

static const char *placeholder(const struct call *call, char letter)
{
	switch (letter) {
	case 'a':
		return call->attr;
	case 'c':
		return cgroup_path(call->emitter, call->op->arg[0], "/cgroup.procs");
	case 'm':
		return ring_variable(call->emitter, call->op->arg[ARG_EVENT]);
	case 'p':
		return phrase(call->emitter, "%" PRId64, 1 + call->op->arg[MMAP_PAGES]);
	case 'r':
		return yield_argument(call);
	case 't':
		return bpf_type_for(call->step->opener)->in_c;
	case 'v':
		return watched_variable(call->emitter, call->op->arg[WORK_OBJECT]);
	case 'w':
		return phrase(call->emitter, "%d", call->op->actor);
	default:
		return argument(call, letter - '0');
	}
}

static const char *expand(const struct call *call, const char *at)
{
	struct text text = { 0 };

	for (; *at; at++)
		if (*at == '$' && is_word_character(at[1])) /* a request has '$' in it */
			text_add(&text, "%s", placeholder(call, *++at));
		else
			text_add_bytes(&text, at, 1);
	return phrase_from(call->emitter, &text);
}

static const char *expression(const struct call *call)
{
	const struct op *op = call->op;
	const char *at = call->step->lone_word ?: op_spec(op)->in_c;

	if (is_appended(op))
		at = "open_appended(&$a, $2, $3, $4, $7)";
	if (op->kind == OP_DRAIN && call->step->is_read_in_place)
		at = "snapshot($0, &$r)";
	if (op->kind == OP_SET_FILTER && is_address_filter(call->step->opener, op))
		at = op->arg[ARG_VALUE] ? "filter_pulses($0, 1)" : "filter_pulses($0, 0)";
	if (op->kind == OP_CALL && call->emitter->has_marker)
		at = "call_marked_times($0, $1)";
	if (op->kind == OP_UNSHARE && !step_keeps(call->step, VALUE_WORD))
		at = "unshare(CLONE_NEWUTS)";
	if (op->kind == OP_MUNMAP && !op->arg[MUNMAP_AUX])
		at = "munmap($0, $0->data_offset + $0->data_size)";
	if (op->kind == OP_DROP_PRIVILEGE && op->arg[0] == KEEPS_NOTHING)
		at = "syscall(SYS_setresuid, 65534, 65534, 65534)";
	if (op->kind == OP_PARANOID)
		at = setting_paranoid(call->emitter, "$0");
	if (starts_with(at, "$r = ") && !step_keeps(call->step, VALUE_WORD))
		at += strlen("$r = ");
	return expand(call, at);
}

/* The variable that receives the call's descriptor or mapping, if it is to give one. */
static const char *receiver(const struct call *call)
{
	const struct op *op = call->op;
	bool succeeded = call->emitter->trace->results[call->index].value >= 0;

	if (op->kind == OP_MMAP && succeeded)
		return ring_variable(call->emitter, op->arg[ARG_EVENT]);
	if (op_new_name(op) == NONE || (!succeeded && !call->emitter->reproducer->is_crash))
		return NULL;
	return event_variable(call->emitter, op_new_name(op));
}

static const char *statement(const struct call *call)
{
	struct emitter *emitter = call->emitter;
	const char *code = expression(call), *target = receiver(call);
	enum handling handling = call->step->handling;

	if (handling == CALL_MUST_SUCCEED || handling == CALL_MUST_FAIL)
		code = phrase(emitter, handling == CALL_MUST_FAIL ? "must_fail(%s)" : "must(%s)",
			      code);
	if (target)
		code = phrase(emitter, "%s = %s", target, code);
	if (!step_keeps(call->step, VALUE_RESULT) || !op_is(call->op, CAN_FAIL)) {
		/* Some C libraries insist that the result of read() or write() is used. */
		bool is_bare = (call->op->kind == OP_READ || call->op->kind == OP_JOIN) &&
			       handling == CALL_IS_UNCHECKED;

		return is_bare ? phrase(emitter, "(void)!%s", code) : code;
	}
	return phrase(emitter,
		      call->op->kind == OP_MMAP ? "%s = (%s) == MAP_FAILED ? -errno : 0"
						: "%s = outcome(%s)",
		      value_in_c(emitter, value_of(VALUE_RESULT, call->index)), code);
}

void emit_stamp(struct emitter *emitter, enum value_kind kind, size_t op, const char *indent,
		struct text *out)
{
	if (step_keeps(&emitter->steps[op], kind))
		say(out, "%s%s = %s;", indent, value_in_c(emitter, value_of(kind, op)),
		    kind == VALUE_PROGRESS ? "progress" : "now(CLOCK_MONOTONIC)");
}

static void emit_on_mapping(const struct call *call, const char *indent, struct text *out)
{
	struct emitter *emitter = call->emitter;

	if (emitter->trace->results[call->index].value == NOT_MAPPED)
		return;

	const char *ring = ring_variable(emitter, call->op->arg[ARG_EVENT]);
	if (call->op->kind == OP_DRAIN && emitter->ring_reading != RING_IS_COPIED) {
		emit_ring_reading(emitter, call->index, ring, out);
		return;
	}
	if (call->index < emitter->first_open_call && !emitter->has_race) {
		if (call->op->kind == OP_USER_READ && step_keeps(call->step, VALUE_WORD))
			say(out, "%smust(%s->cap_user_rdpmc%s ? 0 : -1);", indent, ring,
			    offers(emitter->reproducer->features, FEATURE_USER_TIME)
				    ? phrase(emitter, " && %s->cap_user_time", ring)
				    : "");
		say(out, "%s%s;", indent, statement(call));
		return;
	}
	say(out, "%sif (%s && %s != MAP_FAILED)", indent, ring, ring);
	say(out, "%s\t%s;", indent, statement(call));
	if (call->op->kind == OP_MUNMAP && !call->op->arg[MUNMAP_AUX])
		say(out, "%s%s = NULL;", indent, ring);
}

static void emit_lines(const char *lines, const char *indent, struct text *out)
{
	while (*lines) {
		size_t length = strcspn(lines, "\n");

		say(out, "%s%.*s", indent, (int)length, lines);
		lines += length + (lines[length] == '\n');
	}
}

/* The name that the call leaves without an open event, or NONE. */
static int64_t event_closed_by(const struct call *call)
{
	const struct op *op = call->op;

	if (op->kind == OP_CLOSE)
		return op->arg[ARG_EVENT];
	return op_new_name(op) != NONE && !receiver(call) ? op_new_name(op) : NONE;
}

void emit_op(struct emitter *emitter, size_t index, const char *indent, struct text *out)
{
	const struct op *op = &emitter->program->items[index];
	struct call call = { emitter, index, op, &emitter->steps[index], NULL };
	const char *plain = plain_statements(emitter, index);

	if (op->kind == OP_REPLUG) /* types have to be looked up again */
		emitter->attrs.count = 0;
	if (op->kind == OP_OPEN || op->kind == OP_MODIFY)
		call.attr = emit_attr(emitter, index, out);
	if (op->kind == OP_IOCTL)
		call.attr = emit_raw_request(emitter, index, argument(&call, IOCTL_EVENT), out);
	if (op->kind == OP_READ && step_keeps(call.step, VALUE_WORD) &&
	    !read_fits_exactly(emitter, index))
		say(out, "%smemset(&%s, %#x, sizeof(%s));", indent, yield_argument(&call),
		    READ_FILLER, yield_argument(&call));
	emit_stamp(emitter, VALUE_PROGRESS, index, indent, out);
	emit_stamp(emitter, VALUE_BEGIN, index, indent, out);
	if (plain)
		emit_lines(expand(&call, plain), indent, out);
	else if (op_is(op, ON_MAPPING) || op->kind == OP_MMAP_AUX)
		emit_on_mapping(&call, indent, out);
	else if (op->kind == OP_HOLD ? carries_hold(emitter)
				     : op->kind != OP_COLD) /* every reproducer is cold */
		say(out, "%s%s;", indent, statement(&call));
	/* In a race, an operation that is listed earlier may come later. */
	if (emitter->tracks_events && event_closed_by(&call) != NONE &&
	    (op->race || is_named_after(emitter->program, op, event_closed_by(&call))))
		say(out, "%s%s = CLOSED_FD;", indent,
		    event_variable(emitter, event_closed_by(&call)));
	emit_stamp(emitter, VALUE_END, index, indent, out);
}
