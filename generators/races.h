/* Actors that run at once, on different CPUs. */
#pragma once

#include "generators/draft.h"

/* Another actor that holds the event, on the CPU that the worker is not on; or NONE. */
int find_rival(struct draft *draft, struct event *event, int worker);
void append_racing(struct draft *draft, struct op op);
void append_on_event(struct draft *draft, enum op_kind kind, struct event *event, int actor);
void append_work(struct draft *draft, struct event *event, int worker);
bool race_tamely(struct draft *draft);
bool race_with_sleeper(struct draft *draft, struct event *event);
