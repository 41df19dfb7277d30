/* The parts of report.html. */
#pragma once

#include "fuzzer/report/report.h"

/*
 * Like text_add(), but the pattern is markup and each %s is text, whatever it holds. It also knows
 * %d, %zu, %.1f and %%.
 */
void html(struct text *out, const char *pattern, ...) PRINTF_LIKE(2);
/* Lines, as a <pre>. Of very many, only the first. */
void html_lines(struct text *out, const char *lines, size_t size);
/* As a <dl>. It frees them. */
void html_notes(struct text *out, const char *class, struct notes notes);

void page_begin(const char *verdict, const char *kernel, struct text *out); /* up to the body */
void page_title(const struct saved_finding *finding, struct text *out);
void page_finding(const struct saved_finding *finding, size_t number, struct text *out);
void page_timeline(const struct saved_finding *finding, struct text *out);
void page_plots(const struct results *results, struct text *out);
