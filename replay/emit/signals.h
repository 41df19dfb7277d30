/* How a reproducer catches SIGIO and SIGTRAP. */
#pragma once

#include "replay/emit/emitter.h"

bool can_have_own_signal_handler(const struct emitter *emitter);
const char *signal_variable(struct emitter *emitter, uint32_t word); /* that the handler sets */
void emit_signal_handler(struct emitter *emitter, struct text *out); /* if it has its own */
void emit_catching(const struct emitter *emitter, struct text *out);
