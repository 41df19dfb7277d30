/*
 * What an `expect` line rests on. Only its author knows why it should hold: without the write
 * before it, `r2.count == 5` fails on any kernel. So minimizing may change none of this.
 */
#pragma once

#include "program/claim.h"

/* A hash of that, and of the way in which the claim fails. Names and numbering do not enter. */
uint64_t grounds_of(const struct claim *claim, const struct program *program,
		    const struct trace *trace);
