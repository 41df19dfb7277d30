/* From the words of a command line to its options. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzzer/cli/usage.h"
#include "fuzzer/engines/engines.h"

enum {
	MAX_JOBS = 256,
	MAX_SHARDS = 100000,
	MAX_GIBIBYTES = 8, /* a quarter of it is as much as an initramfs can be */
};

#define AT(member) offsetof(struct options, member)

const struct flag_spec flag_specs[FLAGS] = {
	[FLAG_TREE] = { "--tree", "DIR", AT(tree) },
	[FLAG_TIME] = { "--time", .value = "DURATION" },
	[FLAG_PROGRAMS] = { "--programs", .value = "N" },
	[FLAG_JOBS] = { "--jobs", .value = "N" },
	[FLAG_SEED] = { "--seed", .value = "S" },
	[FLAG_OUT] = { "--out", "DIR", AT(out) },
	[FLAG_STOP_ON_FINDING] = { "--stop-on-finding", NULL, AT(stop_on_finding) },
	[FLAG_UNTIL] = { "--until", "CONSOLE", AT(console) },
	[FLAG_CRASH] = { "--crash", "CONSOLE", AT(console) },
	[FLAG_ONLY] = { "--only", .value = "AREA,..." },
	[FLAG_FOCUS] = { "--focus", "CODE,...", AT(focus) },
	[FLAG_ENGINE] = { "--engine", .value = "ENGINE" },
	[FLAG_SHARD] = { "--shard", .value = "I/N" },
	[FLAG_NEW_KERNEL] = { "--new-kernel", NULL, AT(takes_new_kernel) },
	[FLAG_HELD_OUT] = { "--held-out", NULL, AT(wants_held_out) },
	[FLAG_FORMAT] = { "--format", "FORMAT", AT(regress.format) },
	[FLAG_REQUIRE] = { "--require", "ORACLE,...", AT(regress.required) },
	[FLAG_BISECT] = { "--bisect", "FINDING", AT(regress.bisected) },
	[FLAG_LIST] = { "--list", NULL, AT(regress.lists) },
	[FLAG_ADD] = { "--add", "FINDING", AT(regress.added) },
	[FLAG_EXPORT] = { "--export", "DIR", AT(regress.exported) },
	[FLAG_WITH] = { "--with", .value = "PATH" },
	[FLAG_MEMORY] = { "--memory", .value = "SIZE" },
	[FLAG_KNOWN] = { "--known", .value = "PATH" },
	[FLAG_BASELINE] = { "--baseline", "KERNEL", AT(baseline.kernel) },
	[FLAG_BASELINE_FAULT] = { "--baseline-fault", "FAULT", AT(baseline.fault) },
	[FLAG_BASELINE_APPEND] = { "--baseline-append", "CMDLINE", AT(baseline.append) },
	[FLAG_KERNEL] = { "--kernel", "KERNEL", AT(target.kernel) },
	[FLAG_ARCH] = { "--arch", "ARCH", AT(target.arch) },
	[FLAG_APPEND] = { "--append", "CMDLINE", AT(target.append) },
	[FLAG_SETTINGS] = { "--settings", "SETTINGS", AT(target.settings) },
	[FLAG_FAULT] = { "--fault", "FAULT", AT(target.fault) },
	[FLAG_QEMU] = { "--qemu", "PATH", AT(target.qemu) },
	[FLAG_HOST] = { "--host", NULL, AT(target.is_host) },
	[FLAG_OTHER_KERNEL] = { "--other-kernel", "KERNEL", AT(other.kernel) },
	[FLAG_OTHER_ARCH] = { "--other-arch", "ARCH", AT(other.arch) },
	[FLAG_OTHER_APPEND] = { "--other-append", "CMDLINE", AT(other.append) },
	[FLAG_OTHER_FAULT] = { "--other-fault", "FAULT", AT(other.fault) },
};

static const struct unit {
	const char *suffix;
	uint64_t length;
} units[] = {
	{ "d", 86400 * SECOND }, { "h", 3600 * SECOND }, { "ms", MILLISECOND },
	{ "m", 60 * SECOND },	 { "s", SECOND },
};

static const struct unit *unit_at(const char *text)
{
	for_each_in_array(unit, units)
		if (starts_with(text, unit->suffix))
			return unit;
	return NULL;
}

bool duration_parse(const char *text, uint64_t *nanoseconds)
{
	/* Short enough to be added to any reading of the clock. */
	const double longest = (double)(INT64_MAX / 2);
	const char *at = text;
	double total = 0;

	while (isdigit((unsigned char)*at)) {
		const char *digits_end = at + strspn(at, "0123456789.");
		const struct unit *unit = unit_at(digits_end);
		char *end;
		double amount = strtod(at, &end);

		if (end != digits_end || (!unit && at != text))
			return false;
		total += amount * (double)(unit ? unit->length : SECOND);
		at = end + (unit ? strlen(unit->suffix) : 0);
	}
	if (*at || total < 1 || total > longest)
		return false;
	*nanoseconds = (uint64_t)total;
	return true;
}

static bool parse_count(enum flag flag, const char *text, uint64_t least, uint64_t most,
			uint64_t *count, struct error *error)
{
	int64_t number;

	if (*text == '-' || !number_parse(text, &number) || (uint64_t)number < least ||
	    (uint64_t)number > most)
		return bad_input(error,
				 "%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%.60s\"",
				 flag_specs[flag].name, least, most, text);
	*count = (uint64_t)number;
	return true;
}

static bool parse_memory(struct options *options, const char *text, struct error *error)
{
	char *unit;
	uint64_t amount = strtoul(text, &unit, 10);
	int shift = strcasecmp(unit, "G") == 0 ? 30 : 20;

	options->memory = amount << shift;
	return (isdigit((unsigned char)*text) && (shift == 30 || strcasecmp(unit, "M") == 0) &&
		amount <= (uint64_t)MAX_GIBIBYTES << (30 - shift) &&
		options->memory >= GUEST_MEMORY) ||
	       bad_input(error, "--memory takes a size from %" PRIu64 "M to %dG, not \"%.60s\"",
			 GUEST_MEMORY >> 20, MAX_GIBIBYTES, text);
}

static bool add_path(enum flag flag, const char *path, const char **paths, unsigned *count,
		     unsigned most, struct error *error)
{
	if (*count == most)
		return bad_input(error, "%s can be given %u times: name a folder instead",
				 flag_specs[flag].name, most);
	paths[(*count)++] = path;
	return true;
}

static bool set_flag(struct options *options, enum flag flag, const char *value,
		     struct error *error)
{
	void *member = (char *)options + flag_specs[flag].offset;
	uint64_t jobs;

	switch (flag) {
	case FLAG_TIME:
		return duration_parse(value, &options->time) ||
		       bad_input(error,
				 "--time takes a duration like 90s, 8h or 1h30m, not \"%.60s\"",
				 value);
	case FLAG_PROGRAMS:
		return parse_count(flag, value, 1, UINT64_MAX, &options->programs, error);
	case FLAG_SEED:
		options->has_seed = true;
		return parse_count(flag, value, 0, UINT64_MAX, &options->seed, error);
	case FLAG_JOBS:
		if (!parse_count(flag, value, 1, MAX_JOBS, &jobs, error))
			return false;
		options->jobs = (unsigned)jobs;
		return true;
	case FLAG_SHARD:
		return fraction_parse(value, MAX_SHARDS, &options->shard, &options->shards) ||
		       bad_input(
			       error,
			       "--shard takes I/N with I from 1 to N and N up to %d, not \"%.60s\"",
			       MAX_SHARDS, value);
	case FLAG_KNOWN:
		return add_path(flag, value, options->known, &options->known_count, MAX_KNOWN_PATHS,
				error);
	case FLAG_WITH:
		return add_path(flag, value, options->carried, &options->carried_count,
				MAX_CARRIED_PATHS, error);
	case FLAG_MEMORY:
		return parse_memory(options, value, error);
	case FLAG_ONLY:
		options->only = value;
		options->areas = (struct areas){ 0 };
		return areas_parse(&options->areas, value, error);
	case FLAG_ENGINE:
		options->engine = engine_named(value, error);
		return options->engine;
	default:
		if (flag_specs[flag].value)
			*(const char **)member = value;
		else
			*(bool *)member = true;
		return true;
	}
}

static int flag_in(const char *argument)
{
	size_t length = strcspn(argument, "=");

	for (int flag = 0; flag < FLAGS; flag++)
		if (strlen(flag_specs[flag].name) == length &&
		    starts_with(argument, flag_specs[flag].name))
			return flag;
	return NONE;
}

/* Leaves `*at` on the last argument that it used. */
static bool parse_flag(struct options *options, const struct command_spec *command, char ***at,
		       struct error *error)
{
	const char *argument = **at, *equals = strchr(argument, '=');
	int flag = flag_in(argument);

	if (flag == NONE || !command->help[flag])
		return bad_input(error, "%s takes no flag %.60s; see perfidy %s --help",
				 command->name, argument, command->name);

	const struct flag_spec *spec = &flag_specs[flag];
	if (!spec->value)
		return equals ? bad_input(error, "%s takes no value", spec->name)
			      : set_flag(options, (enum flag)flag, "", error);

	const char *value = equals ? equals + 1 : *++*at;
	if (!value || (!*value && !ends_with(spec->name, "-append")) ||
	    (!equals && flag_in(value) != NONE))
		return bad_input(error, "%s needs a value: %s %s", spec->name, spec->name,
				 spec->value);
	return set_flag(options, (enum flag)flag, value, error);
}

static bool looks_like_flag(const char *argument)
{
	return argument[0] == '-' && argument[1];
}

bool options_ask_for_help(const struct command_spec *command, char **arguments)
{
	for (char **at = arguments; *at && strcmp(*at, "--") != 0; at++) {
		int flag = flag_in(*at);

		if (strcmp(*at, "--help") == 0 || strcmp(*at, "-h") == 0)
			return true;
		if (flag != NONE && flag_specs[flag].value && !strchr(*at, '=') && at[1])
			at++;
		else if (command->owns_later_flags && !looks_like_flag(*at))
			break;
	}
	return false;
}

/* Small enough to type again. */
static uint64_t seed_from_clock(void)
{
	return (clock_now() ^ (uint64_t)getpid() << 20) % 1000000000;
}

static bool parse_arguments(struct options *options, const struct command_spec *command,
			    char **arguments, struct error *error)
{
	bool takes_flags = true;

	*options = (struct options){ .seed = seed_from_clock(),
				     .engine = &engine_native,
				     .operands = arguments };
	for (char **at = arguments; *at; at++) {
		if (!takes_flags || !looks_like_flag(*at)) {
			arguments[options->operand_count++] = *at;
			takes_flags &= !command->owns_later_flags;
		} else if (strcmp(*at, "--") == 0) {
			takes_flags = false;
		} else if (!parse_flag(options, command, &at, error)) {
			return false;
		}
	}
	arguments[options->operand_count] = NULL;

	if (options->target.is_host && options->jobs > 1)
		return bad_input(
			error,
			"--host runs one program at a time, so that a crash has one culprit: leave out --jobs");
	if (options->operand_count > command->most_operands)
		return bad_input(error, "unexpected \"%.200s\"; usage: perfidy %s [FLAG...]%s",
				 arguments[command->most_operands], command->name,
				 command->operands);
	return options->operand_count >= command->least_operands ||
	       bad_input(error, "an operand is missing; usage: perfidy %s [FLAG...]%s",
			 command->name, command->operands);
}

bool options_parse(struct options *options, const struct command_spec *command, char **arguments,
		   struct error *error)
{
	bool bisects = false;

	for (char **at = arguments; *at; at++)
		bisects |= command->help[FLAG_BISECT] && flag_in(*at) == FLAG_BISECT;

	bool is_parsed = parse_arguments(options, command, arguments, error);
	if (!is_parsed && bisects)
		error->status = STATUS_STOP_BISECTING;
	return is_parsed;
}
