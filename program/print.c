/* Programs as text. */
#include "program/print.h"

#include <inttypes.h>

static void print_argument(const struct arg_spec *spec, int64_t value, struct text *out)
{
	if (spec->type == ARG_IS_ABSENT || (spec->is_optional && value == spec->usual))
		return;
	text_add(out, " ");
	if (spec->is_optional)
		text_add(out, spec->type == ARG_IS_SWITCH ? "%s" : "%s=", spec->key);

	if (spec->type == ARG_IS_SWITCH)
		return;
	if (spec->type == ARG_IS_BITS)
		bits_print(out, spec->symbols, (uint64_t)value, SPELL_PROGRAM);
	else if (value >= 0 && (spec->type == ARG_IS_EVENT || spec->type == ARG_IS_NEW_EVENT))
		text_add(out, "e%" PRId64, value);
	else if (value >= 0 && (spec->type == ARG_IS_ACTOR || spec->type == ARG_IS_NEW_ACTOR))
		text_add(out, "t%" PRId64, value);
	else
		choice_print(out, spec->symbols, value, SPELL_PROGRAM);
}

static void print_attributes(const struct op *op, struct text *out)
{
	for (size_t i = 0; i < attr_field_count; i++) {
		const struct attr_field *field = &attr_fields[i];
		int64_t value = attr_get(&op->attr, field);

		if (!value)
			continue;
		text_add(out, " %s", attr_field_name(field, &op->attr));
		if (field->width > 1) {
			text_add(out, "=");
			attr_print_value(out, field, value, SPELL_PROGRAM);
		}
	}
}

void op_print(const struct op *op, struct text *out)
{
	text_add(out, "%s", op_spec(op)->name);
	for (int i = 0; i < MAX_ARGS; i++) {
		print_argument(&op_spec(op)->args[i], op->arg[i], out);
		if (i == OPEN_SOURCE && op->name[0])
			text_add(out, " name=%s", op->name);
	}
	if (op->kind == OP_OPEN)
		print_attributes(op, out);
}

void print_heading(const struct program *program, struct text *out)
{
	text_add(out, "perfidy program %d\n", PROGRAM_VERSION);
	if (program->check[0])
		text_add(out, "check %s\n", program->check);
	if (program->is_untuned)
		text_add(out, "settings %s\n", settings_name(true));
	if (program->spins)
		text_add(out, "waiting spin\n");
}

void print_step(const struct op *op, uint32_t race, struct text *out)
{
	if (race && (!op || op->race != race))
		text_add(out, "end\n");
	if (!op)
		return;
	if (op->race && op->race != race)
		text_add(out, "race\n");
	if (op->signal)
		text_add(out, "    signal %d: ", op->signal);
	else
		text_add(out, "%st%d: ", op->race ? "    " : "", op->actor);
	op_print(op, out);
	text_add(out, "\n");
}

void program_print(const struct program *program, struct text *out)
{
	uint32_t race = 0;

	print_heading(program, out);
	for_each(op, program) {
		print_step(op, race, out);
		race = op->race;
	}
	print_step(NULL, race, out);
}
