/* Ctrl-C, as a flag that long-running work polls. */
#pragma once

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP (unless it is ignored) raise the flag and end nothing. */
void interrupt_catch(void);
/* Likewise SIGPIPE, for work that must be saved although the output's reader has gone. */
void interrupt_catch_broken_pipe(void);
bool interrupted(void);
