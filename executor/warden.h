/* A small process, inside the sandbox, that starts each program and clears up after it. */
#pragma once

#include "program/trace.h"

/* Unless it is running. False if the sandbox cannot be entered. */
bool warden_start(void);
/* Until the next program. */
void warden_stop(void);

/* Runs the program in the arena. Returns when none of its tasks is left. */
/* False if the warden must be stopped before the next one. */
bool warden_run(uint64_t time_limit);
