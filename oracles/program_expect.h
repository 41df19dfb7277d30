/* A program's own `expect` lines. They need no model, and no known bug excuses them. */
#pragma once

#include "oracles/checker.h"
#include "oracles/verdict.h"

void judge_expects(const struct run_to_check *run, struct verdict *verdict);
/* Adds those that the run got to. */
void collect_expects(const struct run_to_check *run, struct claims *claims);
