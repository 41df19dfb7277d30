/* The commands and their flags: what is parsed, and what --help says. */
#pragma once

#include "fuzzer/options.h"

enum flag {
	FLAG_TREE,
	FLAG_TIME,
	FLAG_PROGRAMS,
	FLAG_JOBS,
	FLAG_SEED,
	FLAG_OUT,
	FLAG_STOP_ON_FINDING,
	FLAG_UNTIL,
	FLAG_CRASH,
	FLAG_ONLY,
	FLAG_FOCUS,
	FLAG_ENGINE,
	FLAG_SHARD,
	FLAG_NEW_KERNEL,
	FLAG_HELD_OUT,
	FLAG_FORMAT,
	FLAG_REQUIRE,
	FLAG_BISECT,
	FLAG_LIST,
	FLAG_ADD,
	FLAG_EXPORT,
	FLAG_WITH,
	FLAG_MEMORY,
	FLAG_KNOWN,
	FLAG_BASELINE,
	FLAG_BASELINE_FAULT,
	FLAG_BASELINE_APPEND,
	FLAG_KERNEL,
	FLAG_ARCH,
	FLAG_APPEND,
	FLAG_SETTINGS,
	FLAG_FAULT,
	FLAG_QEMU,
	FLAG_HOST,
	FLAG_OTHER_KERNEL,
	FLAG_OTHER_ARCH,
	FLAG_OTHER_APPEND,
	FLAG_OTHER_FAULT,
	FLAGS,
};

struct flag_spec {
	const char *name;
	/* What to call it; NULL if the flag takes none. Completion goes by this name. */
	const char *value;
	size_t offset; /* in struct options, of a string or a bool that needs no parsing */
};

struct command_spec {
	const char *name, *operands;
	const char *summary, *description;
	enum exit_status (*run)(const struct options *options);
	int least_operands, most_operands;
	bool dies_on_interrupt;	 /* it has nothing to save */
	bool owns_later_flags;	 /* what follows the first operand is not ours to parse */
	const char *help[FLAGS]; /* NULL for a flag that it does not take */
};

extern const struct flag_spec flag_specs[FLAGS];
extern const struct command_spec command_specs[];
extern const size_t command_count;

#define for_each_command(command)                                                                  \
	for (const struct command_spec *command = command_specs;                                   \
	     (command) < command_specs + command_count; (command)++)

const struct command_spec *command_named(const char *name, struct error *error);

/* `arguments` follow the command's name and end with NULL. They are reordered in place. */
bool options_parse(struct options *options, const struct command_spec *command, char **arguments,
		   struct error *error);
bool options_ask_for_help(const struct command_spec *command, char **arguments);

/* "90s", "8h", "1h30m", or a bare number of seconds. */
bool duration_parse(const char *text, uint64_t *nanoseconds);
