/* The guest's end of the link. */
#pragma once

#include "program/features.h"

/* Greets the host and answers its requests, one at a time. */
_Noreturn void serve(void *link_memory);
/* The same under --host, where it copies and executes nothing. */
_Noreturn void serve_host(void *link_memory, const struct features *known);
