/* Opens events: their source, their target and their group. */
#pragma once

#include "generators/draft.h"

void draw_source(struct draft *draft, struct op *open, enum source source);
bool draw_open(struct draft *draft, struct op *open, bool will_map);
bool open_one(struct draft *draft);
void open_anchor(struct draft *draft, int actor);
