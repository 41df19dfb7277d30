/* Calls that are wrong on purpose, or only just right. */
#pragma once

#include "generators/draft.h"

bool make_mistake(struct draft *draft);
