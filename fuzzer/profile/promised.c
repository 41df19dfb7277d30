#include "fuzzer/profile/promised.h"

#include <stdio.h>
#include <string.h>

#include "model/bug.h"
#include "program/omission.h"
#include "program/release.h"
#include "vm/kernel_config.h"

/*
 * Those of the kernel's interface, each with a program in corpus/features/. KCOV and fault
 * injection are only tools, and the rest is the machine's to offer.
 */
static const struct feature_promise {
	enum feature feature;
	const char *option;    /* a part of the configuration that promises it */
	uint64_t needs;	       /* other features; without an option, they are the promise */
	const char *unless[4]; /* parts of a command line that may turn it off */
} promises[] = {
	{ FEATURE_BREAKPOINTS, .option = "CONFIG_HAVE_HW_BREAKPOINT=y" },
	{ FEATURE_TRACEPOINTS, .option = "CONFIG_FTRACE_SYSCALLS=y", .unless = { "lockdown=" } },
	{ FEATURE_KPROBES, .option = "CONFIG_KPROBE_EVENTS=y", .unless = { "lockdown=" } },
	{ FEATURE_UPROBES, .option = "CONFIG_UPROBE_EVENTS=y", .unless = { "lockdown=" } },
	{ FEATURE_BPF, .option = "CONFIG_BPF_EVENTS=y" },
	{ FEATURE_BPF_READ, .needs = BIT(FEATURE_BPF) },
	{ FEATURE_CGROUPS, .option = "CONFIG_CGROUP_PERF=y", .unless = { "cgroup_" } },
	{ FEATURE_SECOND_CPU, .option = "CONFIG_SMP=y",
	  .unless = { "cpus=", "nosmp", "apic", "acpi=" } },
	{ FEATURE_OTHER_USERS, .option = "CONFIG_MULTIUSER=y" },
	/* Set or not: the patch that brings the level brings the option, for its default. */
	{ FEATURE_PARANOID_3, .option = "CONFIG_SECURITY_PERF_EVENTS_RESTRICT",
	  .needs = BIT(FEATURE_OTHER_USERS) },
	/* Only a baseline can promise these. */
	{ .feature = FEATURE_INHERITED_SAMPLE_READ },
	{ .feature = FEATURE_COUNTERS },
};

struct configuration {
	const struct target *target;
	const char *release;
	bool is_sought; /* that may take a second */
	struct text text;
};

static bool is_configured(struct configuration *config, const char *option)
{
	AUTO(text) origin = { 0 };

	if (!config->is_sought &&
	    kernel_config_find(config->target, config->release, &config->text, &origin) &&
	    (strstr(origin.data, STALE_CONFIG) || strstr(config->text.data, STALE_CONFIG)))
		text_truncate(&config->text, 0);
	config->is_sought = true;
	return strstr(text_string(&config->text), option);
}

static bool promises_itself(const struct feature_promise *promise, const struct features *features,
			    struct configuration *config)
{
	if (promise->needs & ~(features->offered & ~features->broken))
		return false;
	for_each_in_array(word, promise->unless)
		if (*word && strstr(config->target->append, *word))
			return false;
	if (!promise->option)
		return promise->needs;
	return is_configured(config, promise->option) &&
	       !(promise->unless[0] && is_configured(config, "FORCE_CONFIDENTIALITY=y"));
}

void features_note_withholders(struct features *features)
{
	uint64_t working = features->offered & ~features->broken;

	for_each_bug(bug)
		for_each_in_array(promise, promises)
			if (known_bugs[bug]->withholds & BIT(promise->feature) &&
			    !(promise->needs & ~working))
				features_note_bug(features, known_bugs[bug]->name,
						  working & BIT(promise->feature)
							  ? EVIDENCE_NOT_SHOWN
							  : EVIDENCE_SHOWN);
}

static bool is_withheld_by_known_bug(const struct features *features, enum feature feature)
{
	for_each_bug(bug)
		if (known_bugs[bug]->withholds & BIT(feature) &&
		    !should_lack(features, known_bugs[bug]))
			return true;
	return false;
}

/* So that the model expects it to work. */
static void insist_on(struct features *features, enum feature feature)
{
	struct features assumed = features_assumed();

	features->offered |= BIT(feature);
	features->broken |= BIT(feature);
	if (feature == FEATURE_BREAKPOINTS)
		features->breakpoint_slots = 1;
	if (feature == FEATURE_SECOND_CPU)
		features->cpus = MAX(features->cpus, assumed.cpus);
	if (feature == FEATURE_COUNTERS) {
		features->counters = assumed.counters;
		features->catalog = assumed.catalog;
	}
}

/* These are probed bit by bit. An earlier series may just not have them yet. */
static void keep_attributes(struct features *features, const struct features *baseline)
{
	struct release own = release_of(features), other = release_of(baseline);

	if (!release_same_series(own, other) && release_compare(own, other) < 0)
		return;
	features->software_events |= baseline->software_events;
	features->attr_flags |= baseline->attr_flags;
	features->sample_types |= baseline->sample_types;
	features->read_formats |= baseline->read_formats;
}

void features_hold_to_promises(struct features *features, const struct target *target,
			       const struct features *baseline, uint64_t waived)
{
	struct configuration config = { .target = target, .release = features->release };

	if (baseline)
		keep_attributes(features, baseline);
	for_each_in_array(promise, promises) {
		enum feature feature = promise->feature;

		if (!(features_lacking(features) & ~waived & BIT(feature)) ||
		    is_withheld_by_known_bug(features, feature))
			continue;

		bool is_in_baseline =
			baseline && baseline->offered & ~baseline->broken & BIT(feature);
		if (!is_in_baseline && !promises_itself(promise, features, &config))
			continue;
		insist_on(features, feature);
		fprintf(stderr,
			"perfidy: %s does not work on %s, though %s says that it should; "
			"`--known %s` accepts that\n",
			feature_specs[feature].name, features->release,
			is_in_baseline ? "the baseline" : "its configuration",
			feature_specs[feature].name);
	}
	text_free(&config.text);
}
