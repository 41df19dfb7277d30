#include "replay/emit/values.h"

#include <stdlib.h>

#include "replay/emit/names.h"
#include "replay/emit/ring.h"
#include "replay/emit/signals.h"
#include "replay/emit/text.h"

static const char *word_in_c(struct emitter *emitter, struct value value)
{
	const struct op *op = &emitter->program->items[value.op];
	const struct op_spec *spec = op_spec(op);
	const char *member = NULL;

	if (op->kind == OP_SIGNALS && emitter->has_own_signal_handler)
		return signal_variable(emitter, value.nth);
	if (emitter->steps[value.op].lone_word)
		member = NULL;
	else if (op->kind == OP_READ)
		member = read_word_name(emitter, value.op, (int)value.nth);
	else if (!spec->yields.type)
		return "0L";
	else if (op->kind == OP_FDINFO && value.nth == 1)
		member = "pmu"; /* pmu_type() is a helper */
	else if (starts_with(spec->yields.type, "struct"))
		member = spec->yields.words[MIN(value.nth, MAX_NAMED_WORDS - 1)];

	const char *variable = yield_variable(emitter, value.op);
	return member ? phrase(emitter, "%s.%s", variable, member) : variable;
}

static const char *records_in_c(struct emitter *emitter, struct value value)
{
	const char *records = yield_variable(emitter, value.op);
	const char *type = record_type_name(value.type) ?: phrase(emitter, "%u", value.type);

	if (value.kind == VALUE_RECORDS)
		return phrase(emitter, "count_records(&%s, %s)", records, type);
	if (value.kind != VALUE_FIELD)
		return phrase(emitter, value_specs[value.kind].in_c, records, value.offset);
	if (!value.size)
		return phrase(emitter, "(field(&%s, %s, %u, 4, 2) & PERF_RECORD_MISC_CPUMODE_MASK)",
			      records, type, value.nth);
	return phrase(emitter, "%sfield(&%s, %s, %u, %d, %u)", value.offset < 0 ? "last_" : "",
		      records, type, value.nth, abs(value.offset), value.size);
}

const char *value_in_c(struct emitter *emitter, struct value value)
{
	if (value.kind == VALUE_TID)
		return phrase(emitter, "(long)%s", task_variable(emitter, value.op));
	if (value.kind == VALUE_WORD)
		return word_in_c(emitter, value);
	if (value.kind > VALUE_TID && emitter->ring_reading != RING_IS_COPIED)
		return ring_value_in_c(emitter, value);
	if (value.kind > VALUE_TID)
		return records_in_c(emitter, value);
	return shared_variable(
		emitter, "long",
		phrase(emitter, value_specs[value.kind].variable, step_name(emitter, value.op)));
}
