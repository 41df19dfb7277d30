/* What the command line is parsed into. test_cli.sh has the ways in which it is refused. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "fuzzer/cli/usage.h"
#include "fuzzer/engines/engines.h"

static struct options parse(char **arguments)
{
	struct error error;
	const struct command_spec *command = command_named(arguments[0], &error);
	struct options options;

	assert_non_null(command);
	assert_false(options_ask_for_help(command, arguments + 1));
	assert_true(options_parse(&options, command, arguments + 1, &error));
	return options;
}

static void durations_are_read_as_people_write_them(void **state)
{
	static const struct {
		const char *text;
		uint64_t milliseconds;
	} good[] = {
		{ "90", 90000 },      { "90s", 90000 }, { "1.5m", 90000 },  { "8h", 28800000 },
		{ "1h30m", 5400000 }, { "250ms", 250 }, { "1d", 86400000 },
	};
	static const char *const bad[] = {
		"", "0", "0s", "-1s", "s", "1h30", "1x", "1e3", "0x10", "1.2.3s", "1 h", "999999d",
	};
	uint64_t duration;

	(void)state;
	for_each_in_array(row, good) {
		assert_true(duration_parse(row->text, &duration));
		assert_int_equal(duration, row->milliseconds * MILLISECOND);
	}
	for_each_in_array(text, bad)
		assert_false(duration_parse(*text, &duration));
}

static void every_flag_reaches_its_field(void **state)
{
	char *arguments[] = { "fuzz",
			      "--time=2m",
			      "--programs=7",
			      "--jobs=3",
			      "--seed=0",
			      "--out=here",
			      "--only=time",
			      "--kernel=6.1",
			      "--fault=none",
			      "--stop-on-finding",
			      "--append",
			      "a=b c",
			      NULL };
	struct options options = parse(arguments);

	(void)state;
	assert_int_equal(options.time, 120 * SECOND);
	assert_int_equal(options.programs, 7);
	assert_int_equal(options.jobs, 3);
	assert_int_equal(options.seed, 0);
	assert_string_equal(options.out, "here");
	assert_true(options.stop_on_finding && options.areas.topics);
	assert_string_equal(options.target.kernel, "6.1");
	assert_string_equal(options.target.fault, "none");
	assert_string_equal(options.target.append, "a=b c");
}

static void flags_may_follow_operands_but_not_a_binary(void **state)
{
	char *run[] = { "run", "a", "--kernel", "k", "b", "--", "--help", NULL };
	char *exec[] = { "exec", "--kernel", "k", "ls", "--help", "--kernel", NULL };
	struct options options = parse(run);

	(void)state;
	assert_int_equal(options.operand_count, 3);
	assert_string_equal(options.operands[1], "b");
	assert_null(options.operands[3]);
	options = parse(exec);
	assert_int_equal(options.operand_count, 3);
	assert_string_equal(options.operands[2], "--kernel");
	assert_string_equal(options.target.kernel, "k");
}

static void the_other_kernel_is_like_the_first(void **state)
{
	char *arch[] = { "diff", "--fault=a", "--append=b", "--other-arch=arm64", NULL };
	char *kernel[] = {
		"diff", "--fault=a", "--append=b", "--other-kernel=6.1", "--other-append=", NULL
	};
	struct options options = parse(arch);
	struct target_options other = options_other_target(&options);

	(void)state;
	assert_null(options.target.arch);
	assert_string_equal(other.arch, "arm64");
	assert_string_equal(other.fault, "a");
	assert_string_equal(other.append, "b");
	options = parse(kernel);
	other = options_other_target(&options);
	assert_string_equal(other.kernel, "6.1");
	assert_null(other.fault);
	assert_string_equal(other.append, "");
}

static void engines_and_shards_go_by_name_and_number(void **state)
{
	static char *const bad[] = { "--engine=",   "--engine=AFL",    "--shard=0/2",
				     "--shard=3/2", "--shard=1",       "--shard=1/",
				     "--shard=/2",  "--shard=1/2/3",   "--shard=-1/2",
				     "--shard=1/0", "--shard=1/100001" };
	struct options options = parse((char *[]){ "fuzz", NULL });
	struct error error;

	(void)state;
	assert_ptr_equal(options.engine, &engine_native);
	assert_int_equal(options.shards, 0);
	assert_ptr_equal(parse((char *[]){ "fuzz", "--engine=native", NULL }).engine,
			 &engine_native);
	assert_ptr_equal(parse((char *[]){ "fuzz", "--engine=blind", NULL }).engine, &engine_blind);
	options = parse((char *[]){ "fuzz", "--engine", "afl", "--shard", "2/3", NULL });
	assert_ptr_equal(options.engine, &engine_afl);
	assert_int_equal(options.shard, 2);
	assert_int_equal(options.shards, 3);
	for_each_in_array(flag, bad) {
		assert_false(options_parse(&options, command_named("fuzz", &error),
					   (char *[]){ *flag, NULL }, &error));
		assert_int_equal(error.status, STATUS_BAD_INPUT);
		assert_non_null(strstr(error.message, strchr(*flag, '=') + 1));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_are_read_as_people_write_them),
		cmocka_unit_test(every_flag_reaches_its_field),
		cmocka_unit_test(engines_and_shards_go_by_name_and_number),
		cmocka_unit_test(flags_may_follow_operands_but_not_a_binary),
		cmocka_unit_test(the_other_kernel_is_like_the_first),
	};

	return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
