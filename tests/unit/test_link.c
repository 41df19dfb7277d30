/* The message rings, with both ends in one process. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "program/link.h"

struct ends {
	void *memory;
	struct link host, guest;
	char *bytes; /* random ones, more than the largest message holds */
	struct text message;
	enum link_kind kind;
};

static int attach(void **state)
{
	struct ends *ends = *state = allocate(sizeof(*ends));
	struct random random = random_new(1, 0);
	uint64_t *words = allocate(LINK_MEMORY_SIZE);

	ends->memory = aligned_alloc(4096, LINK_MEMORY_SIZE);
	memset(ends->memory, 0, LINK_MEMORY_SIZE);
	ends->host = link_attach(ends->memory, LINK_HOST);
	ends->guest = link_attach(ends->memory, LINK_GUEST);
	for (size_t i = 0; i < LINK_MEMORY_SIZE / sizeof(*words); i++)
		words[i] = random_next(&random);
	ends->bytes = (char *)words;
	return 0;
}

static int detach(void **state)
{
	struct ends *ends = *state;

	text_free(&ends->message);
	free(ends->bytes);
	free(ends->memory);
	free(ends);
	return 0;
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
		assert_true(link_send(&ends->host, LINK_EXEC, ends->bytes + size, size));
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
		while (link_send(&ends->host, LINK_PROGRAM, ends->bytes + sent, size))
			sent++;
		assert_in_range(sent - received, 16, LINK_MEMORY_SIZE / size);
		expect(ends, &ends->guest, ends->bytes + received++, size);
	}
}

static void the_limits_are_exact(void **state)
{
	struct ends *ends = *state;

	assert_false(link_send(&ends->host, LINK_PROGRAM, ends->bytes, LINK_MAX_REQUEST + 1));
	assert_false(link_send(&ends->guest, LINK_REPLY, ends->bytes, LINK_MAX_REPLY + 1));
	for (int i = 0; i < 3; i++) {
		assert_true(link_send(&ends->host, LINK_PROGRAM, ends->bytes, LINK_MAX_REQUEST));
		assert_true(link_send(&ends->guest, LINK_REPLY, ends->bytes + 1, LINK_MAX_REPLY));
		expect(ends, &ends->guest, ends->bytes, LINK_MAX_REQUEST);
		expect(ends, &ends->host, ends->bytes + 1, LINK_MAX_REPLY);
	}
}

static void a_false_header_is_refused(void **state)
{
	static const uint64_t lies[] = { 9, UINT32_MAX, (uint64_t)LINK_KIND_COUNT << 32 };
	struct ends *ends = *state;

	assert_true(link_send(&ends->guest, LINK_REPLY, ends->bytes, 8));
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
	assert_false(link_send(&ends->host, LINK_PROGRAM, "", 0));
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
		LINK_TEST(short_messages_arrive_in_order), LINK_TEST(a_full_ring_refuses_and_wraps),
		LINK_TEST(the_limits_are_exact),	   LINK_TEST(a_false_header_is_refused),
		LINK_TEST(scribbled_counters_are_refused), LINK_TEST(each_side_has_its_own_bell),
	};

	return cmocka_run_group_tests_name("link", tests, NULL, NULL);
}
