/* Starts, stops, moves and ends actors, and changes the machine that they run on. */
#pragma once

#include "generators/draft.h"

bool start_child(struct draft *draft, enum op_kind kind);
bool set_sysctl(struct draft *draft, enum sysctl sysctl);
bool pass_descriptor(struct draft *draft, struct event *event);
bool change_actors(struct draft *draft, enum op_kind kind);
void start_unprivileged_child(struct draft *draft);
