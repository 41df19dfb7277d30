/* The message rings, with both ends in one process. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "program/link.h"

#define RANDOM_SIZE (4 * LINK_PIECE)

struct ends {
	void *memory;
	struct link host, guest;
	char *bytes; /* random ones */
	struct text message;
	enum link_kind kind;
};

static int attach(void **state)
{
	struct ends *ends = *state = allocate(sizeof(*ends));
	struct random random = random_new(1, 0);
	uint64_t *words = allocate(RANDOM_SIZE);

	ends->memory = aligned_alloc(4096, LINK_MEMORY_SIZE);
	memset(ends->memory, 0, LINK_MEMORY_SIZE);
	ends->host = link_attach(ends->memory, LINK_HOST);
	ends->guest = link_attach(ends->memory, LINK_GUEST);
	for (size_t i = 0; i < RANDOM_SIZE / sizeof(*words); i++)
		words[i] = random_next(&random);
	ends->bytes = (char *)words;
	return 0;
}

static int detach(void **state)
{
	struct ends *ends = *state;

	link_detach(&ends->host);
	link_detach(&ends->guest);
	text_free(&ends->message);
	free(ends->bytes);
	free(ends->memory);
	free(ends);
	return 0;
}

static bool send_whole(struct link *link, enum link_kind kind, const void *bytes, size_t size)
{
	size_t sent = 0;

	return link_send(link, kind, bytes, size, &sent);
}

static enum link_result receive(struct ends *ends, struct link *link)
{
	return link_receive(link, &ends->kind, &ends->message);
}

static void expect(struct ends *ends, struct link *link, const char *bytes, size_t size)
{
	assert_int_equal(receive(ends, link), LINK_RECEIVED);
	assert_int_equal(ends->message.length, size);
	assert_int_equal(memcmp(ends->message.data, bytes, size), 0);
	assert_int_equal(ends->message.data[size], '\0');
}

static void short_messages_arrive_in_order(void **state)
{
	struct ends *ends = *state;

	for (size_t size = 0; size < 20; size++)
		assert_true(send_whole(&ends->host, LINK_EXEC, ends->bytes + size, size));
	assert_false(link_has_message(&ends->host));
	for (size_t size = 0; size < 20; size++) {
		assert_true(link_has_message(&ends->guest));
		expect(ends, &ends->guest, ends->bytes + size, size);
		assert_int_equal(ends->kind, LINK_EXEC);
	}
	assert_int_equal(receive(ends, &ends->guest), LINK_EMPTY);
}

static void a_full_ring_refuses_and_wraps(void **state)
{
	const size_t size = 60001;
	struct ends *ends = *state;
	size_t sent = 0, received = 0;

	while (sent * size < LINK_MEMORY_SIZE) {
		while (send_whole(&ends->host, LINK_PROGRAM, ends->bytes + sent, size))
			sent++;
		assert_in_range(sent - received, 16, LINK_MEMORY_SIZE / size);
		expect(ends, &ends->guest, ends->bytes + received++, size);
	}
}

static void pass(struct ends *ends, struct link *from, struct link *to, const char *bytes,
		 size_t size)
{
	size_t sent = 0;

	while (!link_send(from, LINK_FILE, bytes, size, &sent)) {
		assert_true(link_has_message(to));
		assert_int_equal(receive(ends, to), LINK_EMPTY);
	}
	expect(ends, to, bytes, size);
	assert_int_equal(ends->kind, LINK_FILE);
	assert_false(link_has_message(to));
}

static void long_messages_go_in_pieces(void **state)
{
	static const size_t sizes[] = { LINK_PIECE, LINK_PIECE + 1, 3, 2 * LINK_PIECE,
					RANDOM_SIZE - 3 };
	struct ends *ends = *state;

	for_each_in_array(size, sizes) {
		pass(ends, &ends->host, &ends->guest, ends->bytes, *size);
		pass(ends, &ends->guest, &ends->host, ends->bytes + 1, *size);
	}
}

static void the_limits_are_exact(void **state)
{
	struct ends *ends = *state;
	char *zeroes = allocate(LINK_MAX_REQUEST + 1);

	assert_false(send_whole(&ends->host, LINK_PROGRAM, zeroes, LINK_MAX_REQUEST + 1));
	assert_false(send_whole(&ends->guest, LINK_REPLY, zeroes, LINK_MAX_REPLY + 1));
	pass(ends, &ends->host, &ends->guest, zeroes, LINK_MAX_REQUEST);
	pass(ends, &ends->guest, &ends->host, zeroes, LINK_MAX_REPLY);
	free(zeroes);
}

static void an_endless_reply_is_refused(void **state)
{
	struct ends *ends = *state;
	char *zeroes = allocate(2 * LINK_MAX_REPLY);
	enum link_result result = LINK_EMPTY;
	size_t sent = 0;

	ends->guest.outgoing.max_message = SIZE_MAX;
	while (result == LINK_EMPTY) {
		assert_false(
			link_send(&ends->guest, LINK_REPLY, zeroes, 2 * LINK_MAX_REPLY, &sent));
		result = receive(ends, &ends->host);
	}
	assert_int_equal(result, LINK_CORRUPT);
	assert_int_equal(ends->host.arriving.length, LINK_MAX_REPLY);
	free(zeroes);
}

static void a_message_cannot_change_its_kind(void **state)
{
	struct ends *ends = *state;

	assert_false(send_whole(&ends->host, LINK_PROGRAM, ends->bytes, RANDOM_SIZE));
	assert_int_equal(receive(ends, &ends->guest), LINK_EMPTY);
	assert_true(send_whole(&ends->host, LINK_FAULT, "", 0));
	assert_int_equal(receive(ends, &ends->guest), LINK_CORRUPT);
}

static void a_false_header_is_refused(void **state)
{
	static const uint64_t lies[] = { 9, UINT32_MAX, (uint64_t)LINK_KIND_COUNT << 32,
					 (uint64_t)1 << 63 | 8 };
	struct ends *ends = *state;

	assert_true(send_whole(&ends->guest, LINK_REPLY, ends->bytes, 8));
	for_each_in_array(lie, lies) {
		ends->guest.outgoing.words[0] = *lie;
		assert_int_equal(receive(ends, &ends->host), LINK_CORRUPT);
	}
}

static void scribbled_counters_are_refused(void **state)
{
	struct ends *ends = *state;

	memset(ends->memory, 0x5a, 4096);
	assert_int_equal(receive(ends, &ends->host), LINK_CORRUPT);
	assert_false(send_whole(&ends->host, LINK_PROGRAM, "", 0));
}

static void each_side_has_its_own_bell(void **state)
{
	struct ends *ends = *state;

	link_want_bell(&ends->guest, true);
	assert_true(link_peer_wants_bell(&ends->host));
	assert_false(link_peer_wants_bell(&ends->guest));
	link_want_bell(&ends->guest, false);
	assert_false(link_peer_wants_bell(&ends->host));
}

#define LINK_TEST(test) cmocka_unit_test_setup_teardown(test, attach, detach)

int main(void)
{
	const struct CMUnitTest tests[] = {
		LINK_TEST(short_messages_arrive_in_order),
		LINK_TEST(a_full_ring_refuses_and_wraps),
		LINK_TEST(the_limits_are_exact),
		LINK_TEST(a_false_header_is_refused),
		LINK_TEST(long_messages_go_in_pieces),
		LINK_TEST(an_endless_reply_is_refused),
		LINK_TEST(a_message_cannot_change_its_kind),
		LINK_TEST(scribbled_counters_are_refused),
		LINK_TEST(each_side_has_its_own_bell),
	};

	return cmocka_run_group_tests_name("link", tests, NULL, NULL);
}
