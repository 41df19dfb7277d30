/*
 * The kernel patches its own code, and waits for RCU, when the first event of a kind opens and
 * when the last one closes. The runner holds one of each kind open, disabled, to spare programs
 * that.
 */
#pragma once

#include "program/program.h"

/* Holds the kinds that the program opens; for a cold one, lets go of them. */
void warm_prepare(const struct program *program);
void warm_release_all(void);

uint64_t warm_tracepoint_id(const char *name);
/* Whether a BPF program is still attached to one of them. */
bool warm_tracepoint_has_program(void);
