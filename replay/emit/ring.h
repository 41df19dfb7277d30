/* A ring that is read only once has not wrapped and needs no copy. */
#pragma once

#include "replay/emit/emitter.h"

void plan_ring(struct emitter *emitter);
const char *records_value_name(struct emitter *emitter, struct value value);
const char *ring_value_in_c(struct emitter *emitter, struct value value);
void emit_ring_reading(struct emitter *emitter, size_t drain, const char *ring, struct text *out);
