/* The command line, parsed. */
#pragma once

#include "generators/generate.h"
#include "vm/target.h"

enum {
	MAX_KNOWN_PATHS = 64,
	MAX_CARRIED_PATHS = 256,
};

struct engine;

struct options {
	struct target_options target;
	struct target_options other; /* what the --other- flags say */
	uint64_t time;		     /* in nanoseconds; 0 for no limit */
	uint64_t programs;	     /* 0 for no limit */
	unsigned jobs;		     /* 0 if not given */
	uint64_t seed;		     /* from the clock, if not given */
	bool has_seed;
	unsigned shard, shards; /* --shard I/N, with I from 1; both 0 if not given */
	const char *out;	/* NULL if not given */
	bool stop_on_finding, takes_new_kernel, wants_held_out;
	struct target_options baseline; /* what the --baseline flags say */
	const char *known[MAX_KNOWN_PATHS];
	unsigned known_count;
	const char *carried[MAX_CARRIED_PATHS]; /* what --with says */
	unsigned carried_count;
	uint64_t memory; /* in bytes; 0 if not given */
	struct {
		const char *format, *required, *bisected, *added, *exported; /* NULL if not given */
		bool lists;
	} regress;
	const struct engine *engine;
	const char *console;	  /* the file that names the wanted crash, or NULL */
	const char *focus, *tree; /* NULL if not given */
	const char *only;	  /* as it was written, or NULL */
	struct areas areas;
	char **operands; /* NULL-terminated */
	int operand_count;
};

/* The second kernel of `diff`: like the first, as far as no --other- flag says otherwise. */
struct target_options options_other_target(const struct options *options);

/* Whether any flag says what to run on. */
static inline bool options_name_target(const struct options *options)
{
	const struct target_options *target = &options->target;

	return target->kernel || target->arch || target->append || target->settings ||
	       target->fault || target->qemu || target->is_host;
}

static inline bool options_have_baseline(const struct options *options)
{
	return options->baseline.kernel || options->baseline.fault || options->baseline.append;
}
