/* Tells that the kernel has finished a crash report, sooner than waiting for silence would. */
#pragma once

#include <stdbool.h>

/* Whether the text holds a report, and each report in it has its closing line. */
bool reports_have_ended(const char *text);
