/* What a CI system, a terminal or a logger puts before each line: known only by its shape. */
#pragma once

#include "base/util.h"

struct stamp_match {
	const char *rest; /* of the line, after those of its words that have the stamp's shape */
	bool is_whole;	  /* they cover all of the stamp */
};

/* `stamp` is another line's. Letters, numbers, spacing and what brackets hold may all differ. */
struct stamp_match stamp_match(const char *stamp, const char *line);
