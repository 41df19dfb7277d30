/* Turns a program into a standalone C file that checks itself. */
#pragma once

#include "replay/emit/reproducer.h"

/* The C program exits 0 where the kernel behaves, 1 where it shows the bug, 4 if it cannot tell. */
void emit_c(const struct reproducer *reproducer, struct text *out);

/*
 * With no run to go by: checks the claims of the program's `check` oracle, or else all. `asked`
 * gives the hardware events: those of a kernel, or features_assumed(). With a `selftest` that
 * would check nothing, it adds nothing and is false.
 */
bool emit_predicted(const struct features *asked, const struct program *program,
		    const struct selftest *selftest, struct text *out);
