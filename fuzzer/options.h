/* The command line, parsed. */
#pragma once

#include "fuzzer/engine.h"
#include "generators/generate.h"
#include "vm/target.h"

struct options {
	struct target_options target;
	struct target_options other; /* what the --other- flags say */
	uint64_t time;		     /* in nanoseconds; 0 for no limit */
	uint64_t programs;	     /* 0 for no limit */
	unsigned jobs;		     /* 0 if not given */
	uint64_t seed;		     /* from the clock, if not given */
	const char *out;	     /* NULL if not given */
	bool stop_on_finding;
	const struct engine *engine;
	const char *console; /* the file that names the wanted crash, or NULL */
	const char *only;    /* as it was written, or NULL */
	struct areas areas;
	char **operands; /* NULL-terminated */
	int operand_count;
};

/* The second kernel of `diff`: like the first, as far as no --other- flag says otherwise. */
struct target_options options_other_target(const struct options *options);
