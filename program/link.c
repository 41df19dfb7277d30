#include "program/link.h"

#include <string.h>

#define WORD sizeof(uint64_t)
#define COUNTERS_SIZE ((size_t)4096)
#define REQUESTS_END ((size_t)7 << 19)

/* A piece is one word, with its kind above its size, and then its bytes, padded to a word. */
#define KIND_SHIFT 32
#define MORE_FOLLOWS ((uint64_t)1 << 63)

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

void link_detach(struct link *link)
{
	text_free(&link->arriving);
}

struct link_bookmark link_bookmark(const struct link *link)
{
	return (struct link_bookmark){ link->outgoing.position, link->incoming.position };
}

static void resume_ring(struct link_ring *ring, uint64_t position)
{
	ring->position = position;
	store(&ring->counters->written, position);
	store(&ring->counters->consumed, position);
}

void link_resume(struct link *link, const struct link_bookmark *bookmark)
{
	resume_ring(&link->outgoing, bookmark->sent);
	resume_ring(&link->incoming, bookmark->received);
	/* The peer may be asleep. */
	store(&link->outgoing.counters->reader_wants_bell, true);
}

static uint64_t *word_after(const struct link_ring *ring, uint64_t *word)
{
	return word + 1 == ring->words + ring->capacity ? ring->words : word + 1;
}

static bool send_piece(struct link_ring *ring, uint64_t label, const char *source, size_t size)
{
	uint64_t used = ring->position - load(&ring->counters->consumed);
	uint64_t *word = &ring->words[ring->position % ring->capacity];

	if (used > ring->capacity - 1 - words_for(size))
		return false;
	fence();
	store(word, label | size);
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

bool link_send(struct link *link, enum link_kind kind, const void *bytes, size_t size, size_t *sent)
{
	uint64_t label = (uint64_t)kind << KIND_SHIFT;
	const char *source = size ? bytes : "";

	if (size > link->outgoing.max_message)
		return false;
	for (; size - *sent > LINK_PIECE; *sent += LINK_PIECE)
		if (!send_piece(&link->outgoing, label | MORE_FOLLOWS, source + *sent, LINK_PIECE))
			return false;
	if (!send_piece(&link->outgoing, label, source + *sent, size - *sent))
		return false;
	*sent = size;
	return true;
}

static void append_piece(struct link_ring *ring, size_t size, struct text *text)
{
	uint64_t *word = &ring->words[ring->position % ring->capacity];
	size_t length = text->length + size;
	char *destination = text_extend(text, words_for(size) * WORD);

	for (size_t at = 0; at < size; at += WORD) {
		word = word_after(ring, word);
		uint64_t value = load(word);
		memcpy(destination + at, &value, WORD);
	}
	text_truncate(text, length);

	ring->position += 1 + words_for(size);
	fence();
	store(&ring->counters->consumed, ring->position);
}

/* Since all but the last piece are full, the limit on a message also bounds their number. */
static bool may_come_next(const struct link *link, uint64_t kind, size_t size, bool is_last)
{
	return kind < LINK_KIND_COUNT && (is_last ? size <= LINK_PIECE : size == LINK_PIECE) &&
	       (!link->arriving.length || kind == link->arriving_kind) &&
	       link->arriving.length + size <= link->incoming.max_message;
}

enum link_result link_receive(struct link *link, enum link_kind *kind, struct text *message)
{
	struct link_ring *ring = &link->incoming;
	bool is_last = false;

	while (!is_last) {
		uint64_t available = load(&ring->counters->written) - ring->position;

		if (!available)
			return LINK_EMPTY;
		fence();

		uint64_t header = load(&ring->words[ring->position % ring->capacity]);
		uint64_t claimed_kind = (header & ~MORE_FOLLOWS) >> KIND_SHIFT;
		size_t size = (uint32_t)header;

		is_last = !(header & MORE_FOLLOWS);
		if (available > ring->capacity || words_for(size) >= available ||
		    !may_come_next(link, claimed_kind, size, is_last))
			return LINK_CORRUPT;
		*kind = link->arriving_kind = (enum link_kind)claimed_kind;
		if (is_last && !link->arriving.length) {
			text_truncate(message, 0);
			append_piece(ring, size, message);
			return LINK_RECEIVED;
		}
		append_piece(ring, size, &link->arriving);
	}
	text_free(message);
	*message = link->arriving;
	link->arriving = (struct text){ 0 };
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
