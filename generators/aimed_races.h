/* A short race of calls on one event or its neighbours, which is judged in each of its orders. */
#pragma once

#include "generators/draft.h"

bool race_pair(struct draft *draft);
