/* What a campaign shows while it runs. */
#pragma once

#include "fuzzer/options.h"
#include "fuzzer/terminal.h"
#include "replay/json/paths.h"

struct status {
	json_t *summary;
	const struct options *options;
	const char *activity; /* NULL while all jobs fuzz */
	bool is_fuzzing;      /* the first boot has ended */
};

void status_print_line(const struct status *status, struct text *out);
void status_print_screen(const struct status *status, struct window window, struct text *out);

/* "H:MM:SS", or "M:SS" within the first hour. */
struct clock_face {
	char text[32];
} status_clock(double seconds);
