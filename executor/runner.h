/* Runs programs, one at a time, and leaves the machine as it found it. */
#pragma once

#include "program/features.h"

/* Probes the kernel for what is not `known` yet, and describes it in `greeting`. */
void runner_start(const struct features *known, struct text *greeting);

/* An empty reply means a malformed request. */
void runner_run(const void *request, size_t size, struct text *reply, struct text *coverage);

/* Gives up its processes, and the events that it holds open for speed, until the next program. */
void runner_release(void);

/* main() of an actor that has called exec. */
int runner_resume(int argc, char **argv);
