/* An operation's helper serves every program. Often a few statements do for the one at hand. */
#pragma once

#include "replay/emit/emitter.h"

/* Whole lines, with the placeholders of the operation table. NULL if its row is needed. */
const char *plain_statements(struct emitter *emitter, size_t index);
const char *setting_paranoid(struct emitter *emitter, const char *level); /* an expression */
