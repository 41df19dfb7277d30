/* A small process, inside the sandbox, that starts each program and clears up after it. */
#pragma once

#include "program/trace.h"

/* Unless it is running. False if the sandbox cannot be entered. */
bool supervisor_start(void);
/* Until the next program. */
void supervisor_stop(void);

/* Runs the program in the arena. Returns when none of its tasks is left. */
/* False if the supervisor must be stopped before the next one. */
bool supervisor_run(uint64_t time_limit);
