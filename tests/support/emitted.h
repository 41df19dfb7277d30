/* A program as C, for a kernel that has not been asked. */
#pragma once

#include "replay/emit/emit.h"

static inline void emit_program(const struct program *program, struct text *out)
{
	struct features assumed = features_assumed();

	emit_predicted(&assumed, program, NULL, out);
}
