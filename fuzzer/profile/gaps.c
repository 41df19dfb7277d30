#include "fuzzer/profile/gaps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "program/op.h"

static uint64_t taken(const char *accepted, const char *name)
{
	AUTO_FREE char *key = format(TAKES_KEY "%s ", name);
	const char *line = strstr(accepted, key);

	return line ? strtoull(line + strlen(key), NULL, 0) : 0;
}

static void print_runs(uint64_t mask, struct text *out)
{
	const char *separator = " ";

	for_each_bit(bit, mask) {
		if (!(mask << 1 & BIT(bit)))
			text_add(out, "%s%d", separator, (int)bit);
		else if (!(mask >> 1 & BIT(bit)))
			text_add(out, "-%d", (int)bit);
		separator = ", ";
	}
}

static uint64_t our_ioctls(void)
{
	uint64_t numbers = 0;

	for_each_in_array(spec, op_specs)
		numbers |= spec->ioctl && _IOC_NR(spec->ioctl) < 64 ? BIT(_IOC_NR(spec->ioctl)) : 0;
	return numbers;
}

static void print_bits(const char *accepted, struct text *out)
{
	const struct features ours = features_assumed();
	const struct gap {
		const char *name, *unit;
		uint64_t generated;
	} gaps[] = {
		{ "flags", "bit", ours.attr_flags },
		{ "sample_type", "bit", ours.sample_types },
		{ "read_format", "bit", ours.read_formats },
		{ "aux_action", "bit", 6 }, /* pause and resume */
		/* These are set only where they are ignored or refused. */
		{ "branch_sample_type", "bit", 0 },
		{ "__reserved_2", "bit", 0 },
		{ "__reserved_4", "bit", 0 },
		{ "open_flags", "bit", ours.open_flags },
		{ "software_events", "number", ours.software_events },
		{ "ioctls", "number", our_ioctls() },
	};

	for_each_in_array(gap, gaps) {
		uint64_t mask = taken(accepted, gap->name) & ~gap->generated;

		if (!mask)
			continue;
		text_add(out, "  %-22s %s%s", gap->name, gap->unit,
			 count_bits(mask) > 1 ? "s" : "");
		print_runs(mask, out);
		text_add(out, "\n");
	}
}

static void print_fields(uint64_t size, struct text *out)
{
	static const struct idle_field {
		const char *name;
		size_t offset;
	} fields[] = {
		{ "config3", offsetof(struct perf_attr, config3) },
		{ "config4", offsetof(struct perf_attr, config4) },
		{ "sample_simd_*", offsetof(struct perf_attr, sample_simd_regs_enabled) },
	};

	for_each_in_array(field, fields)
		if (field->offset < size)
			text_add(out, "  %-22s not set for a PMU that uses it\n", field->name);
	if (size > ATTR_NEWEST_SIZE)
		text_add(out, "  %-22s bytes %d-%" PRIu64 "\n", "perf_event_attr", ATTR_NEWEST_SIZE,
			 size - 1);
}

void gaps_print(const struct features *features, const char *accepted, struct text *out)
{
	print_fields(features->attr_size, out);
	print_bits(accepted, out);
	if (!*features->pmus)
		return;
	text_add(out, "  %-22s real AUX areas, and most events that libpfm4 does not name, of: ",
		 "PMUs");
	text_add_plain(out, features->pmus);
	text_add(out, "\n");
}
