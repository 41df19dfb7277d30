/* Calls in which one of the kernel's allocations fails. */
#pragma once

#include "generators/draft.h"

bool inject_fault(struct draft *draft);
/* Ends the program: the model cannot follow a hit that may be lost, or end its task. */
void inject_into_hit(struct draft *draft);
