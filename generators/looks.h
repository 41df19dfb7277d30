/* Observations. A read brings an event up to date, so the channels that do not come first. */
#pragma once

#include "generators/draft.h"

void look(struct draft *draft);
void look_at_everything(struct draft *draft);
/* Closes or unmaps the event, or every event if it is NULL, wherever an actor can. */
void let_go(struct draft *draft, enum op_kind kind, const struct event *event);
void release_everything(struct draft *draft);
