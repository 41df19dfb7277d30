/* Whether two failures are likely to have one cause, judged by their minimized programs. */
#pragma once

#include "program/program.h"

/*
 * A minimized program holds nothing that its failure can do without. True if the later one holds
 * all that brings the earlier failure about, however the two then look at the damage. Each one's
 * `check` names the oracle that it breaks.
 */
bool has_same_ingredients(const struct program *earlier, const struct program *later);
