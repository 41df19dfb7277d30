/* A value by its name. Each kind of operation offers its own, so a mistake can list them. */
#include "base/intern.h"
#include "program/claim_parse.h"
#include "program/dependencies.h"
#include "program/layout.h"
#include "program/raw.h"

struct search {
	const char *name;
	size_t op;
	const struct perf_attr *attr; /* of the operation's event */
	struct value found;
	struct text choices;
};

static void offer(struct search *search, const char *name, struct value value)
{
	text_add(&search->choices, "%s%s", search->choices.length ? ", " : "", name);
	if (!value_exists(search->found) && strcmp(name, search->name) == 0)
		search->found = value;
}

static void offer_kind(struct search *search, enum value_kind kind)
{
	offer(search, value_specs[kind].name, value_of(kind, search->op));
}

static void offer_word(struct search *search, const char *name, int nth)
{
	if (nth != NONE)
		offer(search, name, word_of(search->op, (size_t)nth, name));
}

/* What follows the prefix and a decimal number below `limit`; NULL if it does not begin so. */
static const char *after_number(const char *word, const char *prefix, size_t limit, size_t *number)
{
	size_t digits = starts_with(word, prefix) ? strspn(word + strlen(prefix), DIGITS) : 0;

	*number = digits ? strtoul(word + strlen(prefix), NULL, 10) : limit;
	return *number < limit ? word + strlen(prefix) + digits : NULL;
}

static void offer_read(struct search *search)
{
	struct read_layout layout = read_layout(search->attr->read_format, 1);
	const struct symbol of_member[] = { { "count", NULL, layout.count },
					    { "id", NULL, layout.id },
					    { "lost", NULL, layout.lost } };
	size_t number, words = MAX_READ_SIZE / 8;
	const char *rest = after_number(search->name, "word", words, &number);

	offer_word(search, "members", layout.members);
	offer_word(search, "enabled", layout.enabled);
	offer_word(search, "running", layout.running);
	for_each_in_array(word, of_member)
		offer_word(search, word->word, (int)word->value);
	offer_word(search, intern("word%zu", rest ? number : 0), rest ? (int)number : 0);
	if (!layout.stride)
		return;
	if (!after_number(search->name, "sibling", words / (size_t)layout.stride - 3, &number))
		number = 1;
	for_each_in_array(word, of_member)
		if (word->value != NONE)
			offer_word(search, intern("sibling%zu_%s", number, word->word),
				   (int)word->value + (int)number * layout.stride);
}

static void offer_field(struct search *search, struct value record, struct record_field field)
{
	record.name = field.name;
	record.offset = field.offset;
	record.size = (uint8_t)field.size;
	if (field.offset)
		offer(search, field.name, record);
}

static void offer_fields(struct search *search, struct value record)
{
	struct raw_field raw;

	offer_field(search, record, *record_field_named(record.type, "misc"));
	offer_field(search, record, *record_field_named(record.type, "size"));
	for (const struct record_field *own = record_spec(record.type)->fields; own->name; own++)
		offer_field(search, record, *own);
	for_each_in_array(field, sample_fields) {
		int offset = record_offset(record.type, search->attr, field->bit);
		int halves = field->names[1] ? 2 : 1;

		for (int half = 0; offset && half < halves; half++)
			offer_field(search, record,
				    (struct record_field){ field->names[half], offset + 4 * half,
							   8 / halves });
	}
	if (raw_field_parse(search->name, &raw) || raw.offset % raw.width || raw.width < 8 ||
	    count_bits(raw.width) != 1)
		raw = (struct raw_field){ .offset = 64, .width = 64 };
	offer_field(search, record,
		    (struct record_field){ intern("u%d@%d", raw.width, raw.offset / 8),
					   raw.offset / 8, raw.width / 8 });
}

/* What follows the name of a type of record, or NULL. */
static const char *after_type(const char *word, size_t *type)
{
	for_each_record_spec(spec) {
		const char *label = record_label(spec->type), *rest = word + strlen(label);

		*type = spec->type;
		if (starts_with(word, label) && (*rest == '[' || strcmp(rest, "_records") == 0))
			return rest;
	}
	return after_number(word, "TYPE", UINT16_MAX, type);
}

static void offer_drain(struct search *search, struct premises *premises)
{
	size_t type, nth;
	const char *rest = after_type(search->name, &type);
	const char *field = rest && type ? after_number(rest, "[", UINT16_MAX, &nth) : NULL;
	struct value records = records_of(search->op, (unsigned)type);

	if (field && starts_with(field, "].")) {
		premises_add(premises, records, IS_AT_LEAST, (int64_t)nth + 1);
		records.kind = VALUE_FIELD;
		records.nth = (uint32_t)nth;
		search->name = field + strlen("].");
		text_truncate(&search->choices, 0);
		offer_fields(search, records);
		return;
	}
	for (enum value_kind kind = VALUE_BYTES; kind < VALUE_COOKIES; kind++)
		if (value_specs[kind].name)
			offer_kind(search, kind);
	text_add(&search->choices, ", SAMPLE_records, SAMPLE[0].size, and so for each type");
	if (rest && type && strcmp(rest, "_records") == 0)
		search->found = records;
}

static void offer_all(struct search *search, const struct op *op, struct premises *premises)
{
	const char *const *words = op_spec(op)->yields.words;

	if (op_is(op, CAN_FAIL) && op->kind < OP_FORK)
		offer_kind(search, VALUE_RESULT);
	offer_kind(search, VALUE_BEGIN);
	offer_kind(search, VALUE_END);
	if (op->signal)
		offer_kind(search, VALUE_PROGRESS);
	if (op->kind == OP_READ)
		offer_read(search);
	else if (op->kind == OP_DRAIN)
		offer_drain(search, premises);
	else if (op->kind == OP_POLL)
		offer_word(search, "events", 0);
	else if (op->kind == OP_WRITE || op->kind == OP_TOUCH)
		offer_word(search, "address", 0);
	if (op->kind != OP_IOCTL || op->arg[IOCTL_BUFFER])
		for (int nth = 0; nth < MAX_NAMED_WORDS && words[nth]; nth++)
			offer_word(search, words[nth], nth);
}

static bool tid_parse(struct value *value, const char *word, const struct program *program)
{
	size_t actor;
	const char *rest = after_number(word, "t", MAX_ACTORS, &actor);

	*value = value_of(VALUE_TID, actor);
	return rest && strcmp(rest, ".tid") == 0 &&
	       (!actor || program_birth(program, actor) < program->count);
}

bool value_parse(struct value *value, const char *word, const struct program *program,
		 struct premises *premises, struct text *why)
{
	size_t index;
	const char *rest = after_number(word, "r", program->count, &index);

	if (tid_parse(value, word, program))
		return true;
	if (!rest || *rest != '.') {
		text_add(
			why,
			"\"%.60s\" names nothing: the operations are r0 to r%zu, and an actor has a tid",
			word, program->count - 1);
		return false;
	}

	AUTO_FREE struct dependency *dependencies = dependencies_of(program);
	const struct op *op = &program->items[index];
	uint32_t open = dependencies[index].event;
	struct search search = { rest + 1, index,
				 .attr = &(open == NO_OP ? op : &program->items[open])->attr.is };

	offer_all(&search, op, premises);
	*value = search.found;
	if (op->kind == OP_READ && value->kind == VALUE_WORD)
		premises_add(premises, value_of(VALUE_RESULT, index), IS_AT_LEAST,
			     INT64_C(8) * (value->nth + 1));
	if (!value_exists(*value))
		text_add(why, "r%zu, which is `%s`, has no \"%.40s\": it has %s", index,
			 op_spec(op)->name, search.name, text_string(&search.choices));
	text_free(&search.choices);
	return value_exists(*value);
}
