/* Changes the state of an open event. */
#pragma once

#include "generators/draft.h"

bool change_something(struct draft *draft);
