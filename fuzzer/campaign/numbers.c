#include "fuzzer/campaign/numbers.h"

#include <stdlib.h>

static uint64_t stride(const struct numbers *numbers)
{
	return MAX(numbers->shards, 1U);
}

static bool is_within_limit(const struct numbers *numbers, uint64_t place)
{
	return !numbers->limit || place < numbers->limit;
}

static uint64_t *lowest_owed(const struct numbers *numbers)
{
	uint64_t *lowest = NULL;

	for_each(owed, &numbers->owed)
		if (is_within_limit(numbers, *owed / stride(numbers)) &&
		    (!lowest || *owed < *lowest))
			lowest = owed;
	return lowest;
}

bool numbers_are_left(const struct numbers *numbers)
{
	return lowest_owed(numbers) || is_within_limit(numbers, numbers->begun);
}

bool numbers_take(struct numbers *numbers, uint64_t *number)
{
	uint64_t *owed = lowest_owed(numbers);

	if (owed) {
		*number = *owed;
		*owed = numbers->owed.items[--numbers->owed.count];
	} else if (is_within_limit(numbers, numbers->begun)) {
		*number = numbers->begun++ * stride(numbers) + MAX(numbers->shard, 1U) - 1;
	} else {
		return false;
	}
	*vector_add(&numbers->running) = *number;
	return true;
}

void numbers_finish(struct numbers *numbers, uint64_t number)
{
	for_each(running, &numbers->running)
		if (*running == number)
			*running = numbers->running.items[--numbers->running.count];
}

void numbers_owe(struct numbers *numbers, uint64_t number)
{
	numbers_finish(numbers, number);
	for_each(owed, &numbers->owed)
		if (*owed == number)
			return;
	*vector_add(&numbers->owed) = number;
}

void numbers_free(struct numbers *numbers)
{
	free(numbers->running.items);
	free(numbers->owed.items);
}
