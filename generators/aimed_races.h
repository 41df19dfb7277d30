/* Races that are aimed at an event. The model cannot follow, so nothing may come after them. */
#pragma once

#include "generators/draft.h"

/* Two operations on one event, or on the task that has it, from two CPUs. */
void race_pair(struct draft *draft);
/* One actor closes every event, while on the other CPU the tasks that have them come and go. */
void race_teardown(struct draft *draft);
