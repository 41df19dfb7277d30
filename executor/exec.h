/* Runs the host's binaries in the guest. program/link.h describes the requests. */
#pragma once

#include "base/text.h"

void exec_store_file(const struct text *request, struct text *complaint);

/* Afterwards no process but PID 1 is left. */
void exec_run(const struct text *request, struct text *reply);
