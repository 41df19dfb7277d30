/* The examples of --help and the manual page are command lines that perfidy takes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#include <cmocka.h>

#include "base/file.h"
#include "fuzzer/cli/examples.h"
#include "fuzzer/cli/usage.h"
#include "tests/support/traces.h"
#include "vm/arch.h"

/* The parser leaves these to whatever boots the kernel. */
static void check_target(const struct target_options *target)
{
	struct error error;

	assert_non_null(arch_named(target->arch, &error));
	if (target->fault && strcmp(target->fault, "none") != 0) {
		char *path = format("%s/kernel/faults/%s.fault", source_tree(), target->fault);

		assert_true(file_exists(path));
		free(path);
	}
}

static void check_example(const struct example *example)
{
	char *line = format("%.*s", (int)strcspn(example->arguments, ">"), example->arguments);
	struct error error;
	const struct command_spec *command = command_named(example->command, &error);
	struct options options;
	wordexp_t words;

	assert_non_null(command);
	assert_int_equal(wordexp(line, &words, WRDE_NOCMD), 0);

	/* The parser drops words from its list, and wordfree() needs them all. */
	char **arguments = duplicate((void *)words.we_wordv, (words.we_wordc + 1) * sizeof(char *));
	if (!options_parse(&options, command, arguments, &error))
		fail_msg("perfidy %s %s: %s", example->command, line, error.message);
	check_target(&options.target);
	check_target(&options.other);
	check_target(&options.baseline);
	free((void *)arguments);
	wordfree(&words);
	free(line);
}

static void every_example_parses(void **state)
{
	(void)state;
	for (const struct example *example = examples; example->command; example++)
		check_example(example);
}

static void every_command_has_an_example(void **state)
{
	(void)state;
	for_each_command(command) {
		const struct example *example = examples;

		while (example->command && strcmp(example->command, command->name) != 0)
			example++;
		if (!example->command)
			fail_msg("%s has none", command->name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_example_parses),
		cmocka_unit_test(every_command_has_an_example),
	};

	return cmocka_run_group_tests_name("examples", tests, NULL, NULL);
}
