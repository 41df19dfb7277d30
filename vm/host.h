/* With --host, the executor itself stands where QEMU would, on the same link and console. */
#pragma once

#include "base/process.h"

/* Where this is set, --host is refused. The tests set it. */
#define FORBID_HOST_VARIABLE "PERFIDY_FORBID_HOST"

/* Warns the user, and at a terminal leaves time for Ctrl-C. False if it must not go on. */
bool host_ask(struct error *error);

struct process *host_launch(int console_input, int console_output, int link, struct error *error);
/* Closes its input, and waits until it has cleared up. */
void host_dismiss(const struct process *executor, int *console_input);
