/* Which QEMU runs the guests. */
#pragma once

#include "vm/arch.h"

/* `choice` is what --qemu says, or NULL. The caller frees the result. */
char *qemu_program(const char *choice, const struct arch *arch);
/* Whether QEMU and the executor for this architecture are both at hand. */
bool qemu_can_start(const char *choice, const struct arch *arch, struct error *error);
/* Appends what `qemu --version` prints. */
bool qemu_add_version(const char *choice, const struct arch *arch, struct text *out);
