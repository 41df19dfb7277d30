/* Moves a variable's declaration to the statement that first sets it. */
#pragma once

#include "replay/emit/emitter.h"

void localize_variables(struct emitter *emitter, struct text *functions);
