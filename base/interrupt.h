/* Ctrl-C, as a flag that long-running work polls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From now on SIGINT, SIGTERM and SIGHUP (unless it is ignored) raise the flag and end nothing. */
void interrupt_catch(void);
/* Likewise SIGPIPE, for work that must be saved although the output's reader has gone. */
void interrupt_catch_broken_pipe(void);
/* The flag also goes up when clock_now() reaches this. */
void interrupt_at(uint64_t time);
bool interrupted(void);
