/* A fragment without the branches that a reproducer would never compile, or has no use for. */
#pragma once

#include "replay/emit/emitter.h"

/* Its conditionals must not nest. */
struct text variant_of(const struct emitter *emitter, const char *fragment);
