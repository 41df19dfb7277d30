/* Probing every bit and number finds those that the fault kernel's header has, and no others. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/booted.h"

static void the_masks_are_the_headers(void **state)
{
	struct text survey = { 0 };
	struct error error;

	(void)state;
	assert_true(session_survey(booted.session, NULL, &survey, &error));
	assert_string_equal(strstr(survey.data, "\n" TAKES_KEY) ?: "",
			    "\ntakes flags 0x3fffffffff\n"
			    "takes sample_type 0x1ffffff\n"
			    "takes read_format 0x1f\n"
			    "takes branch_sample_type 0xfffff\n"
			    "takes aux_action 0x7\n"
			    "takes __reserved_2 0\n"
			    "takes __reserved_4 0\n"
			    "takes open_flags 0xf\n"
			    "takes software_events 0xfff\n"
			    "takes ioctls 0xfff\n");
	text_free(&survey);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_masks_are_the_headers) };

	booted.kernel = "fault";
	return cmocka_run_group_tests(tests, booted_start, booted_stop);
}
