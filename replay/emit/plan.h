/* Decides what a reproducer has to keep, check and set up. */
#pragma once

#include "replay/emit/emitter.h"

/* Of the last actor that got the name before operation `index`; NULL for the first task. */
const struct op *birth_of(const struct program *program, int64_t actor, size_t index);
bool is_named_after(const struct program *program, const struct op *op, int64_t event);
bool spin_must_run(const struct emitter *emitter, size_t op);
bool stops_by_waiting(const struct emitter *emitter, const struct op *stop);
unsigned time_limit(const struct program *program); /* in seconds */
struct emitter emitter_new(const struct reproducer *reproducer);
void emitter_free(struct emitter *emitter);
