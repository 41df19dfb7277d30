/* The kprobes that hold an actor. They stay for later programs, since each takes long to place. */
#pragma once

#include "program/program.h"

bool holds_probe(void); /* whether this kernel can */
void holds_prepare(const struct program *program);
void holds_finish(const struct program *program); /* yields what the hold met */
void holds_close_probes(void);			  /* in a child of the runner */

/* These are for actors. */
void holds_attach(void); /* only to the one page that they use, which a fork has to copy */
void holds_begin(const struct op *op);
void holds_enter_race(const struct turn *race, int actor);
void holds_leave_race(const struct turn *race);
