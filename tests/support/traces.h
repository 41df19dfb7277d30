/* Programs for tests, and the traces that tests/record-traces.sh stores. */
#pragma once

#include <glob.h>

#include "program/trace.h"

/* A program, less its heading. The test fails if it is malformed. */
struct program parse_operations(const char *lines);

const char *source_tree(void);
/* `kind` is "sound", "broken" or "known". The test fails if there is no such trace. */
struct recording load_trace(const char *name, const char *kind);
/* The names that have a trace of this kind. */
glob_t trace_names(const char *kind);

static inline void trace_yield(struct trace *trace, size_t op, const void *bytes, size_t size)
{
	trace->results[op].offset = (uint32_t)trace->data.length;
	trace->results[op].size = (uint32_t)size;
	text_add_bytes(&trace->data, bytes, size);
}
