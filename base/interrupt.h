/* Ctrl-C, as a flag that long-running work polls. */
#pragma once

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP raise the flag instead of ending the process. */
void interrupt_catch(void);
bool interrupted(void);
