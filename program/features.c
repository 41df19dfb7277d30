#include "program/features.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "program/attr.h"

#define ANY_KERNEL "any kernel"

enum {
	LONGEST_EVIDENCE = 1 << 14, /* each addition interns the list again */
};

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct feature_spec feature_specs[FEATURE_COUNT] = {
	[FEATURE_BREAKPOINTS] = { "breakpoints", "no breakpoint events" },
	[FEATURE_TRACEPOINTS] = { "tracepoints", "no tracepoint events or filters" },
	[FEATURE_KPROBES] = { "kprobes", "no kprobe events" },
	[FEATURE_UPROBES] = { "uprobes", "no uprobe events" },
	[FEATURE_BPF] = { "bpf", "no SET_BPF or QUERY_BPF" },
	[FEATURE_BPF_READ] = { "bpf-read", "no reads through bpf_perf_event_read_value" },
	[FEATURE_CGROUPS] = { "cgroups", "no cgroup events, so time.cgroup is silent" },
	[FEATURE_SECOND_CPU] = { "second-cpu", "every actor stays on one CPU" },
	[FEATURE_HOTPLUG] = { "hotplug", "no CPU goes offline" },
	[FEATURE_OTHER_USERS] = { "other-users", "no unprivileged actors" },
	[FEATURE_INHERITED_SAMPLE_READ] = { "inherited-sample-read",
					    "no PERF_SAMPLE_READ on inherited events" },
	[FEATURE_PARANOID_3] = { "paranoid-3", "level 3 is expected to act as level 2" },
	[FEATURE_SHARED_BREAKPOINTS] = { "shared-breakpoints",
					 "two breakpoints on one address are not judged", true },
	[FEATURE_COUNTERS] = { "counters", "no hardware events, so no pmu oracles" },
	[FEATURE_USER_READS] = { "user-reads", "no counter is read from user space" },
	[FEATURE_USER_TIME] = { "user-time", "the times of a user_read are not judged" },
	[FEATURE_ROTATION] = { "rotation", "multiplexed events need not take turns" },
	[FEATURE_STEADY_COUNTERS] = { "steady-counters",
				      "a count of cycles may leap by 2^30 or more", true },
	[FEATURE_KCOV] = { "kcov", "model states alone guide the campaign" },
	[FEATURE_KCOV_COMPARISONS] = { "kcov-comparisons",
				       "no field gets a value that the kernel compared it with" },
	[FEATURE_FAIL_NTH] = { "fail-nth", "no allocation is made to fail" },
	[FEATURE_UNSHARED_PAGE] = { "unshared-page",
				    "mmap of a redirected event is expected to succeed, and not to give EBUSY" },
	[FEATURE_POLL_ERROR] = { "poll-error",
				 "poll is expected to say nothing of the error state" },
	[FEATURE_GROUP_THROTTLE] = { "group-throttle",
				     "each event is expected to be throttled by itself" },
	[FEATURE_DEFERRED_CALLCHAINS] = { "deferred-callchains",
					  "no sample is expected to have a cookie" },
	[FEATURE_FDINFO] = { "fdinfo", "no event's fdinfo is read" },
	[FEATURE_THIRD_CPU] = { "third-cpu", "no actor moves to CPU 2" },
	[FEATURE_COMPAT] = { "compat", "no task acts as a 32-bit one" },
	[FEATURE_NAMESPACES] = { "namespaces", "no uts, pid or user namespace is made" },
	[FEATURE_SOCKETS] = { "sockets", "no descriptor is passed to another process" },
	[FEATURE_OVERLAYFS] = { "overlayfs", "no file is mapped through an overlay" },
	[FEATURE_BPF_LINKS] = { "bpf-links", "no program is attached by a link, with a cookie" },
	[FEATURE_TEXT_POKES] = { "text-pokes", "no TEXT_POKE record is expected" },
	[FEATURE_TEST_PMU] = { "test-pmu", "no AUX areas, address filters or exact counters" },
	[FEATURE_REPLUG] = { "replug", "no PMU goes away" },
	[FEATURE_HOLDS] = { "holds", "races run free: no task is held inside the kernel", true },
};

// clang-format off
#define STRING(field) { #field, offsetof(struct features, field), sizeof(((struct features *)0)->field) }
#define NUMBER(field) { #field, offsetof(struct features, field), 0 }
// clang-format on

static const struct entry {
	const char *key;
	size_t offset, string_size;
} entries[] = {
	STRING(release),	  STRING(arch),	      STRING(pmus),
	STRING(tracepoints),	  NUMBER(cpus),	      NUMBER(page_size),
	NUMBER(breakpoint_slots), NUMBER(counters),   NUMBER(software_events),
	NUMBER(attr_size),	  NUMBER(attr_flags), NUMBER(sample_types),
	NUMBER(read_formats),	  NUMBER(open_flags), NUMBER(host_omits),
	NUMBER(host_paranoid),	  STRING(version),    STRING(old_ways),
};

const char *const evidence_keys[EVIDENCE_KINDS] = {
	[EVIDENCE_SHOWN] = "shows",
	[EVIDENCE_NOT_SHOWN] = "lacks",
	[EVIDENCE_IN_BASELINE] = "baseline_shows",
	[EVIDENCE_NOT_IN_BASELINE] = "baseline_lacks",
	[EVIDENCE_ACCEPTED] = "accepts",
};

bool features_say(const struct features *features, const char *name, enum evidence evidence)
{
	const char *list = features->evidence[evidence] ?: "";
	size_t length = strlen(name);

	for (const char *at = list; length && (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

void features_note_bug(struct features *features, const char *name, enum evidence evidence)
{
	const char **list = &features->evidence[evidence];

	if (!features_say(features, name, evidence))
		*list = intern("%s%s%s", *list ?: "", *list ? " " : "", name);
}

uint64_t feature_bit(const char *name)
{
	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		if (strcmp(name, feature_specs[feature].name) == 0)
			return BIT(feature);
	return 0;
}

struct features features_assumed(void)
{
	/* A PMU of any size: one event fits, and no group is too large. */
	static const struct catalog cycles = {
		.name = CYCLES,
		.is_encoded = true,
		.attr.is = { .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES },
		.fits = 1,
		.limit = UINT8_MAX,
	};

	return (struct features){
		.release = ANY_KERNEL,
		.old_ways = CONTEXT_PER_PMU " " FILTERED_SIGNALS,
		.offered = (BIT(FEATURE_COUNT) - 1) & ~FEATURE_WAYS,
		.cpus = GUEST_CPUS,
		.page_size = 4096,
		.breakpoint_slots = 4,
		.counters = 1,
		.catalog = &cycles,
		.software_events = BIT(PERF_COUNT_SW_CGROUP_SWITCHES + 1) - 1,
		.attr_size = ATTR_NEWEST_SIZE,
		.attr_flags = attr_published_flags(),
		.sample_types = symbols_mask(sample_type_bits),
		.read_formats = symbols_mask(read_format_bits),
		.open_flags = 2 * PERF_FLAG_FD_CLOEXEC - 1,
	};
}

bool is_any_kernel(const struct features *features)
{
	return strcmp(features->release, ANY_KERNEL) == 0;
}

int features_aspects(void)
{
	return FEATURE_COUNT + (int)ARRAY_SIZE(entries) + 1;
}

const char *features_borrow(struct features *features, const struct features *lender, int aspect)
{
	if (aspect < FEATURE_COUNT) {
		uint64_t change = (features->offered ^ lender->offered) & BIT(aspect);

		features->offered ^= change;
		return change ? feature_specs[aspect].name : NULL;
	}
	if (aspect == features_aspects() - 1) {
		features->catalog = lender->catalog;
		return "hardware-events";
	}

	const struct entry *entry = &entries[aspect - FEATURE_COUNT];
	char *field = (char *)features + entry->offset;
	const char *lent = (const char *)lender + entry->offset;
	size_t size = entry->string_size ?: sizeof(uint64_t);

	if (memcmp(field, lent, size) == 0)
		return NULL;
	memcpy(field, lent, size);
	return entry->key;
}

void features_print(const struct features *features, const char *prefix, struct text *out)
{
	for_each_in_array(entry, entries) {
		const void *field = (const char *)features + entry->offset;

		if ((starts_with(entry->key, "host_") && !features->host_omits) ||
		    ((field == features->version || field == features->old_ways) &&
		     !*(const char *)field))
			continue;
		text_add(out, "%s%s ", prefix, entry->key);
		if (entry->string_size) {
			text_add_plain(out, field);
		} else {
			uint64_t number = *(const uint64_t *)field;

			text_add(out, number > UINT16_MAX ? "%#" PRIx64 : "%" PRIu64, number);
		}
		text_add(out, "\n");
	}
	for_each_bit(feature, features->offered)
		text_add(out, "%soffers %s\n", prefix, feature_specs[feature].name);
	for_each_bit(feature, features->broken)
		text_add(out, "%sbroken %s\n", prefix, feature_specs[feature].name);
	for (int kind = 0; kind < EVIDENCE_KINDS; kind++) {
		if (!features->evidence[kind])
			continue;
		text_add(out, "%s%s ", prefix, evidence_keys[kind]);
		text_add_plain(out, features->evidence[kind]);
		text_add(out, "\n");
	}
}

/* As it will be printed, so that storing a trace again changes nothing. */
static void set_string(char *field, size_t size, const char *value)
{
	AUTO(text) plain = { 0 };

	text_add_plain(&plain, value + strspn(value, "# ")); /* `uname -v` begins like a comment */
	text_truncate(&plain, size - 1);
	while (plain.length && plain.data[plain.length - 1] == ' ')
		text_truncate(&plain, plain.length - 1);
	snprintf(field, size, "%s", text_string(&plain));
}

/* A name that was passed over could turn a new failure into a known one. */
static bool note_bugs(struct features *features, const char *names, enum evidence evidence)
{
	while (*names) {
		int length = (int)strspn(names, "abcdefghijklmnopqrstuvwxyz0123456789-");
		char name[64];

		if (!length || length >= (int)sizeof(name) ||
		    strlen(features->evidence[evidence] ?: "") > LONGEST_EVIDENCE)
			return false;
		snprintf(name, sizeof(name), "%.*s", length, names);
		features_note_bug(features, name, evidence);
		names += length + strspn(names + length, " \t");
	}
	return true;
}

bool features_parse_line(struct features *features, const char *line)
{
	size_t key_length = strcspn(line, " \t");
	const char *value = line + key_length + strspn(line + key_length, " \t");

	if (starts_with(line, CATALOG_KEY))
		return catalog_parse_entry(&features->catalog, line);
	if (starts_with(line, "offers"))
		features->offered |= feature_bit(value);
	if (starts_with(line, "broken"))
		features->broken |= feature_bit(value);
	for (enum evidence kind = 0; kind < EVIDENCE_KINDS; kind++)
		if (strlen(evidence_keys[kind]) == key_length &&
		    starts_with(line, evidence_keys[kind]))
			return note_bugs(features, value, kind);

	for_each_in_array(entry, entries) {
		void *field = (char *)features + entry->offset;

		if (strlen(entry->key) != key_length || !starts_with(line, entry->key))
			continue;
		if (!entry->string_size)
			return number_parse(value, field);
		set_string(field, entry->string_size, value);
	}
	return true;
}
