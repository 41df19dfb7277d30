/* The helpers in base/. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/embed.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/lines.h"
#include "base/process.h"
#include "base/random.h"

#define SHELL(script) ((const char *const[]){ "sh", "-c", script, NULL })

EMBED(embedded_header, "base/embed.h");

static struct error error;

static void text_grows_and_tames_foreign_bytes(void **state)
{
	struct text text = { 0 };

	(void)state;
	assert_string_equal(text_string(&text), "");
	text_add(&text, "%1000d", 7);
	assert_int_equal(text.length, 1000);
	assert_true(ends_with(text.data, " 7"));
	text_truncate(&text, 0);
	text_add_plain(&text, "a*/b\033\n");
	assert_string_equal(text.data, "a* /b..");
	text_free(&text);
}

static void vectors_and_bits_are_walked_in_order(void **state)
{
	VECTOR(int) bits = { 0 };
	int expected = 1;

	(void)state;
	for_each_bit(bit, UINT64_C(0xaaaaaaaaaaaaaaaa))
		*vector_add(&bits) = bit;
	for_each(bit, &bits) {
		assert_int_equal(*bit, expected);
		expected += 2;
	}
	assert_int_equal(bits.count, 32);
	free(bits.items);
}

static void random_numbers_follow_the_seed(void **state)
{
	struct random first = random_new(5, 0), same = random_new(5, 0), other = random_new(5, 1);
	static const unsigned weights[] = { 0, 3, 0 };
	uint64_t drawn = 0;

	(void)state;
	for (int i = 0; i < 100; i++) {
		uint64_t value = random_next(&first);

		assert_int_equal(value, random_next(&same));
		assert_int_not_equal(value, random_next(&other));
	}
	for (int i = 0; i < 100; i++) {
		drawn |= BIT(random_between(&first, 7, 9));
		assert_int_equal(random_weighted(&first, weights, ARRAY_SIZE(weights)), 1);
		assert_int_equal(random_bit_of(&first, BIT(63)), 63);
	}
	assert_int_equal(drawn, BIT(7) | BIT(8) | BIT(9));
}

static void files_round_trip_within_their_limit(void **state)
{
	char *folder = folder_create_temporary(&error);
	char *inner = format("%s/a/b", folder), *path = format("%s/file", inner);
	struct text content = { 0 };

	(void)state;
	assert_true(folder_create(inner, &error));
	assert_true(file_write(path, "a\0b", 3, &error));
	assert_true(file_read(path, 3, &content, &error));
	assert_memory_equal(content.data, "a\0b", 3);
	assert_false(file_read(path, 2, &content, &error));
	assert_non_null(strstr(error.message, path));
	folder_remove(folder);
	assert_false(file_exists(folder));
	text_free(&content);
	free(path);
	free(inner);
	free(folder);
}

/* What the reader makes of the script's output: "NUMBER:LINE" each, then any failure. */
static void assert_lines_of(const char *script, const char *expected)
{
	char *folder = folder_create_temporary(&error), *path = format("%s/f", folder);
	char *redirected = format("(%s) >'%s'", script, path);
	struct command command = { .arguments = SHELL(redirected) };
	struct text seen = { 0 };
	struct lines lines;

	assert_true(command_run(&command, &error));
	assert_int_equal(command.status, 0);

	bool opened = lines_open_file(&lines, path, &error);
	for (char *line; opened && (line = lines_next(&lines));)
		text_add(&seen, "%zu:%.9s%s ", lines.number, line, lines.is_cut ? "(cut)" : "");
	if (!opened || lines_failed(&lines, &error))
		text_add(&seen, "%s", error.message + strlen(folder));
	assert_string_equal(text_string(&seen), expected);
	lines_close(&lines);
	folder_remove(folder);
	command_free(&command);
	text_free(&seen);
	free(redirected);
	free(path);
	free(folder);
}

static void lines_come_as_people_save_them(void **state)
{
	(void)state;
	assert_lines_of("true", "");
	assert_lines_of("printf 'a\\r\\n\\r\\nb\\rc # note\\n\\td\\t'", "1:a 3:b 4:c 5:d(cut) ");
	assert_lines_of("printf '\\357\\273\\277> > a\\302\\240b\\n>\\n'", "1:a b ");
	assert_lines_of("printf '\\033[1;31m> a\\033(B\\033[m\\033[Kb\\033\\n'", "1:ab ");
	assert_lines_of("echo a | gzip; echo b | gzip", "1:a 2:b ");
	/* The CR ends one block, and its LF begins the next. */
	assert_lines_of("printf '%65535s\\r\\nb\\n' a", "1:a 2:b ");
	assert_lines_of("printf '%1048576s\\n' a", "1:a ");
}

static void what_is_not_text_is_named(void **state)
{
	(void)state;
	assert_lines_of("printf '\\377\\376a\\0'", "/f:1: the file is UTF-16; save it as UTF-8");
	assert_lines_of("printf 'a\\0b\\0'", "/f:1: the file is UTF-16; save it as UTF-8");
	assert_lines_of("printf 'a\\nb\\0\\nc\\n'",
			"1:a /f:2: a NUL byte: this is not a text file");
	assert_lines_of("printf 'a\\n%1048577s\\n' b",
			"1:a /f:2: a line longer than the limit of 1 MiB");
	assert_lines_of("truncate -s 17G /dev/stdout", "/f: larger than the limit of 16 GiB");
	assert_lines_of("seq 1000 | gzip | head -c 99",
			"/f:1: the compressed data is cut short or damaged");
}

static ssize_t read_endless_lines(void *count, char *bytes, size_t size, const char **cause)
{
	(void)size, (void)cause;
	return sprintf(bytes, "#%d%1000s\n", ++*(int *)count, "");
}

static void lines_are_read_again_after_a_look_ahead(void **state)
{
	int count = 0;
	struct byte_source source = { .state = &count, .read = read_endless_lines };
	struct lines lines;

	(void)state;
	assert_true(lines_open_source(&lines, "f", source, &error));
	assert_string_equal(lines_next_with_comment(&lines), "#1");
	lines_look_ahead(&lines);
	assert_null(lines_next(&lines));
	lines_go_back(&lines);
	for (int expected = 2, last = 2 * count; expected < last; expected++) {
		assert_int_equal(strtol(lines_next_with_comment(&lines) + 1, NULL, 10), expected);
		assert_int_equal(lines.number, expected);
	}
	assert_in_range(lines.window.length, 1, 2000);
	assert_false(lines_failed(&lines, &error));
	lines_close(&lines);
}

static void an_embedded_file_is_the_file(void **state)
{
	struct text content = { 0 };

	(void)state;
	assert_true(file_read("base/embed.h", 65536, &content, &error));
	assert_int_equal(EMBEDDED_SIZE(embedded_header), content.length);
	assert_string_equal(embedded_header, content.data);
	text_free(&content);
}

static void a_command_gives_its_output_and_status(void **state)
{
	struct command command = {
		.arguments = SHELL("cat; head -c 300000 /dev/zero; echo bad >&2; exit 3"),
	};

	(void)state;
	assert_true(command_run(&command, &error));
	assert_int_equal(command.status, 3);
	assert_int_equal(command.output.length, 300000);
	assert_string_equal(command.errors.data, "bad\n");
	command_free(&command);
}

static void signals_and_time_limits_show_in_the_status(void **state)
{
	struct command killed = { .arguments = SHELL("kill -TERM $$") };
	struct command slow = { .arguments = SHELL("sleep 1000"), .time_limit = MILLISECOND };

	(void)state;
	assert_true(command_run(&killed, &error));
	assert_int_equal(killed.status, 128 + SIGTERM);
	assert_true(command_run(&slow, &error));
	assert_int_equal(slow.status, PROCESS_TIMED_OUT);
	command_free(&killed);
	command_free(&slow);
}

static void a_missing_program_is_named(void **state)
{
	struct command command = { .arguments = (const char *const[]){ "no-such-program", NULL } };

	(void)state;
	assert_true(command_exists("sh"));
	assert_false(command_exists("no-such-program"));
	assert_false(command_run(&command, &error));
	assert_string_equal(error.message, "cannot run no-such-program: No such file or directory");
}

/* Returns once the script has written a byte to the pipe, whose writing end it then owns. */
static struct process *start_on_pipe(const char *const *arguments, const int ends[2])
{
	struct process *process = process_start(arguments, (int[]){ -1, ends[1] }, 2, &error);
	char byte;

	close(ends[1]);
	return read(ends[0], &byte, 1) == 1 ? process : NULL;
}

/* A pipe ends only when every process that could write to it has. */
static void assert_no_writer_is_left(int reading_end)
{
	char byte;

	assert_int_equal(read(reading_end, &byte, 1), 0);
	close(reading_end);
}

static void finishing_a_process_ends_its_group(void **state)
{
	int ends[2];

	(void)state;
	assert_int_equal(pipe(ends), 0);

	struct process *process = start_on_pipe(SHELL("(sleep 30; echo) & echo; wait"), ends);
	assert_int_equal(getpgid(process_id(process)), process_id(process));
	assert_int_equal(process_finish(process), 128 + SIGKILL);
	assert_no_writer_is_left(ends[0]);
}

static void a_process_dies_with_its_parent(void **state)
{
	int ends[2], status;

	(void)state;
	assert_int_equal(pipe(ends), 0);

	pid_t parent = fork();
	if (parent == 0) {
		if (start_on_pipe(SHELL("echo; sleep 3 >&-; echo"), ends))
			raise(SIGKILL);
		_exit(1);
	}
	close(ends[1]);
	assert_int_equal(waitpid(parent, &status, 0), parent);
	assert_int_equal(process_status(status), 128 + SIGKILL);
	assert_no_writer_is_left(ends[0]);
}

static void *start_sleeper(void *unused)
{
	(void)unused;
	return process_start(SHELL("sleep 0.1; exit 5"), (int[]){ -1 }, 1, &error);
}

static void a_process_outlives_the_thread_that_started_it(void **state)
{
	pthread_t thread;
	void *process;

	(void)state;
	assert_int_equal(pthread_create(&thread, NULL, start_sleeper, NULL), 0);
	assert_int_equal(pthread_join(thread, &process), 0);
	while (process_wait(process) == PROCESS_TIMED_OUT)
		continue;
	assert_int_equal(process_finish(process), 5);
}

/* The last test, since the flag stays up. */
static void an_interrupt_ends_a_command(void **state)
{
	struct command command = { .arguments = SHELL("kill -INT $PPID; sleep 1000") };

	(void)state;
	interrupt_catch();
	assert_false(interrupted());
	assert_false(command_run(&command, &error));
	assert_true(interrupted());
	command_free(&command);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_grows_and_tames_foreign_bytes),
		cmocka_unit_test(vectors_and_bits_are_walked_in_order),
		cmocka_unit_test(random_numbers_follow_the_seed),
		cmocka_unit_test(files_round_trip_within_their_limit),
		cmocka_unit_test(lines_come_as_people_save_them),
		cmocka_unit_test(what_is_not_text_is_named),
		cmocka_unit_test(lines_are_read_again_after_a_look_ahead),
		cmocka_unit_test(an_embedded_file_is_the_file),
		cmocka_unit_test(a_command_gives_its_output_and_status),
		cmocka_unit_test(signals_and_time_limits_show_in_the_status),
		cmocka_unit_test(a_missing_program_is_named),
		cmocka_unit_test(finishing_a_process_ends_its_group),
		cmocka_unit_test(a_process_dies_with_its_parent),
		cmocka_unit_test(a_process_outlives_the_thread_that_started_it),
		cmocka_unit_test(an_interrupt_ends_a_command),
	};

	return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
