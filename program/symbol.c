#include "program/symbol.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const struct symbol *symbol_named(const struct symbol *list, const char *word)
{
	for (; list && list->word; list++)
		if (strcmp(list->word, word) == 0)
			return list;
	return NULL;
}

const struct symbol *symbol_valued(const struct symbol *list, int64_t value)
{
	for (; list && list->word; list++)
		if (list->value == value)
			return list;
	return NULL;
}

uint64_t symbols_mask(const struct symbol *list)
{
	uint64_t mask = 0;

	for (; list->word; list++)
		mask |= (uint64_t)list->value;
	return mask;
}

void number_print(struct text *out, int64_t value)
{
	if (value >= INT32_MIN && value <= UINT32_MAX)
		text_add(out, "%" PRId64, value);
	else
		text_add(out, "%#" PRIx64, (uint64_t)value);
}

bool number_parse(const char *word, int64_t *value)
{
	const char *digits = word + (*word == '-');
	int base = starts_with(digits, "0x") ? 16 : 10;
	char *end;

	errno = 0;
	*value = *word == '-' ? strtoll(word, &end, base) : (int64_t)strtoull(word, &end, base);
	return isdigit((unsigned char)*digits) && !*end && !errno;
}

bool fraction_parse(const char *word, unsigned most, unsigned *part, unsigned *whole)
{
	const char *slash = strchrnul(word, '/');
	AUTO_FREE char *first = format("%.*s", (int)(slash - word), word);
	int64_t above, below;

	if (!*slash || !number_parse(first, &above) || !number_parse(slash + 1, &below))
		return false;
	*part = (unsigned)above;
	*whole = (unsigned)below;
	return above >= 1 && above <= below && below <= most;
}

static const char *spell(const struct symbol *symbol, enum spelling how)
{
	return how == SPELL_C ? symbol->in_c : symbol->word;
}

void choice_print(struct text *out, const struct symbol *list, int64_t value, enum spelling how)
{
	const struct symbol *symbol = symbol_valued(list, value);

	if (symbol)
		text_add(out, "%s", spell(symbol, how));
	else
		number_print(out, value);
}

bool choice_parse(const struct symbol *list, const char *word, int64_t *value)
{
	const struct symbol *symbol = symbol_named(list, word);

	if (!symbol)
		return number_parse(word, value);
	*value = symbol->value;
	return true;
}

void bits_print(struct text *out, const struct symbol *list, uint64_t bits, enum spelling how)
{
	const char *separator = "";

	for (; list->word; list++) {
		if (!(bits & (uint64_t)list->value))
			continue;
		text_add(out, "%s%s", separator, spell(list, how));
		separator = how == SPELL_C ? " | " : "|";
		bits &= ~(uint64_t)list->value;
	}
	if (bits || !*separator)
		text_add(out, "%s%#" PRIx64, separator, bits);
}

bool bits_parse(const struct symbol *list, const char *words, int64_t *bits)
{
	int64_t value;

	*bits = 0;
	for_each_part(word, words, "|") {
		if (!choice_parse(list, word, &value))
			return false;
		*bits |= value;
	}
	return true;
}
