/* The threads and processes that perform a program. */
#pragma once

#include "executor/arena.h"

/* Once, in a new process. */
void actor_become_first(void);
/* Plays t0. True if the process is fit to play it again; otherwise it must exit. */
bool actor_run_first(void);
_Noreturn void actor_resume(size_t exec_index);
