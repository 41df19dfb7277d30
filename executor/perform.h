/* The operations that an actor performs by itself: all but fork, thread, exit and exec. */
#pragma once

#include "executor/arena.h"

/* Once in each new image. `kept` are the descriptors from before an exec, or NULL. */
void perform_start(const struct descriptors *kept);
/* The start of the function that `call` calls, which a uprobe overwrites. */
uint32_t perform_traced_code(void);
void perform_after_fork(void);
/* Closes and unmaps all that the program has left. False if something may remain. */
bool perform_let_go(void);
void perform_before_exec(struct descriptors *kept);

/* Replaces the names in an open with this kernel's numbers. */
void perform_resolve(struct op *open);

int write_sysctl(enum sysctl sysctl, long value);

/* Performs the operation, and records its result. */
void perform(size_t index);
