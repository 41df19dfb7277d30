/* Hands out program numbers, so that each is run once however often a campaign is resumed. */
#pragma once

#include "base/util.h"

/* All zeroes is the whole sequence, without an end. It takes no lock. */
struct numbers {
	unsigned shard, shards; /* as in --shard, or both 0 */
	uint64_t limit;		/* how many this shard has; 0 for no limit */
	uint64_t begun;		/* how many have been handed out */
	VECTOR(uint64_t) running;
	VECTOR(uint64_t) owed; /* handed out and not run: these go first */
};

bool numbers_take(struct numbers *numbers, uint64_t *number);
void numbers_finish(struct numbers *numbers, uint64_t number);
void numbers_owe(struct numbers *numbers, uint64_t number);
bool numbers_are_left(const struct numbers *numbers);
void numbers_free(struct numbers *numbers);
