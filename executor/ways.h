/* Finds out which of two intended behaviours a kernel has. */
#pragma once

#include "program/features.h"

/* Fills in `old_ways`, once `offered` is known. */
void ways_probe(struct features *features);
