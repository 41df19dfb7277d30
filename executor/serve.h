/* The guest's end of the link. */
#pragma once

#include "program/features.h"

/* Greets the host and answers its requests in turn. Under --host it copies and executes nothing. */
_Noreturn void serve(void *link_memory, const struct features *known);
