/* What a reproducer sets up first, and what it puts back. */
#pragma once

#include "replay/emit/emitter.h"

void emit_first_steps(struct emitter *emitter, struct text *out);
void emit_steps_after_exec(struct emitter *emitter, struct text *out);
void emit_saving(struct emitter *emitter, struct text *out);
void emit_restoring(struct emitter *emitter, const char *indent, struct text *out);
bool cleans_up_in_line(const struct emitter *emitter);
void emit_tidying(struct emitter *emitter, struct text *out);  /* by the task itself */
void emit_clean_up(struct emitter *emitter, struct text *out); /* the function, if it needs one */
