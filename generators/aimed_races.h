/* A short race of calls on one event or its neighbours, which is judged in each of its orders. */
#pragma once

#include "generators/draft.h"

bool race_pair(struct draft *draft);
/* With that hold, what the held actor did in the earlier program's race, and another rival. */
bool race_anew(struct draft *draft, const struct program *earlier, const struct op *hold);
