/* Chooses the arguments of an operation on an open event. */
#pragma once

#include "generators/draft.h"

/* An operation of that kind, or its opposite, with arguments that suit the event. */
struct op draw_change(struct draft *draft, enum op_kind kind, struct handle handle);
