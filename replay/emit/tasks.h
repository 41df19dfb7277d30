/* What each task does, turn by turn, as executor/actor.c does it. */
#pragma once

#include "replay/emit/emitter.h"

/* A task's statements, from its birth or an exec to its end or its next exec. */
void emit_task(struct emitter *emitter, int actor, size_t from, struct text *out);
const char *task_function(struct emitter *emitter, const struct op *birth);
void emit_handlers(struct emitter *emitter, struct text *out);
