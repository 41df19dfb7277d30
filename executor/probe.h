/* Asks the kernel what it offers, by trying it. */
#pragma once

#include "program/features.h"

/* Also loads the arena's BPF reader. */
void probe_kernel(struct features *features);

/* A disabled event on this thread, or -1. */
int probe_open(uint32_t type, uint64_t config);
bool opened(int fd); /* and closes it */
