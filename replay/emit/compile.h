/* Builds a reproducer, on the host, for a guest of either architecture. */
#pragma once

#include "vm/arch.h"

/* `options` is NULL-terminated, or NULL. A warning is an error. */
bool compile_c(const struct arch *arch, const char *source, const char *output,
	       const char *const *options, struct error *error);
