#include "base/random.h"

struct random random_new(uint64_t seed, uint64_t stream)
{
	struct random random = { seed };

	random.state = random_next(&random) ^ stream;
	random.state = random_next(&random);
	return random;
}

/* The SplitMix64 generator of Steele, Lea and Flood. */
uint64_t random_next(struct random *random)
{
	uint64_t value = random->state += UINT64_C(0x9e3779b97f4a7c15);

	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}

uint64_t random_below(struct random *random, uint64_t limit)
{
	return limit ? random_next(random) % limit : 0;
}

uint64_t random_between(struct random *random, uint64_t low, uint64_t high)
{
	return low + random_below(random, high - low + 1);
}

bool random_percent(struct random *random, unsigned percent)
{
	return random_below(random, 100) < percent;
}

int random_bit_of(struct random *random, uint64_t mask)
{
	uint64_t skip = random_below(random, (uint64_t)count_bits(mask));

	for_each_bit(bit, mask)
		if (skip-- == 0)
			return bit;
	return -1;
}

int random_weighted(struct random *random, const unsigned *weights, size_t count)
{
	uint64_t total = 0;

	for (size_t i = 0; i < count; i++)
		total += weights[i];

	uint64_t point = random_below(random, total);
	for (size_t i = 0; i < count; i++) {
		if (point < weights[i])
			return (int)i;
		point -= weights[i];
	}
	return -1;
}
