#include "program/raw.h"

#include <inttypes.h>
#include <sys/ioctl.h>

static const struct symbol directions[] = {
	{ "_IO", NULL, _IOC_NONE },
	{ "_IOR", NULL, _IOC_READ },
	{ "_IOW", NULL, _IOC_WRITE },
	{ "_IOWR", NULL, _IOC_READ | _IOC_WRITE },
	{ 0 },
};

bool op_is_raw(const struct op *op)
{
	return op->kind == OP_IOCTL || raw_size(op);
}

const char *raw_objection(const struct op *op)
{
	const int64_t *arg = op->arg;

	if (op->kind != OP_IOCTL)
		return NULL;
	if ((arg[IOCTL_VALUE] != 0) + (arg[IOCTL_EVENT] != NONE) + arg[IOCTL_BUFFER] > 1)
		return "an ioctl has one argument: value=, event= or buffer";
	return raw_size(op) && !arg[IOCTL_BUFFER] ? "an ioctl's fields lie in its buffer" : NULL;
}

const char *raw_field_parse(const char *word, struct raw_field *field)
{
	AUTO_FREE char *copy = format("%s", word);
	char *rest = copy;
	const char *type = strsep(&rest, "@"), *start = strsep(&rest, ":");
	int64_t width, byte, bit = 0;

	if (*type != 'u' || !number_parse(type + 1, &width) || !number_parse(start ?: "", &byte) ||
	    (rest && !number_parse(rest, &bit)))
		return "write uWIDTH@BYTE or uWIDTH@BYTE:BIT, as in u32@176 or u1@40:41";
	if (width < 1 || width > 64 || bit < 0 || bit > 63)
		return "a width is from 1 to 64, and a bit from 0 to 63";
	if (byte < 0 || byte >= RAW_SIZE || byte + bit / 8 >= RAW_SIZE)
		return "a field lies in the first 4096 bytes";
	if ((8 * byte + bit) % 64 + width > 64)
		return "a field lies within one 64-bit word";
	*field = (struct raw_field){ .offset = (uint16_t)(8 * byte + bit),
				     .width = (uint16_t)width };
	return NULL;
}

void raw_field_print(const struct raw_field *field, struct text *out)
{
	if (field->offset % 8 || field->width % 8)
		text_add(out, "u%d@%d:%d", field->width, field->offset / 64 * 8,
			 field->offset % 64);
	else
		text_add(out, "u%d@%d", field->width, field->offset / 8);
}

uint64_t raw_field_mask(const struct raw_field *field)
{
	return UINT64_MAX >> (64 - field->width) << field->offset % 64;
}

const char *raw_field_add(struct op *op, struct raw_field field)
{
	const struct raw_field size = { .offset = 8 * offsetof(struct perf_attr, size),
					.width = 32 };

	if (field.width < 64 && field.value >> field.width)
		return "the value does not fit";
	if (op->kind == OP_OPEN && field.offset < 64 &&
	    raw_field_mask(&field) & raw_field_mask(&size))
		return "write size= for attr.size";
	for_each_raw_field(
		other, op) if (other->offset / 64 == field.offset / 64 &&
			       raw_field_mask(other) &
				       raw_field_mask(&field)) return "it overlaps another field";
	for_each_in_array(place, op->raw) {
		if (!place->width) {
			*place = field;
			return NULL;
		}
	}
	return "an operation has at most six such fields; join neighbours in a u64";
}

void raw_apply(const struct op *op, uint64_t *words, size_t count)
{
	for_each_raw_field(field, op)
	{
		size_t word = field->offset / 64;

		if (word < count)
			words[word] = (words[word] & ~raw_field_mask(field)) |
				      field->value << field->offset % 64;
	}
}

bool request_is_perfs(int64_t request)
{
	return request >= 0 && request <= UINT32_MAX && _IOC_TYPE(request) == '$' &&
	       _IOC_SIZE(request) <= RAW_SIZE;
}

/* Any pointer has eight bytes. */
static bool size_parse(const char *word, int64_t *size)
{
	static const struct symbol types[] = {
		{ "__u8", NULL, 1 },  { "__u16", NULL, 2 },
		{ "__u32", NULL, 4 }, { "__s32", NULL, 4 },
		{ "int", NULL, 4 },   { "__u64", NULL, 8 },
		{ "__s64", NULL, 8 }, { 0 },
	};

	*size = 8;
	return (ends_with(word, "*") || choice_parse(types, word, size)) && *size >= 0 &&
	       *size <= RAW_SIZE;
}

bool request_parse(const char *word, int64_t *request)
{
	if (!ends_with(word, ")"))
		return number_parse(word, request) && request_is_perfs(*request);

	AUTO_FREE char *copy = format("%.*s", (int)strlen(word) - 1, word);
	char *rest = copy;
	const struct symbol *direction = symbol_named(directions, strsep(&rest, "("));
	const char *type = strsep(&rest, ",") ?: "", *nth = strsep(&rest, ",") ?: "";
	int64_t number, size = 0;

	if (!direction || strcmp(type, "'$'") != 0 || !number_parse(nth, &number) || number < 0 ||
	    number > UINT8_MAX || !rest != (direction->value == _IOC_NONE) ||
	    (rest && !size_parse(rest, &size)))
		return false;
	*request = _IOC(direction->value, '$', number, size);
	return true;
}

void request_print(int64_t request, enum spelling how, struct text *out)
{
	const char *macro = symbol_valued(directions, _IOC_DIR(request))->word;
	int number = _IOC_NR(request), size = _IOC_SIZE(request);

	if ((_IOC_DIR(request) == _IOC_NONE) != !size)
		text_add(out, "%#" PRIx64, request);
	else if (!size)
		text_add(out, "_IO('$', %d)", number);
	else
		text_add(out, how == SPELL_C ? "%s('$', %d, char[%d])" : "%s('$', %d, %d)", macro,
			 number, size);
}
