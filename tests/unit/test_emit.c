/* Reproducers are only compiled here, and never run. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/process.h"
#include "generators/generate.h"
#include "model/model.h"
#include "oracles/verdict.h"
#include "program/headline.h"
#include "replay/emit/compile.h"
#include "replay/emit/emit.h"
#include "replay/emit/text.h"
#include "replay/finding/finding.h"
#include "replay/reproduce/failure.h"
#include "tests/support/emitted.h"
#include "tests/support/plain_forms.h"
#include "tests/support/traces.h"

enum {
	PROGRAMS = 24,
	LINES_PER_TASK = 60,
};

static struct features features;
static struct error error;
static char *folder, *source, *binary;

static int set_up(void **state)
{
	(void)state;
	features = features_assumed();
	folder = folder_create_temporary(&error);
	source = format("%s/repro.c", folder);
	binary = format("%s/repro", folder);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	folder_remove(folder);
	free(folder);
	free(source);
	free(binary);
	return 0;
}

/* Frees the code. */
static void compile_for(const struct arch *arch, struct text *code, const char *option)
{
	assert_true(file_write(source, code->data, code->length, &error));
	if (!compile_c(arch, source, binary, (const char *[]){ option, NULL }, &error))
		fail_msg("%s", error.message);
	text_free(code);
	*code = (struct text){ 0 };
}

static void compile(struct text *code, const char *option)
{
	compile_for(arch_named(NULL, &error), code, option);
}

/* With all claims, with one, and as a crash. Unused helpers show only when code is generated. */
static void generated_programs_compile(void **state)
{
	const struct arch *arch = arch_named(*state, &error);

	if (!command_exists(arch_compiler(arch)))
		skip();
	for (uint64_t number = 0; number < PROGRAMS; number++) {
		struct program program = generate(&features, &(struct areas){ 0 }, 1, number);
		struct trace trace = model_predict(&features, &program);
		struct claims claims = claims_about(&features, &program, &trace, NONE);
		struct features known = features;
		struct reproducer reproducer = { .features = &known, .program = &program };
		struct text code = { 0 };

		reproducer.is_crash = number % 3 == 2;
		if (number % 3 == 1 && claims.count) {
			reproducer.claims = &claims.items[number * 7919 % claims.count];
			reproducer.claim_count = 1;
		}
		/* A finding's title drops what is for another architecture. */
		if (number % 2) {
			snprintf(known.arch, sizeof(known.arch), "%s",
				 strcmp(*state, "arm64") ? "x86_64" : "aarch64");
			reproducer.title = "WARNING in it";
		}
		if (number % 3 == 0)
			emit_program(&program, &code);
		else
			emit_c(&reproducer, &code);
		compile_for(arch, &code, "-S");
		free(claims.items);
		trace_free(&trace);
		program_free(&program);
	}
}

/* tests/guest/test_executor.c sees to it that they have every operation. */
static void every_operation_compiles(void **state)
{
	char *pattern = format("%s/tests/data/programs/*.txt", source_tree());
	glob_t files;

	(void)state;
	assert_int_equal(glob(pattern, 0, NULL, &files), 0);
	for (char **path = files.gl_pathv; *path; path++) {
		struct text text = { 0 }, code = { 0 };
		struct program program;

		assert_true(file_read(*path, 1 << 20, &text, &error));
		assert_true(program_parse(&program, *path, &text, &error));
		emit_program(&program, &code);
		compile(&code, "-fsyntax-only");
		program_free(&program);
		text_free(&text);
	}
	globfree(&files);
	free(pattern);
}

static void a_users_finding_asks_for_a_user(void **state)
{
	struct program program = parse_operations("t0: open e0 dummy\n");
	struct features host = features;
	struct text code = { 0 };

	(void)state;
	host.host_omits = OMITTED_ON_EVERY_HOST | BIT(OMIT_PRIVILEGE);
	host.host_paranoid = (uint64_t)-1;
	emit_c(&(struct reproducer){ .features = &host, .program = &program }, &code);
	assert_non_null(strstr(code.data, "ordinary user, at paranoid level -1"));
	assert_null(strstr(code.data, "sudo"));
	compile(&code, "-S");
	program_free(&program);
}

static void foreign_text_stays_text(void **state)
{
	static const char *const titles[] = { "a */ #error escaped /*", "a\n#error escaped",
					      "a *\\\n/ #error escaped",
					      "a *?\?/\n/ #error escaped",
					      "%n%s\033[2J\xff /* \"" };
	struct program program = parse_operations("t0: open e0 tracepoint name=a/b\n");
	struct features hostile = features;

	(void)state;
	for_each_in_array(title, titles) {
		struct text code = { 0 };

		snprintf(hostile.release, sizeof(hostile.release), "%s", *title);
		snprintf(program.items[0].name, sizeof(program.items[0].name), "%s", *title);
		emit_c(&(struct reproducer){ .features = &hostile,
					     .program = &program,
					     .title = *title },
		       &code);
		for (const char *at = code.data; *at; at++)
			assert_true((*at >= ' ' && *at <= '~') || *at == '\n' || *at == '\t');
		compile(&code, "-fsyntax-only");
	}
	program_free(&program);
}

#define SPDX "// SPDX-License-Identifier: GPL-2.0-only\n"
#define TIMES "read_format=TOTAL_TIME_ENABLED"

static const struct example_in_c examples[] = {
	{ 33, "second.enabled", "turn(",
	  "check time.stands\nt0: open e0 task-clock " TIMES "\n"
	  "t0: disable e0\nt0: read e0\nt0: nap\nt0: read e0\n" },
	{ 43, "WUNTRACED", "task1",
	  "check time.order\nt0: fork t1\nt0: open e0 task-clock target=t1 " TIMES "\n"
	  "t0: stop t1\nt0: disable e0\nt0: enable e0\nt0: read e0\n" },
	{ 35, "data_head", "struct records",
	  "check period.update\nt0: open e0 breakpoint sample_period=2\n"
	  "t0: mmap e0 1\nt0: period e0 3\nt0: write 2\nt0: drain e0\n" },
	{ 60, "sample[0].enabled", "struct records",
	  "check time.ceiling\nt0: open e0 breakpoint sample_period=1 sample_type=READ " TIMES "\n"
	  "t0: mmap e0 1\nt0: write 1\nt0: read e0\nt0: drain e0\n" },
	{ 96, "+= record->type", "struct records",
	  "check ring.sideband\nt0: open e0 dummy comm\nt0: mmap e0 1\nt0: fork t1\n"
	  "t0: drain e0\n" },
	{ 68, "has_report", "setpgid",
	  "check kernel.crash\nt0: open e0 task-clock inherit\nt0: disable e0\n"
	  "t0: open e1 task-clock group=e0 inherit\nt0: fork t1\nt0: reset e1\n" },
	{ 43, "rmdir", "atexit",
	  "check time.cgroup\nt0: open e0 dummy cpu=0 in_cgroup=a " TIMES "\n"
	  "t0: join d\nt0: read e0\n" },
	{ 77, "verdict != 4 || --tries", "setpgid",
	  "check time.advances\nt0: open e0 dummy " TIMES "\nt0: spin 100\nt0: read e0\n" },
	{ 78, "sem_post", "shared->",
	  "check count.inherit\nt0: open e0 breakpoint inherit\nt0: fork t1\n"
	  "t0: disable e0\nt0: enable e0\nt1: write 5\nt1: exit\nt0: read e0\n" },
	{ 49, "wait(&status)", "turn_of",
	  "check count.inherit\nt0: open e0 breakpoint inherit\nt0: fork t1\n"
	  "t1: write 5\nt1: exit\nt0: read e0\n" },
};

static void assert_is_short(const struct example_in_c *example)
{
	struct program program = parse_operations(example->program);
	struct text code = { 0 };
	int lines = 0;

	emit_program(&program, &code);
	assert_true(starts_with(code.data, SPDX "/*\n * perf_event"));
	for (const char *at = code.data + strlen(SPDX); *at; at++)
		lines += *at == '\n';
	assert_in_range(lines, 20, example->most_lines);
	assert_non_null(strstr(code.data, example->has));
	assert_null(strstr(code.data, example->lacks));
	compile(&code, "-O2");
	program_free(&program);
}

static void reproducers_are_short_and_have_only_what_they_use(void **state)
{
	(void)state;
	for_each_in_array(example, examples)
		assert_is_short(example);
	for_each_in_array(form, plain_forms)
		assert_is_short(form);
}

static bool has_code_for_arm64(const char *arch, bool is_difference)
{
	struct program program = parse_operations("t0: open e0 page-faults\nt0: touch 1\n");
	struct features known = features;
	struct text code = { 0 };

	snprintf(known.arch, sizeof(known.arch), "%s", arch);
	emit_c(&(struct reproducer){ .features = &known,
				     .program = &program,
				     .title = "a finding",
				     .is_difference = is_difference },
	       &code);

	bool has_it = strstr(code.data, "/proc/self/maps");
	compile(&code, "-S");
	program_free(&program);
	return has_it;
}

static void a_finding_has_code_for_its_own_architecture(void **state)
{
	(void)state;
	assert_false(has_code_for_arm64("x86_64", false));
	assert_true(has_code_for_arm64("aarch64", false));
	assert_true(has_code_for_arm64("x86_64", true));
	assert_true(has_code_for_arm64("", false));
}

struct share {
	int fitting, all;
};

static int count_lines(const char *code)
{
	int lines = 0;

	for (int column = 0; *code; code++) {
		lines += *code == '\n';
		column = *code == '\n' ? 0 : *code == '\t' ? (column | 7) + 1 : column + 1;
		assert_in_range(column, 0, 100);
	}
	return lines;
}

/* As `perfidy emit` prints it. `shares` is indexed by the number of tasks. */
static void measure_trace(const char *name, const char *kind, struct share *shares)
{
	struct recording run = load_trace(name, kind);
	struct verdict verdict = judge(&run.features, &run.program, &run.trace);
	const struct violation *violation = chief_violation(&verdict);
	struct text code = { 0 };
	int tasks = 1;

	assert_non_null(violation);
	snprintf(run.program.check, sizeof(run.program.check), "%s",
		 oracle_promise(violation->oracle)->name);
	emit_c(&(struct reproducer){ .features = &run.features,
				     .program = &run.program,
				     .trace = &run.trace,
				     .title = claim_headline(&violation->claim, &run.trace),
				     .claims = &violation->claim,
				     .claim_count = 1 },
	       &code);
	for_each(op, &run.program)
		tasks += op_is_birth(op);

	int lines = count_lines(code.data);
	if (tasks <= 2 && !program_hold(&run.program)) {
		shares[tasks].all++;
		shares[tasks].fitting += lines <= LINES_PER_TASK * tasks;
	}
	text_free(&code);
	verdict_free(&verdict);
	recording_free(&run);
}

/* The goal is nine in ten. None that fits may outgrow it, so raise these as more do. */
static void most_stored_failures_fit_in_a_mail(void **state)
{
	static const char *const kinds[] = { "broken", "known" };
	struct share shares[3] = { 0 };

	(void)state;
	for_each_in_array(kind, kinds) {
		glob_t names = trace_names(*kind);

		for (size_t i = 0; i < names.gl_pathc; i++)
			measure_trace(names.gl_pathv[i], *kind, shares);
		globfree(&names);
	}
	print_message("# one task: %d of %d; two: %d of %d\n", shares[1].fitting, shares[1].all,
		      shares[2].fitting, shares[2].all);
	assert_in_range(shares[1].fitting, 72, shares[1].all);
	assert_in_range(shares[2].fitting, 29, shares[2].all);
}

static void a_missing_feature_is_no_bug(void **state)
{
	AUTO(program) program = parse_operations("check call.result\n"
						 "t0: open e0 hardware name=cycles\n"
						 "t0: open e1 dummy\nt0: enable e1\n");
	AUTO(text) code = { 0 };

	(void)state;
	emit_program(&program, &code);
	assert_non_null(strstr(code.data, "must(syscall(SYS_perf_event_open, &attr1"));
	assert_non_null(strstr(code.data, "though it is allowed: %ld < 0\", open2_result"));
	assert_null(strstr(code.data, "cannot tell: open2"));
}

static void an_empty_line_is_a_line(void **state)
{
	struct text said = { 0 }, folded = { 0 };

	(void)state;
	say(&said, "%s", "");
	fold_lines(text_string(&said), &folded);
	assert_string_equal(text_string(&folded), "\n");
	text_free(&said);
	text_free(&folded);
}

static bool repeats_itself(struct rate rate, struct rate single_try_rate)
{
	struct recording run = load_trace("child-time-lost", "broken");
	struct verdict verdict = judge(&run.features, &run.program, &run.trace);
	struct failure failure = failure_of_violation(&run.features, &run.program, &run.trace,
						      first_new_violation(&verdict));
	struct finding finding = finding_new(&failure);
	struct text code = { 0 };

	finding.rate = rate;
	finding.single_try_rate = single_try_rate;
	finding_emit(&finding, &code);

	bool repeats = strstr(code.data, "--tries == 0 || time(NULL) > end");
	text_free(&code);
	finding_free(&finding);
	verdict_free(&verdict);
	recording_free(&run);
	return repeats;
}

static void a_reproducer_that_may_miss_repeats_itself(void **state)
{
	(void)state;
	assert_false(repeats_itself((struct rate){ 8, 8 }, (struct rate){ 0, 0 }));
	assert_false(repeats_itself((struct rate){ 8, 9 }, (struct rate){ 0, 0 }));
	assert_true(repeats_itself((struct rate){ 8, 9 }, (struct rate){ 4, 5 }));
	assert_true(repeats_itself((struct rate){ 8, 160 }, (struct rate){ 0, 0 }));
}

/* In the second, the crash needs the child to exit with its parent's context, which is chance. */
static void a_crashs_reproducer_always_repeats_itself(void **state)
{
	static const char *const programs[] = {
		"t0: open e0 dummy\nt0: poll e0\n",
		"t0: open e0 dummy cpu=0 inherit\nt0: mmap e0 0\nt0: fork t1\nt1: exit\nt0: poll e0\n",
		"t0: fork t1\nt0: stop t1\n",
	};

	(void)state;
	for_each_in_array(operations, programs) {
		struct program program = parse_operations(*operations);
		struct text code = { 0 };

		strcpy(program.check, "kernel.crash");
		emit_predicted(&features, &program, NULL, &code);
		assert_non_null(strstr(code.data, "--tries == 0 || time(NULL) > end"));
		assert_non_null(strstr(code.data, "\t\tif (has_report(kmsg))"));
		text_free(&code);
		program_free(&program);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_crashs_reproducer_always_repeats_itself),
		cmocka_unit_test(a_reproducer_that_may_miss_repeats_itself),
		{ "programs_compile_for_x86_64", generated_programs_compile, NULL, NULL, "x86_64" },
		{ "programs_compile_for_arm64", generated_programs_compile, NULL, NULL, "arm64" },
		cmocka_unit_test(every_operation_compiles),
		cmocka_unit_test(a_users_finding_asks_for_a_user),
		cmocka_unit_test(foreign_text_stays_text),
		cmocka_unit_test(reproducers_are_short_and_have_only_what_they_use),
		cmocka_unit_test(a_finding_has_code_for_its_own_architecture),
		cmocka_unit_test(most_stored_failures_fit_in_a_mail),
		cmocka_unit_test(a_missing_feature_is_no_bug),
		cmocka_unit_test(an_empty_line_is_a_line),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
