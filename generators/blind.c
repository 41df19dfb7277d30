#include "generators/blind.h"

#include <string.h>

#include "generators/attributes.h"
#include "generators/opening.h"

struct blind {
	struct draft *draft;
	enum source sources[2];
	unsigned weights[OP_KINDS];
	struct op opens[MOST_NAMES]; /* by name */
	struct op sent;
	uint64_t mapped; /* names */
	int breakpoints;
};

/* The source settles these, or the executor does. */
static bool belongs_to_source(const struct attr_field *field)
{
	return starts_with(field->name, "config") || ends_with(field->name, "type") ||
	       !strcmp(field->name, "size");
}

static void draw_fields(struct draft *draft, struct op *open)
{
	for_each_attr_field(field) {
		if (field->bits && !field->is_recent)
			attr_set(&open->attr, field,
				 (int64_t)some_of(draft, symbols_mask(field->bits),
						  field->bits == read_format_bits ? 60 : 6));
		else if (!belongs_to_source(field) && chance(draft, field->is_recent ? 1 : 5))
			attr_set(&open->attr, field,
				 field->choices ? symbol_at_random(field->choices, &draft->random)
				 : field->width < 8 ? 1
						    : one_of(draft, 1, 8, 64));
	}
}

static bool finish_open(struct blind *blind, struct op *open)
{
	struct draft *draft = blind->draft;
	struct perf_attr *attr = &open->attr.is;

	draw_fields(draft, open);
	draw_source(draft, open, random_item(&draft->random, blind->sources));
	attr->sample_period = chance(draft, 50) ? (uint64_t)draw_period(draft, open) : 0;
	attr->sigtrap &= !signals_feed_back(open);
	attr->inherit |= chance(draft, 20);
	if (open->arg[OPEN_TARGET] != TARGET_SELF || chance(draft, 60))
		open->arg[OPEN_CGROUP] = NONE;
	if (open->arg[OPEN_CPU] > 0 || open->arg[OPEN_TARGET] == TARGET_ALL ||
	    open->arg[OPEN_CGROUP] != NONE)
		open->arg[OPEN_CPU] = any_cpu(draft);
	drop_what_is_lacking(draft->features, open);

	open->arg[OPEN_WATCH] = 0;
	if (open->arg[OPEN_SOURCE] != SOURCE_BREAKPOINT)
		return true;
	open->arg[OPEN_WATCH] = blind->breakpoints;
	return (uint64_t)blind->breakpoints++ <
	       MIN(draft->features->breakpoint_slots, WATCHED_VARIABLES);
}

/* Keeps clear of what would drown the guest, or meet a bug of the emulator. */
static bool make_harmless(struct blind *blind, struct op *op)
{
	const struct op *open = &blind->opens[op_is_on_event(op) ? op->arg[ARG_EVENT] : 0];

	switch (op->kind) {
	case OP_OPEN:
		return finish_open(blind, op);
	case OP_FORK:
	case OP_THREAD:
		return op->arg[0] < MOST_ACTORS;
	case OP_PERIOD:
		op->arg[ARG_VALUE] = draw_period(blind->draft, open);
		return !open->attr.is.freq;
	case OP_MODIFY:
		op->arg[MODIFY_WATCH] = open->arg[OPEN_WATCH];
		return true;
	case OP_ASYNC:
		return !signals_feed_back(open);
	case OP_MMAP:
		op->arg[MMAP_PAGES] = MIN(op->arg[MMAP_PAGES], 8);
		return !(blind->mapped & BIT(op->arg[ARG_EVENT]));
	case OP_DROP_PRIVILEGE:
		return op->actor != 0;
	case OP_AWAIT: /* nobody would wake it */
		return false;
	default:
		return true;
	}
}

static void add_blindly(struct blind *blind, enum op_kind kind)
{
	struct draft *draft = blind->draft;
	struct op op = op_new(kind, pick_actor(draft, EVERYONE));

	for (int i = 0; i < MAX_ARGS; i++)
		op.arg[i] = draw_argument(draft, &op_specs[kind].args[i]);
	if (!make_harmless(blind, &op) || !draft_append(draft, op))
		return;
	if (kind == OP_SEND)
		blind->sent = blind->opens[op.arg[ARG_EVENT]];
	if (op_new_name(&op) != NONE)
		blind->opens[draft->names++] = kind == OP_OPEN ? op
					       : kind == OP_RECEIVE
						       ? blind->sent
						       : blind->opens[op.arg[ARG_EVENT]];
	if (kind == OP_MMAP)
		blind->mapped |= BIT(op.arg[ARG_EVENT]);
}

static unsigned draw_weight(struct draft *draft, enum op_kind kind)
{
	unsigned traits = op_specs[kind].traits;

	if (kind == OP_IOCTL) /* only those that the kernel is known to take */
		return 0;
	if (kind == OP_OPEN || kind == OP_READ || traits & IS_WORKLOAD)
		return 4;
	if (traits & CHANGES_MACHINE || kind == OP_EXEC || kind == OP_SET_BPF || kind == OP_TICKS ||
	    kind == OP_COLD || kind == OP_FAIL_NTH || kind == OP_TRY_FORK || kind == OP_REPLUG ||
	    kind == OP_PATCH_TEXT || kind == OP_PIN)
		return chance(draft, 3);
	return chance(draft, 50) ? 1 + !!(traits & IN_HANDLER) : 0;
}

void write_blindly(struct draft *draft, uint64_t sources)
{
	struct blind blind = { .draft = draft };

	for_each_in_array(source, blind.sources)
		*source = source_draw(&draft->random, sources);
	for (int kind = 0; kind < OP_KINDS; kind++)
		blind.weights[kind] = draw_weight(draft, (enum op_kind)kind);
	for (int i = 0; i < 3; i++)
		add_blindly(&blind, OP_OPEN);
	for (int64_t left = between(draft, 10, 45); left; left--)
		add_blindly(&blind,
			    (enum op_kind)random_weighted(&draft->random, blind.weights, OP_KINDS));
	for (int name = 0; name < draft->names; name++) {
		if (blind.mapped & BIT(name))
			draft_append(draft, op_with(OP_DRAIN, 0, name));
		draft_append(draft, op_with(OP_READ, 0, name));
	}
}
