/* Claims as C. */
#pragma once

#include "replay/emit/emitter.h"

/* Statements that exit with 1 or 4, or else fall through. */
void emit_check(struct emitter *emitter, struct text *out);
