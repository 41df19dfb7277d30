/* Which QEMU runs the guests. */
#pragma once

#include <stdatomic.h>

#include "vm/arch.h"

#define SERIAL_ACCEL "tcg,thread=single"

struct emulator {
	char *program;
	char *version;		 /* what --version prints; NULL if that fails */
	atomic_bool is_parallel; /* emulated CPUs get a thread each */
};

static inline const char *emulator_accel(const struct emulator *emulator)
{
	return emulator->is_parallel ? "tcg,thread=multi" : SERIAL_ACCEL;
}

/* Whether QEMU and the executor for this architecture are both at hand. */
bool qemu_can_start(const char *choice, const struct arch *arch, struct error *error);
/*
 * `choice` is what --qemu says, or NULL. With none, a newer QEMU may be fetched first. The result
 * lasts, and is the same for the same arguments.
 */
struct emulator *emulator_for(const char *choice, const struct arch *arch);
