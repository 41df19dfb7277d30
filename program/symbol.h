/* Names for numbers: one spelling in programs, another in C. */
#pragma once

#include "base/text.h"

struct symbol {
	const char *word;
	const char *in_c;
	int64_t value;
};

/* Each list ends with a symbol that has no word. */
const struct symbol *symbol_named(const struct symbol *list, const char *word);
const struct symbol *symbol_valued(const struct symbol *list, int64_t value);
uint64_t symbols_mask(const struct symbol *list);

// clang-format off
#define SYMBOL(prefix, name) { #name, #prefix #name, prefix##name }
// clang-format on

enum spelling {
	SPELL_PROGRAM,
	SPELL_C,
};

void number_print(struct text *out, int64_t value);
bool number_parse(const char *word, int64_t *value);
/* "PART/WHOLE", in order from 1 to `most`. */
bool fraction_parse(const char *word, unsigned most, unsigned *part, unsigned *whole);

/* One symbol, or a number where none fits. */
void choice_print(struct text *out, const struct symbol *list, int64_t value, enum spelling how);
bool choice_parse(const struct symbol *list, const char *word, int64_t *value);

/* Symbols joined by "|". */
void bits_print(struct text *out, const struct symbol *list, uint64_t bits, enum spelling how);
bool bits_parse(const struct symbol *list, const char *words, int64_t *bits);
