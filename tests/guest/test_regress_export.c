/*
 * Exported selftests build without a warning, alone and under the kernel's lib.mk, and give the
 * right verdicts in a guest. Given a kernel, and perhaps an architecture, this runs the whole
 * export.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "tests/support/booted.h"
#include "tests/support/traces.h"
#include "vm/arch.h"

#define SAMPLE                                                                                     \
	"oracles/control.exec oracles/pmu.pinned faults/stopped-task-time faults/crash-oops "      \
	"known/reset-keeps-dead-children known/period-after-removal-warns sound/rate-lowered-while-set"

enum {
	KSFT_PASS = 0,
	KSFT_FAIL = 1,
	KSFT_SKIP = 4,
	MAX_MAKEFILE_SIZE = 1 << 20,
};

static struct error error;
static struct text output; /* of the last selftest */

/* The words are those of `perfidy regress`. */
static void export_and_build(const char *words)
{
	char *script = format("%s/tests/support/build-selftests.sh", source_tree());
	const char *compiler = arch_compiler(arch_named(booted.target->arch, &error));
	struct command command = { .arguments = (const char *[]){ script, booted.folder, compiler,
								  words, NULL } };

	assert_true(command_run(&command, &error));
	if (command.status)
		fail_msg("%s%s", text_string(&command.output), text_string(&command.errors));
	command_free(&command);
	free(script);
}

static int run(const char *build, const char *name)
{
	char *binary = format("%s/%s/%s", booted.folder, build, name);
	struct guest_exec exec = { .binary = binary, .time_limit = 120 * SECOND };
	struct guest *guest = session_guest(booted.session, &error);

	assert_non_null(guest);
	if (guest_exec(guest, &exec, &error) != GUEST_REPLIED)
		fail_msg("%s: %s", name, guest_console(guest));
	if (strcmp(build, "alone") == 0)
		assert_int_equal(exec.errors.length, 0);
	assert_true(starts_with(text_string(&exec.output), strcmp(build, "alone") == 0
								   ? "KTAP version 1\n1..1\n"
								   : "TAP version 13\n1..1\n"));
	text_free(&exec.errors);
	text_free(&output);
	output = exec.output;
	free(binary);
	return exec.status;
}

static void expect(const char *build, const char *name, int status, const char *line)
{
	if (run(build, name) != status || !strstr(output.data, line))
		fail_msg("%s: expected status %d and \"%s\":\n%s", name, status, line, output.data);
}

static struct text makefile(void)
{
	char *path = format("%s/alone/Makefile", booted.folder);
	struct text text = { 0 };

	assert_true(file_read(path, MAX_MAKEFILE_SIZE, &text, &error));
	free(path);
	return text;
}

static void a_sample_gives_each_verdict(void **state)
{
	static const char *const builds[] = { "alone", "in-tree" };

	(void)state;
	export_and_build(SAMPLE);
	for_each_in_array(build, builds) {
		expect(*build, "oracles-control-exec", KSFT_PASS, "\nok 1 ");
		expect(*build, "faults-stopped-task-time", KSFT_PASS, "\nok 1 ");
		assert_null(strstr(output.data, "# SKIP"));
		expect(*build, "known-reset-keeps-dead-children", KSFT_FAIL, "\nnot ok 1 ");
	}
	if (!offers(session_features(booted.session), FEATURE_COUNTERS)) {
		expect("alone", "sound-rate-lowered-while-set", KSFT_SKIP, " # SKIP cannot tell");
		expect("in-tree", "sound-rate-lowered-while-set", KSFT_PASS, " # SKIP");
	}
	assert_true(guest_set_fault(session_guest(booted.session, &error), "stopped-task-time",
				    &error));
	expect("alone", "faults-stopped-task-time", KSFT_FAIL,
	       "\nnot ok 1 faults-stopped-task-time\n");
	assert_non_null(strstr(output.data, "time_enabled"));

	struct text text = makefile();
	assert_non_null(strstr(text.data, "_EXTENDED += known-period-after-removal-warns\n"));
	assert_null(strstr(text.data, "PROGS += known-period-after-removal-warns"));
	text_free(&text);
}

static bool names_known_bug(const char *name)
{
	AUTO_FREE char *path = format("%s/alone/%s.c", booted.folder, name);
	AUTO(text) source = { 0 };

	assert_true(file_read(path, MAX_MAKEFILE_SIZE, &source, &error));
	for (char *at; (at = strstr(source.data, "\n * "));)
		memmove(at, at + strlen("\n *"), strlen(at + strlen("\n *")) + 1);
	return strstr(source.data, "A known bug ");
}

static void only_known_bugs_fail_by_default(void **state)
{
	static const char listed[] = "TEST_GEN_PROGS += ";
	char *words = format("--kernel %s --arch %s", booted.kernel, booted.target->arch);
	int passed = 0, failed = 0, skipped = 0;

	(void)state;
	export_and_build(words);

	struct text text = makefile();
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		if (!starts_with(line, listed))
			continue;

		int status = run("alone", line + strlen(listed));
		if (status == KSFT_FAIL && names_known_bug(line + strlen(listed)))
			continue;
		if (status != KSFT_PASS)
			print_message("# %s", output.data + strlen("KTAP version 1\n1..1\n"));
		*(status == KSFT_PASS ? &passed : status == KSFT_SKIP ? &skipped : &failed) += 1;
	}
	print_message("# %d passed, %d were skipped, %d failed\n", passed, skipped, failed);
	assert_int_equal(failed, 0);
	assert_true(passed > 3 * skipped);
	text_free(&text);
	free(words);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest sample[] = { cmocka_unit_test(a_sample_gives_each_verdict) };
	const struct CMUnitTest whole[] = { cmocka_unit_test(only_known_bugs_fail_by_default) };

	booted.kernel = argv[1] ?: "fault";
	if (argc == 1)
		return cmocka_run_group_tests(sample, booted_start, booted_stop);
	booted.arch = argv[2];
	return cmocka_run_group_tests(whole, booted_start, booted_stop);
}
