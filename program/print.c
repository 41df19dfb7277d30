/* Programs as text. */
#include "program/print.h"

#include <inttypes.h>

#include "program/expect.h"
#include "program/raw.h"

static void print_argument(const struct op *op, int arg, struct text *out)
{
	const struct arg_spec *spec = &op_spec(op)->args[arg];
	int64_t value = op->arg[arg];

	if (spec->type == ARG_IS_ABSENT || (spec->is_optional && value == spec->usual))
		return;
	text_add(out, " %s", spec->is_optional ? spec->key : "");
	if (spec->type == ARG_IS_SWITCH)
		return;
	if (spec->is_optional)
		text_add(out, "=");
	if (spec->type == ARG_IS_BITS)
		bits_print(out, spec->symbols, (uint64_t)value, SPELL_PROGRAM);
	else if (spec->type == ARG_IS_REQUEST)
		request_print(value, SPELL_PROGRAM, out);
	else if (arg_is_event(op, arg) || arg_is_actor(op, arg))
		text_add(out, "%c%" PRId64, arg_is_event(op, arg) ? 'e' : 't', value);
	else
		choice_print(out, spec->symbols, value, SPELL_PROGRAM);
}

static void print_attributes(const struct op *op, struct text *out)
{
	for_each_attr_field(field) {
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
	if (op->kind == OP_HOLD && op->name[0])
		text_add(out, " at=%s", op->name);
	for (int i = 0; i < MAX_ARGS; i++) {
		print_argument(op, i, out);
		if (op->kind == OP_OPEN && i == OPEN_SOURCE && op->name[0])
			text_add(out, " name=%s", op->name);
	}
	if (op->kind == OP_OPEN)
		print_attributes(op, out);
	for_each_raw_field(field, op)
	{
		text_add(out, " ");
		raw_field_print(field, out);
		if (field->width > 1 || !field->value) {
			text_add(out, "=");
			number_print(out, (int64_t)field->value);
		}
	}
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
	program_print_expects(program, out);
}
