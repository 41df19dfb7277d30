/*
 * A reproducer does what the executor does: the claims that held in the executor's run hold in
 * its own. Arguments, all optional: the first program's number, how many, and a folder that keeps
 * each reproducer that did not exit 0. GUEST_ARCH in the environment names the architecture.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "fuzzer/regress/trial.h"
#include "generators/generate.h"
#include "oracles/verdict.h"
#include "tests/support/booted.h"
#include "tests/support/emitted.h"
#include "tests/support/plain_forms.h"
#include "tests/support/traces.h"

enum {
	CRASHED = -2, /* in place of an exit status */
	TRIES = 40,
};

static int64_t first_number, programs_to_try = 30;
static const char *keeping_folder;

static struct error error;
static struct text messages; /* of the last reproducer, and the title of its crash */

static void keep(const char *suffix, int64_t number, const struct text *text)
{
	char *path = format("%s/%" PRId64 ".%s", keeping_folder, number, suffix);

	assert_true(file_write(path, text->data, text->length, &error));
	free(path);
}

/* One that repeats itself makes only three tries. */
static void build(const struct text *code, const char *optimization)
{
	const char *loop = strstr(code->data, ", end = time(NULL)");
	AUTO(text) hasty = { 0 };

	if (loop)
		text_add(&hasty, "%.*s * 0 + 3%s", (int)(loop - code->data), code->data, loop);
	booted_build(loop ? &hasty : code, (const char *[]){ optimization, NULL });
}

/* The exit status of what was built last, in the guest. */
static int run_built(void)
{
	struct guest_exec exec = { .binary = booted.binary, .time_limit = 120 * SECOND };
	struct guest *guest = session_guest(booted.session, &error);

	assert_non_null(guest);

	enum guest_outcome outcome = guest_exec(guest, &exec, &error);
	text_free(&messages);
	messages = exec.errors;
	if (outcome == GUEST_CRASHED) {
		text_add(&messages, "%s", guest_crash(guest)->title);
		session_retire_guest(booted.session);
	} else {
		assert_int_equal(outcome, GUEST_REPLIED);
	}
	text_free(&exec.output);
	return outcome == GUEST_CRASHED ? CRASHED : exec.status;
}

static int status_of(const struct text *code, int64_t number)
{
	build(code, number % 4 ? "-O0" : "-O2");

	int status = run_built();
	if (status)
		print_message("program %" PRId64 ": status %d: %.600s\n", number, status,
			      text_string(&messages));
	return status;
}

/* False if the run has a failure, known or not: then other runs need not keep its claims. */
static bool emit_held_claims(const struct program *program, const struct trace *trace,
			     int64_t number, struct text *code)
{
	const struct features *features = session_features(booted.session);
	struct claims claims = claims_about(features, program, trace, NONE);
	bool is_sound = trace->header.ending == ENDING_COMPLETE;
	size_t held = 0;

	for_each(claim, &claims) {
		enum truth truth = claim_evaluate(claim, trace);

		is_sound &= truth != CLAIM_FAILS;
		if (truth == CLAIM_HOLDS)
			claims.items[held++] = *claim;
	}
	/* A finding has one claim, and its calls are checked in another way. */
	if (held && number % 3 == 0) {
		claims.items[0] = claims.items[held - 1 - (size_t)number % MIN(held, 8)];
		held = 1;
	}
	emit_c(&(struct reproducer){ .features = features,
				     .program = program,
				     .trace = trace,
				     .claims = claims.items,
				     .claim_count = held },
	       code);
	free(claims.items);
	return is_sound;
}

static bool ever_meets_a_known_bug(const struct program *program)
{
	bool meets = false;

	for (int tries = 0; tries < TRIES && !meets; tries++) {
		struct run run = booted_run(program, (struct manner){ 0 });
		struct verdict verdict =
			judge(session_features(booted.session), program, &run.trace);

		for_each(violation, &verdict.violations)
			meets |= violation->bug != NONE;
		verdict_free(&verdict);
		run_free(&run);
	}
	return meets;
}

static void claims_that_held_hold_again(void **state)
{
	int passed = 0, undecided = 0, wrong = 0;

	(void)state;
	for (int64_t number = first_number; number < first_number + programs_to_try; number++) {
		struct program program = generate(session_features(booted.session),
						  &(struct areas){ 0 }, 1, (uint64_t)number);
		struct run run = session_run(booted.session, &program, &error);
		struct text code = { 0 }, text = { 0 };

		assert_int_equal(run.outcome, RUN_TRACED);
		if (emit_held_claims(&program, &run.trace, number, &code)) {
			int status = status_of(&code, number);

			/* A known bug that hangs on timing may have spared the recorded run. */
			if (status == 1 && ever_meets_a_known_bug(&program))
				status = 4;
			passed += status == 0;
			undecided += status == 4;
			wrong += status != 0 && status != 4;
			if (status && keeping_folder) {
				program_print(&program, &text);
				keep("txt", number, &text);
				keep("c", number, &code);
			}
		}
		text_free(&code);
		text_free(&text);
		run_free(&run);
		program_free(&program);
	}
	print_message("%d passed, %d could not tell, %d went wrong\n", passed, undecided, wrong);
	assert_int_equal(wrong, 0);
	assert_true(passed >= programs_to_try * 2 / 3 && undecided <= programs_to_try / 8);
}

static struct tests witness_of(const char *bug)
{
	char *name = format("known/%s", bug);
	struct tests tests = { 0 };

	if (!tests_add_one(&tests, name, &error))
		fail_msg("%s", error.message);
	free(name);
	return tests;
}

/* A warning on the console would end the guest before the reproducer gave its verdict. */
static const char quiet_console[] =
	"__attribute__((constructor)) static void quieten_console(void)\n{\n"
	"if (write(open(\"/proc/sys/kernel/printk\", O_WRONLY), \"1\", 1) != 1)\n_exit(9);\n}\n";

/* What the executor makes of the witness, as the status that its reproducer should have. */
static int status_due(const struct known_bug *bug, const struct test *witness)
{
	struct trial trial = { .test = witness, .session = booted.session };
	bool may_be_late = !bug->is_erratic && !should_lack(session_features(booted.session), bug);
	int status = 0;

	if (trial_attempt_for(&trial, NULL, may_be_late ? TRIES : 1))
		status = bug->crashes[0] ? CRASHED : 1;
	/* A crash's reproducer checks no call, and one with a hold tries it even where CPUs take
	 * turns. */
	else if (trial.skip.length && !bug->crashes[0] && !program_hold(test_program(witness)))
		status = 4;
	assert_false(trial.has_given_up);
	trial_free(&trial);
	return status;
}

static bool names_crash_of(const struct known_bug *bug)
{
	for_each_in_array(title, bug->crashes)
		if (*title && strstr(text_string(&messages), *title))
			return true;
	return false;
}

static bool reproducer_agrees(const struct known_bug *bug)
{
	struct tests witness = witness_of(bug->name);
	int due = status_due(bug, witness.items), status, tries = 0;
	struct text code = { 0 };
	const struct program *program = test_program(witness.items);
	const struct features *features = session_features(booted.session);
	/* A reproducer that deadlocks gives no verdict, so the console has to. */
	bool hangs = strcmp(program->check, "kernel.hang") == 0;

	/* As `perfidy emit` does: only a guest knows how large a group may be. */
	if (program_needs(program) & features->offered & BIT(FEATURE_COUNTERS))
		emit_predicted(features, program, NULL, &code);
	else
		emit_program(program, &code);
	if (bug->crashes[0] && !hangs)
		text_add(&code, "%s", quiet_console);
	build(&code, "-O0");
	text_free(&code);
	tests_free(&witness);

	/* A run may miss the bug or be unable to tell, but none may show one that is not there. */
	do
		status = run_built();
	while (status != due && (status == 0 || status == 4) && !bug->is_erratic &&
	       ++tries < TRIES);
	if (bug->is_harmful)
		session_retire_guest(booted.session);
	if (status == CRASHED) {
		assert_true(names_crash_of(bug));
		assert_true(hangs || strstr(text_string(&messages), "the kernel has warned"));
	}
	/* A crash's reproducer gives up only where a look-up fails. */
	if (status == due ||
	    (status == 4 && due == 0 && bug->crashes[0] &&
	     strstr(text_string(&messages), "PMU_TYPE")) ||
	    (bug->is_erratic && due != 4 &&
	     (status == 0 || status == 4 || status == (bug->crashes[0] ? CRASHED : 1))))
		return true;
	print_message("# %s: status %d, not %d\n%s", bug->name, status, due,
		      text_string(&messages));
	return false;
}

/* test_regress_stock.sh sees to it that the executor shows each bug that the kernel has. */
static void each_known_bug_shows_as_it_does_to_the_executor(void **state)
{
	int wrong = 0;

	(void)state;
	for_each_bug(bug)
		wrong += !known_bugs[bug]->withholds && !reproducer_agrees(known_bugs[bug]);
	assert_int_equal(wrong, 0);
}

/* As an array of samples, and by walking records of several types. */
static void fields_are_found_in_place(void **state)
{
	static const char *const flags[] = { "", "comm" };

	(void)state;
	for_each_in_array(flag, flags) {
		char *text =
			format("check read.identity\n"
			       "t0: open e0 breakpoint sample_period=1 sample_type=TID|ID|CPU %s\n"
			       "t0: mmap e0 1\nt0: id e0\nt0: rename\nt0: write 2\nt0: drain e0\n",
			       *flag);
		struct program program = parse_operations(text);
		struct text code = { 0 };

		emit_program(&program, &code);
		assert_non_null(strstr(code.data, **flag ? "sample1_id = " : "sample[1].id"));
		assert_int_equal(status_of(&code, 0), 0);
		free(text);
		text_free(&code);
		program_free(&program);
	}
}

static void plain_forms_pass_on_a_sound_kernel(void **state)
{
	(void)state;
	for_each_in_array(form, plain_forms) {
		struct program program = parse_operations(form->program);
		struct text code = { 0 };

		emit_program(&program, &code);
		assert_non_null(strstr(code.data, "errx(1, "));
		assert_int_equal(status_of(&code, form - plain_forms), 0);
		text_free(&code);
		program_free(&program);
	}
}

static int status_as_a_warning(const struct program *program)
{
	AUTO(text) code = { 0 };

	emit_c(&(struct reproducer){ .features = session_features(booted.session),
				     .program = program,
				     .title = "WARNING in visit_groups_merge",
				     .is_crash = true },
	       &code);
	assert_null(strstr(code.data, "kmsg"));
	text_add(&code, "%s", quiet_console);
	build(&code, "-O0");
	return run_built();
}

static void a_warning_is_seen_in_the_taint(void **state)
{
	struct program harmless = parse_operations("t0: open e0 dummy\n");
	struct tests witness = witness_of("sleeping-context-warns");
	struct trial trial = { .test = witness.items, .session = booted.session };
	bool warns = trial_attempt_for(&trial, NULL, 1);

	(void)state;
	session_retire_guest(booted.session);
	assert_int_equal(status_as_a_warning(&harmless), 0);
	assert_int_equal(status_as_a_warning(test_program(witness.items)), warns ? CRASHED : 0);
	assert_int_equal(strstr(text_string(&messages), "the kernel has warned") != NULL, warns);
	trial_free(&trial);
	tests_free(&witness);
	program_free(&harmless);
}

static void a_child_that_gives_up_cannot_tell(void **state)
{
	AUTO(program) program =
		parse_operations("t0: fork t1\nt0: open e0 tracepoint name=absent/absent\n");
	AUTO(text) code = { 0 };

	(void)state;
	session_retire_guest(booted.session);
	assert_int_equal(status_as_a_warning(&program), 4);
	strcpy(program.check, "call.returns");
	emit_program(&program, &code);
	build(&code, "-O0");
	assert_int_equal(run_built(), 4);
}

static void without_cgroups_it_cannot_tell(void **state)
{
	struct tests witness = witness_of("cgroup-clock-left-running");
	struct text code = { 0 };

	(void)state;
	emit_program(test_program(witness.items), &code);
	text_add(&code,
		 "#include <sys/mount.h>\n"
		 "__attribute__((constructor)) static void hide_cgroups(void)\n{\n"
		 "if (unshare(CLONE_NEWNS) || mount(0, \"/\", 0, MS_REC | MS_PRIVATE, 0) ||\n"
		 "    mount(\"none\", \"/sys/fs/cgroup\", \"tmpfs\", 0, 0))\n"
		 "_exit(9);\n}\n");
	build(&code, "-O0");
	assert_int_equal(run_built(), 4);
	assert_non_null(strstr(text_string(&messages), "/sys/fs/cgroup/cgroup.procs"));
	text_free(&code);
	tests_free(&witness);
}

/* Its getrusage() reports a context switch at each of the first calls. */
static int run_spin_with_switches(int switches)
{
	struct program program =
		parse_operations("check time.advances\n"
				 "t0: open e0 dummy cpu=0 read_format=TOTAL_TIME_ENABLED\n"
				 "t0: spin 2000\nt0: read e0\n");
	struct text code = { 0 };

	emit_program(&program, &code);
	text_add(&code,
		 "int getrusage(__rusage_who_t who, struct rusage *usage)\n{\n"
		 "static int calls;\nint result = (int)syscall(SYS_getrusage, who, usage);\n"
		 "usage->ru_nivcsw += calls < %d ? calls++ : calls;\nreturn result;\n}\n",
		 switches);
	build(&code, "-O0");
	text_free(&code);
	program_free(&program);
	return run_built();
}

static void a_spin_that_is_switched_out_is_tried_again(void **state)
{
	int tries = 0;

	(void)state;
	assert_int_equal(run_spin_with_switches(1000), 4);
	for (const char *at = text_string(&messages); (at = strstr(at, "switched out")); at++)
		tries++;
	assert_true(tries > 1);
	assert_int_equal(run_spin_with_switches(2), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(claims_that_held_hold_again),
		cmocka_unit_test(without_cgroups_it_cannot_tell),
		cmocka_unit_test(a_spin_that_is_switched_out_is_tried_again),
		cmocka_unit_test(plain_forms_pass_on_a_sound_kernel),
		cmocka_unit_test(a_warning_is_seen_in_the_taint),
		cmocka_unit_test(a_child_that_gives_up_cannot_tell),
		cmocka_unit_test(fields_are_found_in_place),
		cmocka_unit_test(each_known_bug_shows_as_it_does_to_the_executor),
	};

	if ((argc > 1 && !number_parse(argv[1], &first_number)) ||
	    (argc > 2 && !number_parse(argv[2], &programs_to_try))) {
		fputs("usage: test_emit [FIRST [COUNT [FOLDER]]]\n", stderr);
		return STATUS_BAD_INPUT;
	}
	keeping_folder = argc > 3 ? argv[3] : NULL;
	if (argc > 1)
		cmocka_set_test_filter("claims_that_held_hold_again");
	return cmocka_run_group_tests(tests, booted_start, booted_stop);
}
