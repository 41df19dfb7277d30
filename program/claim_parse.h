/* Claims from text, in the words in which they are printed. */
#pragma once

#include "program/claim.h"

#define VALUE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.[]@"

/* It gets no oracle and no complaint. If it is refused, `why` gets the cause. */
bool claim_parse(struct claim *claim, const char *line, const struct program *program,
		 struct text *why);
/* A value's name, such as r4.count. `premises` gets what it takes for that value to exist. */
bool value_parse(struct value *value, const char *word, const struct program *program,
		 struct premises *premises, struct text *why);
