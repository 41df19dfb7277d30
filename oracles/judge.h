/* Judges a run whose operations took effect in the order in which they are written. */
#pragma once

#include "oracles/checker.h"
#include "oracles/verdict.h"

struct verdict judge_as_written(const struct run_to_check *run);
