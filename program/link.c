#include "program/link.h"

#include <string.h>

#define WORD sizeof(uint64_t)
#define COUNTERS_SIZE ((size_t)4096)
#define REQUESTS_END ((size_t)7 << 19)

/* A message is one word, with its kind above its size, and then its bytes, padded to a word. */
#define KIND_SHIFT 32

struct link_counters {
	_Alignas(64) uint64_t written; /* words, ever */
	_Alignas(64) uint64_t consumed;
	uint64_t reader_wants_bell;
};

/* The guest may see the rings as device memory, which allows only plain, aligned accesses. */
static uint64_t load(const uint64_t *word)
{
	return *(const volatile uint64_t *)word;
}

static void store(uint64_t *word, uint64_t value)
{
	*(volatile uint64_t *)word = value;
}

static void fence(void)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static uint64_t words_for(size_t size)
{
	return (size + WORD - 1) / WORD;
}

struct link link_attach(void *memory, enum link_side side)
{
	struct link_counters *counters = memory;
	uint64_t *words = memory;
	struct link_ring requests = {
		.counters = &counters[0],
		.words = words + COUNTERS_SIZE / WORD,
		.capacity = (REQUESTS_END - COUNTERS_SIZE) / WORD,
		.max_message = LINK_MAX_REQUEST,
	};
	struct link_ring replies = {
		.counters = &counters[1],
		.words = words + REQUESTS_END / WORD,
		.capacity = (LINK_MEMORY_SIZE - REQUESTS_END) / WORD,
		.max_message = LINK_MAX_REPLY,
	};

	if (side == LINK_HOST)
		return (struct link){ .incoming = replies, .outgoing = requests };
	return (struct link){ .incoming = requests, .outgoing = replies };
}

static uint64_t *word_after(const struct link_ring *ring, uint64_t *word)
{
	return word + 1 == ring->words + ring->capacity ? ring->words : word + 1;
}

bool link_send(struct link *link, enum link_kind kind, const void *bytes, size_t size)
{
	struct link_ring *ring = &link->outgoing;
	uint64_t used = ring->position - load(&ring->counters->consumed);
	uint64_t *word = &ring->words[ring->position % ring->capacity];
	const char *source = bytes;

	if (size > ring->max_message || used > ring->capacity - 1 - words_for(size))
		return false;
	fence();
	store(word, (uint64_t)kind << KIND_SHIFT | size);
	for (size_t at = 0; at < size; at += WORD) {
		uint64_t value = 0;

		if (size - at >= WORD)
			memcpy(&value, source + at, WORD);
		else
			memcpy(&value, source + at, size - at);
		word = word_after(ring, word);
		store(word, value);
	}
	ring->position += 1 + words_for(size);
	fence();
	store(&ring->counters->written, ring->position);
	return true;
}

enum link_result link_receive(struct link *link, enum link_kind *kind, struct text *message)
{
	struct link_ring *ring = &link->incoming;
	uint64_t available = load(&ring->counters->written) - ring->position;
	uint64_t *word = &ring->words[ring->position % ring->capacity];

	if (!available)
		return LINK_EMPTY;
	fence();

	uint64_t header = load(word);
	size_t size = (uint32_t)header;
	if (available > ring->capacity || header >> KIND_SHIFT >= LINK_KIND_COUNT ||
	    size > ring->max_message || words_for(size) >= available)
		return LINK_CORRUPT;
	*kind = (enum link_kind)(header >> KIND_SHIFT);

	text_truncate(message, 0);
	char *destination = text_extend(message, words_for(size) * WORD);
	for (size_t at = 0; at < size; at += WORD) {
		word = word_after(ring, word);
		uint64_t value = load(word);
		memcpy(destination + at, &value, WORD);
	}
	text_truncate(message, size);

	ring->position += 1 + words_for(size);
	fence();
	store(&ring->counters->consumed, ring->position);
	return LINK_RECEIVED;
}

bool link_has_message(const struct link *link)
{
	return load(&link->incoming.counters->written) != link->incoming.position;
}

void link_want_bell(struct link *link, bool wanted)
{
	store(&link->incoming.counters->reader_wants_bell, wanted);
	fence();
}

bool link_peer_wants_bell(const struct link *link)
{
	fence();
	return load(&link->outgoing.counters->reader_wants_bell) != 0;
}
