/* Finds the helpers and the headers that a piece of C needs. */
#pragma once

#include "replay/emit/emitter.h"

void emit_helpers(const char *code, bool ends_group, struct text *out);
