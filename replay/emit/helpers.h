/* Finds the helpers and the headers that a piece of C needs. */
#pragma once

#include "replay/emit/emitter.h"

void emit_helpers(const struct emitter *emitter, const char *code, struct text *out);
