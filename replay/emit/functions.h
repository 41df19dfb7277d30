/* A reproducer's functions, but for the helpers. */
#pragma once

#include "replay/emit/emitter.h"

void emit_functions(struct emitter *emitter, struct text *out);
