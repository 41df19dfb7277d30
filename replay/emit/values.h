/* The C for each value that a claim can name. */
#pragma once

#include "replay/emit/emitter.h"

const char *value_in_c(struct emitter *emitter, struct value value);
