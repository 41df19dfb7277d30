/*
 * Every program in corpus/ does what its folder says. Given an architecture, this checks only the
 * planted faults, on that architecture's fault kernel; given "debug" too, only the crashes, on its
 * debug variant.
 */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/process.h"
#include "fuzzer/operand.h"
#include "oracles/verdict.h"
#include "replay/session.h"
#include "vm/arch.h"

enum {
	TRIES = 400, /* for a bug that needs a race, or a CPU that nothing else takes */
	QUIET_RUNS = 10,
	FOREIGN_QUIET_RUNS = 2, /* such a guest is several times slower */
};

static struct target_options stock_kernels[] = {
	{ .kernel = "6.12" },
	{ .kernel = "6.1" },
	{ .kernel = "6.12", .arch = "arm64" },
};

struct outcome {
	uint64_t quirks;
	char new_failure[400]; /* empty if there is none */
};

static struct error error;
static struct target *target;
static struct session *session;

static void boot(struct target_options options)
{
	target = target_new(&options, &error);
	session = target ? session_new(target, &error) : NULL;
	if (!session)
		fail_msg("%s", error.message);
}

static int shut_down(void **state)
{
	(void)state;
	session_delete(session);
	if (target)
		target_delete(target);
	session = NULL;
	target = NULL;
	return 0;
}

static glob_t files(const char *pattern)
{
	char *path = format("%s/%s", getenv("PERFIDY_SOURCE") ?: ".", pattern);
	glob_t found;

	assert_int_equal(glob(path, 0, NULL, &found), 0);
	free(path);
	return found;
}

static struct program load(const char *folder, const char *name)
{
	char *path = format("%s/corpus/%s/%s.txt", getenv("PERFIDY_SOURCE") ?: ".", folder, name);
	struct operand operand;

	if (!operand_load(&operand, path, &error))
		fail_msg("%s", error.message);
	free(path);

	struct program program = program_copy(&operand.recording.program);
	operand_free(&operand);
	return program;
}

/* Cuts the folder and the extension off. */
static const char *stem(char *path)
{
	*strrchr(path, '.') = '\0';
	return strrchr(path, '/') + 1;
}

static struct outcome run_once(const struct program *program)
{
	struct run run = session_run(session, program, &error);
	struct outcome outcome = { 0 };

	if (run.outcome == RUN_CRASHED) {
		int quirk = judge_crash(session_features(session), program, run.crash.title);

		if (quirk == NONE)
			snprintf(outcome.new_failure, sizeof(outcome.new_failure), "%s",
				 run.crash.title);
		else
			outcome.quirks = BIT(quirk);
		run_free(&run);
		return outcome;
	}
	assert_int_equal(run.outcome, RUN_TRACED);
	assert_int_equal(run.trace.header.ending, ENDING_COMPLETE);

	struct verdict verdict = judge(session_features(session), program, &run.trace);
	for_each(failure, &verdict.failures) {
		if (failure->quirk == NONE)
			snprintf(outcome.new_failure, sizeof(outcome.new_failure), "%s",
				 failure->key);
		else
			outcome.quirks |= BIT(failure->quirk);
	}
	verdict_free(&verdict);
	run_free(&run);
	return outcome;
}

static void assert_quiet(const char *name, const struct program *program)
{
	bool is_native = arch_is_native(arch_named(target->arch, &error));

	if (program_needs(program) & ~session_features(session)->offered)
		return;
	for (int i = 0; i < (is_native ? QUIET_RUNS : FOREIGN_QUIET_RUNS); i++) {
		struct outcome outcome = run_once(program);

		if (outcome.new_failure[0])
			fail_msg("%s: %s", name, outcome.new_failure);
		if (outcome.quirks)
			return;
	}
}

static void assert_folder_quiet(const char *folder)
{
	char *pattern = format("corpus/%s/*.txt", folder);
	glob_t found = files(pattern);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = stem(found.gl_pathv[i]);
		struct program program = load(folder, name);

		assert_quiet(name, &program);
		program_free(&program);
	}
	globfree(&found);
	free(pattern);
}

static void nothing_is_new_on(void **state)
{
	boot(*(struct target_options *)*state);
	assert_folder_quiet("known");
	assert_folder_quiet("sound");
	assert_folder_quiet("faults");
}

static void select_fault(const char *fault)
{
	struct guest *guest = session_guest(session, &error);

	if (!guest || !guest_set_fault(guest, fault, &error))
		fail_msg("%s", error.message);
}

/* One a line. */
static struct text faults_of(const char *arch, const char *variant)
{
	char *script = format("%s/kernel/faults.sh", getenv("PERFIDY_SOURCE") ?: ".");
	struct command list = { .arguments = (const char *[]){ script, arch, variant, NULL } };

	assert_true(command_run(&list, &error));
	assert_int_equal(list.status, 0);
	text_free(&list.errors);
	free(script);
	return list.output;
}

static void each_fault_shows_only_when_it_is_on(void **state)
{
	struct target_options kernel = *(struct target_options *)*state;

	boot(kernel);

	struct text faults = faults_of(target->arch, kernel.kernel);
	for (char *rest = faults.data, *name; *(name = strsep(&rest, "\n"));) {
		if (strcmp(kernel.kernel, "debug") == 0 && !starts_with(name, "crash-"))
			continue;

		struct program program = load("faults", name);
		bool has_shown = false;

		select_fault("none");
		assert_int_equal(program_needs(&program) & ~session_features(session)->offered, 0);
		assert_quiet(name, &program);
		select_fault(name);
		for (int tries = 0; tries < TRIES && !has_shown; tries++)
			has_shown = run_once(&program).new_failure[0];
		if (!has_shown)
			fail_msg("%s does not show", name);
		program_free(&program);
	}
	text_free(&faults);
}

/* An update of Debian's may mend a few. The stored traces of the unit tests still show each. */
static void each_known_bug_has_a_program(void **state)
{
	uint64_t shown = 0;

	for_each_in_array(kernel, stock_kernels) {
		boot(*kernel);
		for (int quirk = 0; quirk < QUIRKS; quirk++) {
			struct program program = load("known", quirk_specs[quirk].name);
			int most = kernel->arch ? FOREIGN_QUIET_RUNS : TRIES;

			if (program_needs(&program) & ~session_features(session)->offered)
				most = 0;
			for (int tries = 0; tries < most && !(shown & BIT(quirk)); tries++)
				shown |= run_once(&program).quirks & BIT(quirk);
			program_free(&program);
		}
		shut_down(state);
	}
	for_each_bit(quirk, ~shown & (BIT(QUIRKS) - 1))
		print_message("# %s shows on no stock kernel\n", quirk_specs[quirk].name);
	assert_true(count_bits(shown) > QUIRKS / 2);
}

int main(int argc, char **argv)
{
	struct target_options planted = { .arch = argv[1], .kernel = argc > 2 ? argv[2] : "fault" };
	const struct CMUnitTest faults_only[] = {
		cmocka_unit_test_prestate_setup_teardown(each_fault_shows_only_when_it_is_on, NULL,
							 shut_down, &planted),
	};
	const struct CMUnitTest tests[] = {
		{ "nothing_is_new_on_6_1", nothing_is_new_on, NULL, shut_down, &stock_kernels[1] },
		{ "nothing_is_new_on_6_12", nothing_is_new_on, NULL, shut_down, &stock_kernels[0] },
		{ "nothing_is_new_on_arm64", nothing_is_new_on, NULL, shut_down,
		  &stock_kernels[2] },
		cmocka_unit_test_teardown(each_known_bug_has_a_program, shut_down),
		faults_only[0],
	};

	if (argc > 1)
		return cmocka_run_group_tests(faults_only, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
