/* What PID 1 does to make a bare kernel usable. */
#pragma once

#include "base/util.h"

/* Mounts the kernel's file systems and pins its settings. */
void boot(void);

/* Returns when CLOCK_MONOTONIC and perf's clock keep step. */
void boot_await_clock(void);

/* The memory shared with the host. No child inherits it. */
void *boot_map_link(void);

/* Writes a file in /proc or /sys. On failure errno says why. */
bool write_setting(const char *path, const char *value);

/* Tells the host why, on the console, and ends the guest. */
_Noreturn void give_up(const char *pattern, ...) PRINTF_LIKE(1);
