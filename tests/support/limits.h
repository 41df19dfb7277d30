/* The rules that every generated or mutated program keeps. */
#pragma once

#include "program/program.h"

/* The first rule that it breaks, or NULL. */
const char *broken_rule(const struct features *features, const struct program *program);
/* The test fails, with the program's text, if it breaks one. */
void assert_keeps_rules(const struct features *features, const struct program *program);

/* An old kernel on one CPU, which offers nothing that it need not. */
struct features bare_features(void);

bool programs_are_equal(const struct program *one, const struct program *other);
