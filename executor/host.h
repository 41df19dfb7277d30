/* The executor as a process among others, on the machine's own kernel. */
#pragma once

#include "program/features.h"

/* main() under --host. It ends when perfidy hangs up, and takes all its processes along. */
_Noreturn void host_main(void);

/*
 * In a guest it does nothing. On the host it says what is left out, which must be known before
 * anything is probed, and leaves the process with all of root's privilege or none.
 */
void host_survey(struct features *features);
