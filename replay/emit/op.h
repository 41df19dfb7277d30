/* One operation as C, from its row of the operation table. */
#pragma once

#include "replay/emit/emitter.h"

/* An operation that has an `in_c`, and the clock readings around it. */
void emit_op(struct emitter *emitter, size_t index, const char *indent, struct text *out);
void emit_stamp(struct emitter *emitter, enum value_kind kind, size_t op, const char *indent,
		struct text *out);
