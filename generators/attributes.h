/* What an event asks for. Its source and target are settled before. */
#pragma once

#include "generators/draft.h"

void draw_attributes(struct draft *draft, struct op *open, bool will_map);
void draw_aux_use(struct draft *draft, struct op *open); /* of its leader's AUX area */
void draw_modest_request(struct draft *draft, struct op *open);
void draw_attr_size(struct draft *draft, struct op *open);
int64_t draw_period(struct draft *draft, const struct op *open);
void drop_what_is_lacking(const struct features *features, struct op *open);
/* Whether signals for its overflows would cause further overflows. */
bool signals_feed_back(const struct op *open);
