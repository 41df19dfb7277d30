/* A perf_event_attr as a designated initializer. */
#pragma once

#include "replay/emit/emitter.h"

/* Declares the attributes of an open or a modify, and returns their name. */
const char *emit_attr(struct emitter *emitter, size_t index, struct text *out);
void emit_early_lookups(struct emitter *emitter, struct text *out);
