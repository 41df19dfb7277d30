#pragma once

#include <stdbool.h>

/*
 * Whether a CPU may go on running code that another has overwritten. With a thread for each CPU,
 * QEMU did so before 8.1, and the kernel then died of an int3 that it had already taken away.
 */
bool runs_stale_code(void);
