/* A kernel's profile: its cache, its promises, and what it says beside a baseline. Nothing boots.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "fuzzer/profile/cache.h"
#include "fuzzer/profile/profile.h"
#include "fuzzer/profile/promised.h"
#include "fuzzer/profile/stored.h"
#include "replay/builtin.h"
#include "vm/qemu_program.h"

#define BUG "orphan-gains-time"
#define RESTRICT "# CONFIG_SECURITY_PERF_EVENTS_RESTRICT is not set"

static struct error error;
static char *folder;
static const struct target target = { .image = "image", .arch = "x86_64", .append = "" };

static void put(const char *path, const char *content)
{
	assert_true(file_write(path, content, strlen(content), &error));
}

static void put_qemu(const char *version)
{
	char *script = format("#!/bin/sh\necho %s\n", version);

	put("qemu-system-x86_64", script);
	assert_int_equal(chmod("qemu-system-x86_64", 0755), 0);
	free(script);
}

static int enter(void **state)
{
	(void)state;
	folder = folder_create_temporary(&error);
	if (!folder || chdir(folder))
		return 1;
	setenv("PERFIDY_CACHE", "cache", 1);
	setenv("PATH", folder, 1);
	put("image", "one");
	put_qemu("1");
	return 0;
}

static int leave(void **state)
{
	(void)state;
	folder_remove(folder);
	free(folder);
	return 0;
}

static struct features kernel(const char *release)
{
	struct features features = features_assumed();

	snprintf(features.release, sizeof(features.release), "%s", release);
	return features;
}

static bool is_recalled(const struct target *of)
{
	struct testimonies recalled = testimonies_recall(of);

	for_each_bug(bug)
		if (recalled.of[bug] != TESTIMONY_NONE)
			return true;
	return false;
}

static void the_cache_is_for_one_kernel_and_must_be_whole(void **state)
{
	static const char *const damages[][2] = {
		{ "\"shown\"", "\"not shown\"" },
		{ "\"untold\"", "\"not shown\"" },
		{ "\"version\": 1", "\"version\": 2" },
		{ "}", "" },
	};
	struct testimonies told = testimonies_recall(&target);
	struct target other = target;
	struct text whole = { 0 };

	(void)state;
	told.of[bug_named(BUG)] = TESTIMONY_SHOWN;
	testimonies_remember(&told);
	assert_memory_equal(testimonies_recall(&target).of, told.of, sizeof(told.of));
	other.append = "planted.fixes=all";
	assert_false(is_recalled(&other));
	other = target;
	other.fault = "none";
	assert_false(is_recalled(&other));
	put("image", "two");
	assert_false(is_recalled(&target));
	put("image", "one");

	char *version = emulator_for(NULL, arch_named(target.arch, &error))->version;
	assert_string_equal(version, "1\n");
	version[0] = '2';
	assert_false(is_recalled(&target));
	version[0] = '1';

	struct paths files = folder_paths("cache/profiles");
	assert_int_equal(files.count, 1);
	assert_true(file_read(files.items[0], 1 << 20, &whole, &error));
	for_each_in_array(damage, damages) {
		const char *at = strstr(whole.data, (*damage)[0]);

		assert_non_null(at);

		char *damaged = format("%.*s%s%s", (int)(at - whole.data), whole.data, (*damage)[1],
				       at + strlen((*damage)[0]));
		put(files.items[0], damaged);
		assert_false(is_recalled(&target));
		free(damaged);
	}
	paths_free(&files);
	text_free(&whole);
}

static void a_promised_feature_has_to_work(void **state)
{
	static const struct {
		const char *feature, *option, *append;
		bool has_baseline, is_waived, is_broken;
	} cases[] = {
		{ "paranoid-3", RESTRICT, "", .is_broken = true },
		{ "paranoid-3", "", "", .is_broken = false },
		{ "paranoid-3", "", "", .has_baseline = true, .is_broken = true },
		{ "paranoid-3", RESTRICT, "", .has_baseline = true, .is_waived = true },
		{ "kprobes", "CONFIG_KPROBE_EVENTS=y", "", .is_broken = true },
		{ "kprobes", "# CONFIG_KPROBE_EVENTS is not set", "", .is_broken = false },
		{ "cgroups", "CONFIG_CGROUP_PERF=y", "cgroup_disable=perf_event",
		  .is_broken = false },
		{ "cgroups", "", "cgroup_disable=perf_event", .has_baseline = true,
		  .is_broken = true },
		{ "shared-breakpoints", "", "", .has_baseline = true },
		{ "kcov", "CONFIG_KCOV=y", "", .has_baseline = true },
		{ "bpf-read", "CONFIG_BPF_EVENTS=y", "", .is_broken = false },
	};
	const struct features baseline = features_assumed();

	(void)state;
	for_each_in_array(one, cases) {
		char *config = format("\nCONFIG_PERF_EVENTS=y\n%s\n", one->option);
		uint64_t feature = feature_bit(one->feature);
		struct features features = kernel("6.12.122");
		struct target booted = target;
		struct program program;

		put("config", config);
		booted.append = (char *)one->append;
		features.offered &= ~feature;
		features_hold_to_promises(&features, &booted, one->has_baseline ? &baseline : NULL,
					  one->is_waived ? feature : 0);
		assert_int_equal(features.broken, one->is_broken ? feature : 0);
		assert_int_equal(features.offered & feature, features.broken);
		if (one->is_broken) {
			assert_true(builtin_parse("features", one->feature, &program));
			program_free(&program);
		}
		free(config);
	}
}

static void a_withheld_feature_is_broken_where_its_bug_should_be_gone(void **state)
{
	struct features features = kernel("6.12.122");

	(void)state;
	features.offered &= ~BIT(FEATURE_BPF_READ);
	features_note_withholders(&features);
	assert_true(features_say(&features, "bpf-read-withheld", EVIDENCE_SHOWN));
	features_note_bug(&features, "bpf-read-withheld", EVIDENCE_NOT_IN_BASELINE);
	features_hold_to_promises(&features, &target, NULL, 0);
	assert_int_equal(features.broken, BIT(FEATURE_BPF_READ));
}

static void only_an_earlier_series_may_lack_an_attribute(void **state)
{
	struct features baseline = kernel("6.12.122"), same = kernel("6.12.1"),
			earlier = kernel("6.6.1");

	(void)state;
	same.read_formats = earlier.read_formats = baseline.read_formats / 2;
	features_hold_to_promises(&same, &target, &baseline, 0);
	features_hold_to_promises(&earlier, &target, &baseline, 0);
	assert_int_equal(same.read_formats, baseline.read_formats);
	assert_int_equal(earlier.read_formats, baseline.read_formats / 2);
}

static struct features told(const char *release, char letter)
{
	struct features features = kernel(release);

	if (letter != '?')
		features_note_bug(&features, BUG,
				  letter == 'y' ? EVIDENCE_SHOWN : EVIDENCE_NOT_SHOWN);
	return features;
}

static void two_profiles_tell_what_has_changed(void **state)
{
	/* The kernel's witnesses and the baseline's: they show it, they do not, or nobody knows. */
	static const struct {
		const char *letters;
		enum bug_change change;
	} cases[] = {
		{ "yn", CHANGE_BACK },		{ "ny", CHANGE_FIXED },
		{ "yy", CHANGE_ALREADY_THERE }, { "y?", CHANGE_ALREADY_THERE },
		{ "nn", CHANGE_NONE },		{ "n?", CHANGE_FIXED },
		{ "?y", CHANGE_NOT_CHECKED },
	};

	(void)state;
	for_each_in_array(one, cases) {
		struct features own = told("6.12.122", one->letters[0]);
		struct features baseline = told("6.12.122", one->letters[1]);

		kernel_profile_compare(&own, &baseline);
		assert_int_equal(kernel_profile_change(&own, bug_named(BUG)), one->change);
		assert_int_equal(kernel_should_lack(&own, &baseline, bug_named(BUG)),
				 one->letters[1] == 'n');
	}

	/* "n?" is a fix by the record, which names that series, and not this one. */
	struct features unrecorded = told("5.4.1", 'n');
	assert_int_equal(kernel_profile_change(&unrecorded, bug_named(BUG)), CHANGE_NONE);
}

static bool load_as_baseline(json_t *profile, const char *arch, struct stored_profile *stored)
{
	json_t *summary =
		json_pack("{s:i, s:s, s:o*}", "version", 1, "arch", arch, "profile", profile);
	struct options options = { .baseline.kernel = "." };
	struct target *booted = NULL;

	assert_int_equal(json_dump_file(summary, "summary.json", 0), 0);
	json_decref(summary);
	*stored = (struct stored_profile){ 0 };

	bool is_found = baseline_find(&options, &target, &booted, stored, &error);
	assert_null(booted);
	json_decref(stored->summary);
	return is_found;
}

static void an_earlier_run_stands_in_for_a_baseline(void **state)
{
	struct features features = told("6.12.122", 'n'), untold = kernel("6.12.122");
	struct stored_profile stored;

	(void)state;
	features_note_bug(&features, "no-read-at-exit", EVIDENCE_NOT_SHOWN);
	features.broken = BIT(FEATURE_KPROBES);
	assert_true(load_as_baseline(kernel_profile_to_json(&features), "x86_64", &stored));
	assert_string_equal(stored.features.evidence[EVIDENCE_NOT_SHOWN], BUG " no-read-at-exit");
	assert_int_equal(stored.features.offered, features.offered & ~BIT(FEATURE_COUNTERS));
	assert_int_equal(stored.features.broken, features.broken);

	json_t *damaged = kernel_profile_to_json(&features);
	json_array_append_new(json_object_get(damaged, "lacks"), json_integer(1));
	assert_false(load_as_baseline(damaged, "x86_64", &stored));
	assert_non_null(strstr(error.message, "summary.json: damaged"));
	assert_false(load_as_baseline(kernel_profile_to_json(&features), "arm64", &stored));
	assert_false(load_as_baseline(kernel_profile_to_json(&untold), "x86_64", &stored));
	assert_false(load_as_baseline(NULL, "x86_64", &stored));
	assert_non_null(strstr(error.message, "holds no kernel profile"));
}

static void known_takes_a_path_or_else_a_name(void **state)
{
	const struct symptom back = { .bug = NONE, .returned = known_bugs[bug_named(BUG)] };
	struct expected expected;

	(void)state;
	assert_true(expected_load(&expected, (const char *[]){ BUG, "kprobes" }, 2, &error));
	assert_true(expected_has(&expected, &back));
	assert_int_equal(expected.features, BIT(FEATURE_KPROBES));
	expected_free(&expected);
	put(BUG, "a crash's title\n");
	assert_true(expected_load(&expected, (const char *[]){ BUG }, 1, &error));
	assert_false(expected_has(&expected, &back));
	assert_int_equal(expected.count, 1);
	expected_free(&expected);
	assert_false(expected_load(&expected, (const char *[]){ "orphan" }, 1, &error));
	assert_int_equal(error.status, STATUS_BAD_INPUT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cache_is_for_one_kernel_and_must_be_whole),
		cmocka_unit_test(a_promised_feature_has_to_work),
		cmocka_unit_test(a_withheld_feature_is_broken_where_its_bug_should_be_gone),
		cmocka_unit_test(only_an_earlier_series_may_lack_an_attribute),
		cmocka_unit_test(two_profiles_tell_what_has_changed),
		cmocka_unit_test(an_earlier_run_stands_in_for_a_baseline),
		cmocka_unit_test(known_takes_a_path_or_else_a_name),
	};

	return cmocka_run_group_tests(tests, enter, leave);
}
