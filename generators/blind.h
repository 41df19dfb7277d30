/* Programs made from the tables alone, so that the model's blind spots are not the fuzzer's. */
#pragma once

#include "generators/draft.h"

/* Uses neither the model nor the profile. */
void write_blindly(struct draft *draft, uint64_t sources);
