/* Work for an event to count, and what is done in the signal handlers that it causes. */
#pragma once

#include "generators/draft.h"

struct op draw_work(struct draft *draft, struct event *event, int actor);
void work_for(struct draft *draft, struct event *event, int actor);
void work(struct draft *draft);
