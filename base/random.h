/* Seeded random numbers: the same on every machine. */
#pragma once

#include "base/util.h"

struct random {
	uint64_t state;
};

/* Streams of one seed are independent of each other. */
struct random random_new(uint64_t seed, uint64_t stream);
uint64_t random_next(struct random *random);
uint64_t random_below(struct random *random, uint64_t limit);		     /* 0 for 0 */
uint64_t random_between(struct random *random, uint64_t low, uint64_t high); /* inclusive */
bool random_percent(struct random *random, unsigned percent);
int random_bit_of(struct random *random, uint64_t mask); /* -1 for an empty mask */
/* An index, each as likely as its weight; -1 if all are zero. */
int random_weighted(struct random *random, const unsigned *weights, size_t count);

#define random_item(random, array) ((array)[random_below(random, ARRAY_SIZE(array))])
