/* What a reproducer needs of the machine's PMU. */
#pragma once

#include "replay/emit/emitter.h"

void emit_counter_needs(struct emitter *emitter, struct text *out);
void emit_page_needs(struct emitter *emitter, const char *ring, const char *indent,
		     struct text *out);
