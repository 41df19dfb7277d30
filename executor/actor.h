/* An actor's life: waiting for its turns, starting other actors, exec and exit. */
#pragma once

#include <stddef.h>

/* In a new process, for the program in the arena. */
_Noreturn void actor_run_first(void);
_Noreturn void actor_resume(size_t exec_index);
