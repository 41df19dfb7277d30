/* The shared library that afl-fuzz loads as its custom mutator. AFL++ names these functions. */
#include "fuzzer/engines/afl_channel.h"

enum {
	/* AFL++ would make hundreds, for which a guest takes seconds. */
	MUTANTS_IN_A_TURN = 8
};

void *afl_custom_init(void *afl, unsigned seed);
unsigned afl_custom_fuzz_count(void *answer, const uint8_t *parent, size_t size);
size_t afl_custom_fuzz(void *answer, uint8_t *parent, size_t size, uint8_t **out, uint8_t *donor,
		       size_t donor_size, size_t room);
void afl_custom_deinit(void *answer);

void *afl_custom_init(void *afl, unsigned seed)
{
	static uint8_t answer[AFL_LONGEST_TEXT];

	(void)afl, (void)seed;
	return answer;
}

unsigned afl_custom_fuzz_count(void *answer, const uint8_t *parent, size_t size)
{
	(void)answer, (void)parent, (void)size;
	return MUTANTS_IN_A_TURN;
}

size_t afl_custom_fuzz(void *answer, uint8_t *parent, size_t size, uint8_t **out, uint8_t *donor,
		       size_t donor_size, size_t room)
{
	struct afl_header request = { AFL_MUTATE,
				      { (uint32_t)size, donor ? (uint32_t)donor_size : 0 } };

	*out = answer;
	if (!channel_send(AFL_CHANNEL_FD, request, parent, donor))
		return 0;
	return channel_await_answer(answer, room < AFL_LONGEST_TEXT ? room : AFL_LONGEST_TEXT);
}

void afl_custom_deinit(void *answer)
{
	(void)answer;
}
