/*
 * A reproducer does what the executor does: the claims that held in the executor's run hold in
 * its own. Arguments, all optional: the first program's number, how many, and a folder that keeps
 * each reproducer that did not exit 0.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "generators/generate.h"
#include "oracles/verdict.h"
#include "replay/emit.h"
#include "replay/session.h"

static int64_t first_number, program_count = 30;
static const char *keeping_folder;

static struct error error;
static struct target *target;
static struct session *session;
static char *folder;

static int boot(void **state)
{
	(void)state;
	target = target_new(&(struct target_options){ 0 }, &error);
	session = target ? session_new(target, &error) : NULL;
	folder = session ? folder_create_temporary(&error) : NULL;
	if (!folder)
		print_error("%s\n", error.message);
	return !folder;
}

static int stop(void **state)
{
	(void)state;
	if (!folder)
		return 0;
	folder_remove(folder);
	free(folder);
	session_delete(session);
	target_delete(target);
	return 0;
}

static void keep(const char *suffix, int64_t number, const struct text *text)
{
	char *path = format("%s/%" PRId64 ".%s", keeping_folder, number, suffix);

	assert_true(file_write(path, text->data, text->length, &error));
	free(path);
}

/* Builds the code, and returns its exit status in the guest. */
static int status_of(const struct text *code, int64_t number)
{
	char *source = format("%s/repro.c", folder), *binary = format("%s/repro", folder);
	const char *arguments[] = { "cc",
				    "-Wall",
				    "-Wextra",
				    "-Werror",
				    "-pthread",
				    "-DTRIES=3",
				    number % 4 ? "-O0" : "-O2",
				    source,
				    "-o",
				    binary,
				    NULL };
	struct command cc = { .arguments = arguments };
	struct guest_exec exec = { .binary = binary, .time_limit = 120 * SECOND, .status = NONE };

	assert_true(file_write(source, code->data, code->length, &error));
	assert_true(command_run(&cc, &error));
	if (cc.status == 0)
		assert_int_equal(guest_exec(session_guest(session, &error), &exec, &error),
				 GUEST_REPLIED);
	if (exec.status)
		print_message("program %" PRId64 ": status %d: %.600s%.600s\n", number, exec.status,
			      text_string(&cc.errors), text_string(&exec.errors));
	command_free(&cc);
	text_free(&exec.output);
	text_free(&exec.errors);
	free(source);
	free(binary);
	return exec.status;
}

/* False if the run has a failure, known or not: then other runs need not keep its claims. */
static bool emit_held_claims(const struct program *program, const struct trace *trace,
			     int64_t number, struct text *code)
{
	const struct features *features = session_features(session);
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
	emit_c(&(struct reproducer){ features, program, trace, NULL, false, claims.items, held },
	       code);
	free(claims.items);
	return is_sound;
}

static void claims_that_held_hold_again(void **state)
{
	int passed = 0, undecided = 0, wrong = 0;

	(void)state;
	for (int64_t number = first_number; number < first_number + program_count; number++) {
		struct program program = generate(session_features(session), &(struct areas){ 0 },
						  1, (uint64_t)number);
		struct run run = session_run(session, &program, &error);
		struct text code = { 0 }, text = { 0 };

		assert_int_equal(run.outcome, RUN_TRACED);
		if (emit_held_claims(&program, &run.trace, number, &code)) {
			int status = status_of(&code, number);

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
	assert_true(passed > program_count / 2 && undecided <= program_count / 8);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(claims_that_held_hold_again) };

	if ((argc > 1 && !number_parse(argv[1], &first_number)) ||
	    (argc > 2 && !number_parse(argv[2], &program_count))) {
		fputs("usage: test_emit [FIRST [COUNT [FOLDER]]]\n", stderr);
		return STATUS_BAD_INPUT;
	}
	keeping_folder = argc > 3 ? argv[3] : NULL;
	return cmocka_run_group_tests(tests, boot, stop);
}
