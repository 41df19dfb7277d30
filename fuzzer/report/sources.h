/* The campaigns that a merged one stands for, and the shards that it lacks. */
#pragma once

#include "fuzzer/report/report.h"

/* A list: the campaign itself, unless it was merged. */
json_t *sources_of(const struct results *results);
/* Whether both began with the same programs. */
bool sources_are_same(const json_t *a, const json_t *b);
/* Names the shards that are missing, and the campaigns that did not finish. */
void sources_note_gaps(const json_t *sources, struct notes *notes);
/* The seed and the shard of a summary or a source, if it has any, after the prefix. */
void describe_share(const json_t *campaign, const char *prefix, struct text *out);
