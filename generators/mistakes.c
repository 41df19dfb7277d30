#include "generators/mistakes.h"

#include "generators/arguments.h"
#include "generators/fields.h"
#include "generators/opening.h"

enum {
	ATTEMPTS = 10
};

/* Each spoils an open: the bits are added to a field, and perhaps to a second. */
static const struct flaw {
	struct {
		const char *field;
		int64_t bits;
	} parts[2];
} flaws[] = {
	{ { { "sample_period", INT64_MIN } } },
	{ { { "sample_period", 1 << 20 }, { "freq", 1 } } },
	{ { { "sample_type", INT64_MIN } } },
	{ { { "sample_type", PERF_SAMPLE_WEIGHT_TYPE } } },
	{ { { "sample_type", PERF_SAMPLE_REGS_USER } } },
	{ { { "sample_type", PERF_SAMPLE_REGS_INTR } } },
	{ { { "sample_type", PERF_SAMPLE_STACK_USER }, { "sample_stack_user", 4 } } },
	{ { { "sample_type", PERF_SAMPLE_STACK_USER }, { "sample_stack_user", 1 << 16 } } },
	{ { { "sample_type", PERF_SAMPLE_CALLCHAIN }, { "sample_max_stack", 128 } } },
	{ { { "sample_type", PERF_SAMPLE_BRANCH_STACK },
	    { "branch_sample_type", PERF_SAMPLE_BRANCH_ANY } } },
	{ { { "sample_type", PERF_SAMPLE_AUX }, { "aux_sample_size", 64 } } },
	{ { { "sample_type", PERF_SAMPLE_READ }, { "inherit", 1 } } },
	{ { { "read_format", INT64_MIN } } },
	{ { { "aux_output", 1 } } },
	{ { { "bp_type", HW_BREAKPOINT_R } } },
	{ { { "bp_type", HW_BREAKPOINT_INVALID } } },
	{ { { "inherit_thread", 1 } } },
	{ { { "sigtrap", 1 } } },
	{ { { "pinned", 1 } } },
	{ { { "exclusive", 1 } } },
	{ { { "enable_on_exec", 1 }, { "remove_on_exec", 1 } } },
	{ { { "use_clockid", 1 }, { "clockid", 64 } } },
	{ { { "__flags_from_40", 1 << 23 } } },
	{ { { "__reserved_2", 1 } } },
	{ { { "__word_22", 1 } } },
	{ { { "size", 8 } } },
	{ { { "size", PERF_ATTR_SIZE_VER0 - 1 } } },
	{ { { "size", 1 << 17 } } },
};

static void add_flaw(struct op *open, const struct flaw *flaw)
{
	for_each_in_array(part, flaw->parts) {
		const struct attr_field *field = part->field ? attr_field_named(part->field) : NULL;

		if (field)
			attr_set(&open->attr, field, attr_get(&open->attr, field) | part->bits);
	}
}

static void spoil_arguments(struct draft *draft, struct op *open)
{
	if (open->arg[OPEN_SOURCE] == SOURCE_BREAKPOINT && chance(draft, 30)) {
		open->attr.is.bp_addr = (uint64_t)between(draft, 1, 7);
		return;
	}
	switch (between(draft, 0, 5)) {
	case 0:
		open->arg[OPEN_CPU] = one_of(draft, -2, 4096);
		break;
	case 1:
		open->arg[OPEN_TARGET] = TARGET_ALL;
		open->arg[OPEN_CPU] = draft->model->second_cpu_is_offline ? 1 : NONE;
		open->arg[OPEN_CGROUP] = NONE;
		break;
	case 2:
		open->arg[OPEN_FLAGS] |= INT64_MIN;
		break;
	case 3:
		open->arg[OPEN_TARGET] = random_bit_of(&draft->random, draft->task_set.born);
		open->arg[OPEN_CGROUP] = NONE;
		break;
	default:
		/* Closed, a member itself, or on another target. */
		open->arg[OPEN_GROUP] = draft->names && chance(draft, 80)
						? between(draft, 0, draft->names - 1)
						: NEVER_OPENED;
	}
}

/* One field at a time, until that is a fault: most rules are about how two events go together. */
static struct op stray_from(struct draft *draft, const struct op *sound)
{
	struct op open = *sound;

	for (int attempt = 0; attempt < 4 * ATTEMPTS && !is_bound_to_fail(draft, &open);
	     attempt++) {
		open = *sound;
		if (open.arg[OPEN_GROUP] != NONE && attempt % 2)
			open.arg[OPEN_FLAGS] |= PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_NO_GROUP;
		change_field(&open, 0, &draft->random);
	}
	return open;
}

static bool open_wrongly(struct draft *draft)
{
	struct op open;

	if (!draw_open(draft, &open, false))
		return false;
	open.attr.is.size = 0;
	if (chance(draft, 5)) {
		/* The largest struct is right, if the part that the kernel lacks is zero. */
		open.attr.is.size = (uint32_t)MIN(draft->features->page_size, 4096);
	} else {
		if (chance(draft, draft->model->second_cpu_is_offline ? 80 : 25))
			spoil_arguments(draft, &open);
		else if (chance(draft, 40))
			open = stray_from(draft, &open);
		else
			add_flaw(&open, &random_item(&draft->random, flaws));
		if (!is_bound_to_fail(draft, &open))
			return false;
	}
	if (!draft_add(draft, open))
		return false;
	draft->names++;
	return true;
}

/* One breakpoint more than there are slots; then the slots are given back. */
static bool overfill_slots(struct draft *draft)
{
	struct op open = op_new(OP_OPEN, pick_actor(draft, ~draft->task_set.unprivileged));
	int first = draft->names;

	if (!draft->focus || draft->focus->source != SOURCE_BREAKPOINT ||
	    !(task_set_ready(&draft->task_set) & ~draft->task_set.unprivileged))
		return false;
	open.arg[OPEN_SOURCE] = SOURCE_BREAKPOINT;
	open.attr.is.disabled = chance(draft, 50);
	for (bool is_full = false; !is_full && draft->names < NEVER_OPENED; draft->names++) {
		open.arg[ARG_EVENT] = draft->names;
		open.arg[OPEN_WATCH] = free_watch(draft);
		open.arg[OPEN_CPU] = chance(draft, 35) ? 0 : NONE;
		open.arg[OPEN_TARGET] =
			!open.arg[OPEN_CPU] && chance(draft, 60) ? TARGET_ALL : TARGET_SELF;
		is_full = is_bound_to_fail(draft, &open);
		if (open.arg[OPEN_WATCH] == NONE || !draft_add(draft, open))
			break;
	}
	for (int name = first; name < draft->names; name++)
		draft_try(draft, op_with(OP_CLOSE, open.actor, name));
	return draft->names > first;
}

static void spoil_value(struct draft *draft, struct op *op, const struct event *event)
{
	int64_t *value = &op->arg[ARG_VALUE];

	switch (op->kind) {
	case OP_PERIOD:
		*value = one_of(draft, 0, INT64_MIN, INT64_MIN + 5, -1, 1 << 20);
		break;
	case OP_READ:
		*value = chance(draft, 15)
				 ? 0
				 : read_size(draft->model, event) - one_of(draft, 0, 1, 8);
		break;
	case OP_SET_OUTPUT:
		*value = chance(draft, 25) ? NEVER_OPENED : between(draft, 0, draft->names - 1);
		break;
	case OP_SET_FILTER:
		*value = FILTER_MALFORMED;
		break;
	case OP_MMAP:
	case OP_MMAP_AUX:
		if (op->kind == OP_MMAP && chance(draft, 30))
			op->arg[MMAP_PRIVATE] = 1;
		else
			*value = one_of(draft, 3, 6, 16);
		break;
	case OP_MODIFY:
		op->arg[MODIFY_LENGTH] = one_of(draft, 0, 9);
		break;
	default:
		break;
	}
}

/* The wrong value, the wrong kind of event, or none at all. */
static bool call_wrongly(struct draft *draft)
{
	static const enum op_kind kinds[] = {
		OP_PERIOD, OP_PERIOD, OP_PERIOD,    OP_READ,	   OP_READ,
		OP_MODIFY, OP_MODIFY, OP_REFRESH,   OP_SET_OUTPUT, OP_SET_FILTER,
		OP_MMAP,   OP_PAUSE,  OP_QUERY_BPF, OP_BPF_READ,   OP_ENABLE,
		OP_RESET,  OP_ID,     OP_CLOSE,	    OP_MMAP_AUX,
	};
	struct event *event = chance(draft, 70) ? draft->focus : pick_event(draft);
	struct handle handle = find_descriptor(draft, event, EVERYONE);
	struct op op = draw_change(draft, random_item(&draft->random, kinds), handle);

	if (!handle.event || (op.kind == OP_BPF_READ && !draft->profile.habits[READS_BY_BPF]))
		return false;
	if (chance(draft, 6))
		op.arg[ARG_EVENT] = NEVER_OPENED;
	else if (op.kind == OP_READ || chance(draft, 70))
		spoil_value(draft, &op, event);

	/* A buffer that only just fits is worth a try too. */
	if ((op.kind != OP_READ && !is_bound_to_fail(draft, &op)) || !draft_add(draft, op))
		return false;
	draft->focus = event;
	return true;
}

bool make_mistake(struct draft *draft)
{
	bool is_open = chance(draft, 40);

	if (chance(draft, 4) && overfill_slots(draft))
		return true;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++)
		if (is_open ? open_wrongly(draft) : call_wrongly(draft))
			return true;
	return false;
}
