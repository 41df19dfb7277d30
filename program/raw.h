/* Fields by their offset and ioctls by their number: for what perfidy has not heard of. */
#pragma once

#include "program/op.h"

/* It runs in guests only, and the model cannot say what it does. */
bool op_is_raw(const struct op *op);
const char *raw_objection(const struct op *op); /* or NULL */

/* "uWIDTH@BYTE" or "uWIDTH@BYTE:BIT", the place as pahole prints it. Returns why not, or NULL. */
const char *raw_field_parse(const char *word, struct raw_field *field);
void raw_field_print(const struct raw_field *field, struct text *out); /* without its value */
uint64_t raw_field_mask(const struct raw_field *field);		       /* within its word */
/* Returns why it cannot be added, or NULL. */
const char *raw_field_add(struct op *op, struct raw_field field);
/* Overwrites those of the fields that lie in so many words. */
void raw_apply(const struct op *op, uint64_t *words, size_t count);

/* A number, or as the header has it, less the spaces: _IOW('$',12,__u64). Only perf's are taken. */
bool request_parse(const char *word, int64_t *request);
void request_print(int64_t request, enum spelling how, struct text *out);
bool request_is_perfs(int64_t request);
