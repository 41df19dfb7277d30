/* Probing every bit and number finds those that the fault kernel's header has, and no others. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/booted.h"

static void the_masks_are_the_headers(void **state)
{
	struct text accepted = { 0 };
	struct error error;

	(void)state;
	assert_int_equal(guest_ask(session_guest(booted.session, &error), LINK_ACCEPTED,
				   &(struct text){ 0 }, 60 * SECOND, &accepted, &error),
			 GUEST_REPLIED);
	assert_string_equal(text_string(&accepted), "takes flags 0x3fffffffff\n"
						    "takes sample_type 0x1ffffff\n"
						    "takes read_format 0x1f\n"
						    "takes branch_sample_type 0xfffff\n"
						    "takes aux_action 0x7\n"
						    "takes __reserved_2 0\n"
						    "takes __reserved_4 0\n"
						    "takes open_flags 0xf\n"
						    "takes software_events 0xfff\n"
						    "takes ioctls 0xfff\n");
	text_free(&accepted);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_masks_are_the_headers) };

	booted.kernel = "fault";
	return cmocka_run_group_tests(tests, booted_start, booted_stop);
}
