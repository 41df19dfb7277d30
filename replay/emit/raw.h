/* Fields by their offset, and ioctls by their number, as C. */
#pragma once

#include "replay/emit/emitter.h"

/* Sets them in the variable `attr`, which has the array `word`. */
void emit_raw_fields(const struct op *open, const char *attr, struct text *out);
/* Fills its buffer, and returns the request and the argument. `event` is C for its event=. */
const char *emit_raw_request(struct emitter *emitter, size_t index, const char *event,
			     struct text *out);
