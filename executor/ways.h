/* Finds out which of two intended behaviours a kernel has. */
#pragma once

#include "program/features.h"

/* Fills in `old_ways` and some of FEATURE_WAYS, once the rest of `offered` is known. */
void ways_probe(struct features *features);
