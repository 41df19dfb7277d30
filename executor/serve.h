/* The guest's end of the link. */
#pragma once

#include "program/link.h"

/* Greets the host and answers its requests, one at a time. */
_Noreturn void serve(void *link_memory);
/* The same under --host, where it copies and executes nothing. */
_Noreturn void serve_host(void *link_memory);

/* Sends a message ahead of the current request's reply, waiting for room if need be. */
void serve_send(enum link_kind kind, const void *bytes, size_t size);
