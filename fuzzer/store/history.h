/* A campaign's running totals over time, thinned so that any length fits. */
#pragma once

#include "replay/json/paths.h"

enum {
	MAX_HISTORY = 512
};

enum total {
	TOTAL_PROGRAMS,
	TOTAL_PERF_CALLS,
	TOTAL_CLAIMS,
	TOTAL_BLOCKS,
	TOTAL_SITUATIONS,
	TOTAL_FINDINGS,
	TOTALS,
};

extern const char *const total_names[TOTALS];

struct totals {
	uint64_t time; /* since the campaign began */
	uint64_t of[TOTALS];
};

/* All zeroes is an empty one. */
struct history {
	struct totals moments[MAX_HISTORY - 1]; /* room is left for the present */
	size_t count;
};

struct totals totals_of(const json_t *summary);
/* Keeps the moment if one is due. */
void history_offer(struct history *history, const struct totals *moment);
/* `present` comes last; it may be NULL. */
json_t *history_to_json(const struct history *history, const struct totals *present);
void history_from_json(struct history *history, const json_t *list, struct field_reader *reader);
