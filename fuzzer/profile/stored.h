/* A profile in summary.json, where it can stand in for a baseline. */
#pragma once

#include "fuzzer/options.h"
#include "replay/json/fields.h"

json_t *kernel_profile_to_json(const struct features *features);

/* All zeroes is none. */
struct stored_profile {
	json_t *summary; /* for the owner to free */
	struct features features;
};

/* What the --baseline flags name: a kernel to boot, or an earlier run, or neither. */
bool baseline_find(const struct options *options, const struct target *kernel,
		   struct target **baseline, struct stored_profile *stored, struct error *error);

static inline const struct features *stored_features(const struct stored_profile *stored)
{
	return stored->summary ? &stored->features : NULL;
}
