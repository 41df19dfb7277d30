#include "generators/fields.h"

#include <string.h>

#include "generators/draft.h"

static int64_t number_near(int64_t number, struct random *random)
{
	uint64_t old = (uint64_t)number;
	const uint64_t near[] = { old + 1,
				  old - 1,
				  old * 2,
				  old / 2,
				  old + random_below(random, 16),
				  random_below(random, 4) };

	return (int64_t)random_item(random, near);
}

static void change_argument(struct op *op, int arg, struct random *random)
{
	const struct arg_spec *spec = &op_spec(op)->args[arg];
	int64_t *value = &op->arg[arg], near = number_near(*value, random);

	switch (spec->type) {
	case ARG_IS_NUMBER:
		*value = MAX(MIN(near, spec->most), spec->least);
		break;
	case ARG_IS_SWITCH:
		*value = !*value;
		break;
	case ARG_IS_CHOICE:
		*value = spec->is_optional && *value != spec->usual
				 ? spec->usual
				 : symbol_at_random(spec->symbols, random);
		break;
	case ARG_IS_BITS:
		*value ^= symbol_at_random(spec->symbols, random);
		break;
	case ARG_IS_EVENT:
	case ARG_IS_ACTOR:
		*value = spec->symbols && random_percent(random, 40)
				 ? symbol_at_random(spec->symbols, random)
				 : (int64_t)random_below(random, 4);
		break;
	default:
		break;
	}
}

/* The source settles these, or the executor does; and a reserved one only makes the call fail. */
static bool is_fixed(const struct attr_field *field)
{
	return starts_with(field->name, "config") || !strcmp(field->name, "type") ||
	       !strcmp(field->name, "size") || starts_with(field->name, "__");
}

static void change_attribute(union event_attr *attr, struct random *random)
{
	static const char *const telling[] = { "disabled",    "inherit",     "sample_period",
					       "sample_type", "read_format", "wakeup_events" };
	const struct attr_field *field =
		random_percent(random, 50) ? attr_field_named(random_item(random, telling))
					   : &attr_fields[random_below(random, attr_field_count)];
	int64_t value = attr_get(attr, field);

	if (field->bits)
		value ^= symbol_at_random(field->bits, random);
	else if (field->choices)
		value = symbol_at_random(field->choices, random);
	else
		value = field->width == 1 ? !value : number_near(value, random);
	if (!is_fixed(field) && attr_fits(field, value))
		attr_set(attr, field, value);
}

static void change_open(struct op *open, uint64_t sources, struct random *random)
{
	static const int arguments[] = { OPEN_TARGET, OPEN_GROUP, OPEN_CGROUP, OPEN_FLAGS };
	uint64_t choice = random_below(random, 10);

	/* Only among software events does nothing else hang on the source. */
	if (choice == 0 && sources & SOFTWARE_SOURCES &&
	    source_is_software((enum source)open->arg[OPEN_SOURCE]))
		open->arg[OPEN_SOURCE] = random_bit_of(random, sources & SOFTWARE_SOURCES);
	else if (choice == 1)
		open->arg[OPEN_CPU] = (int64_t)random_below(random, GUEST_CPUS + 1) - 1;
	else if (choice <= 3)
		change_argument(open, random_item(random, arguments), random);
	else
		change_attribute(&open->attr, random);

	if (open->arg[OPEN_CGROUP] != NONE)
		open->arg[OPEN_TARGET] = TARGET_SELF;
	if (open->arg[OPEN_CPU] == NONE &&
	    (open->arg[OPEN_CGROUP] != NONE || open->arg[OPEN_TARGET] == TARGET_ALL))
		open->arg[OPEN_CPU] = 0;
}

/* Operations that take the same arguments. */
static enum op_kind counterpart_of(enum op_kind kind)
{
	static const enum op_kind pairs[][2] = {
		{ OP_ENABLE, OP_DISABLE },	   { OP_RESET, OP_DISABLE }, { OP_FORK, OP_THREAD },
		{ OP_ENABLE_OWN, OP_DISABLE_OWN }, { OP_KILL, OP_STOP },     { OP_PEEK, OP_DRAIN },
	};

	for_each_in_array(pair, pairs)
		if ((*pair)[0] == kind || (*pair)[1] == kind)
			return (*pair)[(*pair)[0] == kind];
	return kind;
}

void change_field(struct op *op, uint64_t sources, struct random *random)
{
	uint64_t arguments = 0;

	while (arguments < MAX_ARGS && op_spec(op)->args[arguments].type != ARG_IS_ABSENT)
		arguments++;
	if (op->kind == OP_OPEN)
		change_open(op, sources, random);
	else if (counterpart_of(op->kind) != op->kind && random_percent(random, 50))
		op->kind = (uint8_t)counterpart_of(op->kind);
	else if (arguments)
		change_argument(op, (int)random_below(random, arguments), random);
	if (op->kind == OP_THREAD)
		op->arg[FORK_PID_NAMESPACE] = 0;
}

static bool apply_to_arguments(struct op *op, int64_t seen, int64_t wanted)
{
	for (int arg = 0; arg < MAX_ARGS; arg++) {
		const struct arg_spec *spec = &op_spec(op)->args[arg];

		if (spec->type == ARG_IS_NUMBER && op->arg[arg] == seen && wanted >= spec->least &&
		    wanted <= spec->most) {
			op->arg[arg] = wanted;
			return true;
		}
	}
	return false;
}

static bool apply_to_attributes(union event_attr *attr, int64_t seen, int64_t wanted)
{
	for_each_attr_field(field) {
		if (field->width > 1 && attr_get(attr, field) == seen && attr_fits(field, wanted) &&
		    !is_fixed(field)) {
			attr_set(attr, field, wanted);
			return true;
		}
	}
	return false;
}

bool apply_operands(struct program *program, struct operands operands, struct random *random)
{
	int64_t seen = (int64_t)operands.seen, wanted = (int64_t)operands.wanted;
	size_t start = random_below(random, program->count);

	/* Nearly every field is zero, so that says nothing of which one was compared. */
	for (size_t i = 0; seen && i < program->count; i++) {
		struct op *op = &program->items[(start + i) % program->count];

		/* Only these pass a number of theirs to the kernel's perf code. */
		if (op->kind == OP_OPEN
			    ? apply_to_attributes(&op->attr, seen, wanted)
			    : op_is_on_event(op) && apply_to_arguments(op, seen, wanted))
			return true;
	}
	return false;
}
