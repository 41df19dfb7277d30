/* One reader for each foreign format. */
#pragma once

#include "replay/import/builder.h"

/* Whether a line is typical of the format. */
bool is_perf_fuzzer_line(const char *line);
bool is_syzkaller_line(const char *line);
bool is_strace_line(const char *line);
bool is_perf_verbose_line(const char *line);

/* Each takes lines from builder_next_line() until there are none. */
void read_perf_fuzzer(struct builder *builder);
void read_syzkaller(struct builder *builder);
void read_strace(struct builder *builder);
void read_perf_verbose(struct builder *builder);

/* For perf_fuzzer. False if the words fit no layout, or are fewer than an earlier open had. */
bool attr_from_words(char *text, size_t *usual_count, union event_attr *attr);
