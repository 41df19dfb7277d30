/* Shrinks a program for as long as it shows the same failure. Knows nothing of guests. */
#pragma once

#include "replay/minimize/shrinker.h"

/* True if it reached a fixed point. Either way `program` is left as one that showed the failure. */
bool minimize(struct program *program, const struct minimizing *how);
