/* What `perfidy probe` says of a kernel that is newer than perfidy. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "fuzzer/profile/gaps.h"

static void assert_gaps(uint64_t size, const char *survey, const char *expected)
{
	struct text out = { 0 };

	gaps_print(&(struct features){ .attr_size = size }, survey, &out);
	assert_string_equal(text_string(&out), expected);
	text_free(&out);
}

static void what_is_generated_is_not_named(void **state)
{
	(void)state;
	assert_gaps(ATTR_USUAL_SIZE,
		    "\ntakes flags 0xffffffffff\ntakes sample_type 0x1ffffff\n"
		    "takes read_format 0x1f\ntakes open_flags 0xf\ntakes software_events 0xfff\n"
		    "takes ioctls 0xfff\ntakes aux_action 0\n",
		    "");
}

static void what_is_newer_is_named(void **state)
{
	(void)state;
	assert_gaps(192,
		    "\ntakes flags 0x3ffffffffff\ntakes sample_type 0x3ffffff\n"
		    "takes open_flags 0x800000000000001f\ntakes software_events 0x17fff\n"
		    "takes ioctls 0x1fff\n",
		    "  config3                not set for a PMU that uses it\n"
		    "  config4                not set for a PMU that uses it\n"
		    "  sample_simd_*          not set for a PMU that uses it\n"
		    "  perf_event_attr        bytes 176-191\n"
		    "  flags                  bits 40-41\n"
		    "  sample_type            bit 25\n"
		    "  open_flags             bits 4, 63\n"
		    "  software_events        numbers 12-14, 16\n"
		    "  ioctls                 number 12\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_generated_is_not_named),
		cmocka_unit_test(what_is_newer_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
