/* A finding's report.txt, read back. It may be cut short, or a stranger's. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "replay/reproduce/attempt.h"

#define REPORT_FILE "report.txt"
#define LARGEST_REPORT ((size_t)64 << 20)

enum {
	LABEL_WIDTH = 12
};

/* Lines of report.txt, by which its readers find their way. */
#define COMMANDS_HEADING "To reproduce it with perfidy, in this report's folder:"
#define CRASH_HEADING "The kernel's report:"
#define FAILURE_HEADING "At r"
#define COMMAND_INDENT "    "

/*
 * Appends a folder's report, however a mail program saved it. Indents are lost, so that is good
 * only for the fields of one line. After a failure it holds the lines that came before.
 */
bool saved_report_load_fields(const char *folder, struct text *report, struct error *error);

/* What follows the label, joined with its indented sequel. The caller frees it; NULL if absent. */
char *saved_report_field(const struct text *report, const char *label);
/* From a field's "in 3 of 8 runs"; no runs if it does not say. */
struct rate saved_report_rate(const struct text *report, const char *label);
/* The operation at which the claim fails, or SIZE_MAX. */
size_t saved_report_failed_op(const struct text *report);
/* Appends the lines of the command that runs its program. False if it has none. */
bool saved_report_add_command(const struct text *report, struct text *out);
/* Where the kernel's own report begins, which goes on to the end; or NULL. */
const char *saved_report_crash(const struct text *report);
