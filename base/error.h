/* A failure on its way to the user. */
#pragma once

#include <stdatomic.h>

#include "base/util.h"

enum exit_status {
	STATUS_CLEAN = 0,
	STATUS_FINDING = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_NO_TARGET = 3,
	/* For `git bisect run`, which takes any other status but 0 for a bad commit. */
	STATUS_UNTESTABLE = 125,
	STATUS_STOP_BISECTING = 255,
};

struct error {
	enum exit_status status;
	bool is_about_image; /* so another build of the kernel may fare better */
	char message[2048];
};

void error_set(struct error *error, enum exit_status status, const char *pattern, ...)
	PRINTF_LIKE(3);

/* These are false, so that a function can `return bad_input(error, ...)`. */
#define bad_input(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), false)
#define no_target(error, ...) (error_set(error, STATUS_NO_TARGET, __VA_ARGS__), false)

/* Tells the user something on standard error, unless that flag is up, and raises it. */
void notice_once(atomic_bool *is_said, const char *pattern, ...) PRINTF_LIKE(2);

/* Prints the message on standard error and returns its status. */
enum exit_status error_report(const struct error *error);
