/* Calls in which one of the kernel's allocations fails. */
#pragma once

#include "generators/draft.h"

bool inject_fault(struct draft *draft);
