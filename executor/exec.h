/* Runs the host's binaries in the guest. program/link.h describes the requests. */
#pragma once

#include "program/link.h"

void exec_store_file(const struct text *request, struct text *complaint);

typedef void sender(enum link_kind kind, const void *bytes, size_t size);

/* Sends its output ahead of the reply. Afterwards no process but PID 1 is left. */
void exec_run(const struct text *request, sender *send, struct text *reply);
