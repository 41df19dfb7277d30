/* Races that are aimed at an event. */
#pragma once

#include "generators/draft.h"

/* Two operations on one event, or on the task that has it, from two CPUs. */
bool race_pair(struct draft *draft);
/* Ends the program. One actor closes every event, while on the other CPU the tasks that have them
 * come and go. */
void race_teardown(struct draft *draft);
