/* perfidy regress */
#include <stdio.h>
#include <string.h>

#include "fuzzer/commands/commands.h"
#include "fuzzer/regress/regress.h"

/* A flag that would be ignored is refused. */
static bool check_flags(const struct options *options, struct error *error)
{
	const __typeof__(options->regress) *flags = &options->regress;
	const char *mode = flags->bisected   ? "--bisect"
			   : flags->added    ? "--add"
			   : flags->exported ? "--export"
					     : "--list";
	int modes = !!flags->bisected + !!flags->added + !!flags->exported + flags->lists;

	if (modes > 1)
		return bad_input(error, "choose one of --bisect, --add, --export and --list");
	if (modes && (flags->format || flags->required || options->out || options->known_count ||
		      options_have_baseline(options)))
		return bad_input(
			error,
			"%s takes none of --format, --require, --out, --known and --baseline",
			mode);
	if ((flags->added || flags->lists) && options_name_target(options))
		return bad_input(error, "%s boots nothing, and takes no kernel", mode);
	if (flags->bisected && options->operand_count)
		return bad_input(error, "--bisect runs only its finding: leave out \"%.200s\"",
				 options->operands[0]);
	return !flags->added || options->operand_count <= 1 ||
	       bad_input(error, "--add takes one finding, and one folder to put it in");
}

static bool choose_format(struct regression *regression, struct error *error)
{
	const char *name = regression->options->regress.format ?: "ktap";

	regression->is_junit = strcmp(name, "junit") == 0;
	return regression->is_junit || strcmp(name, "ktap") == 0 ||
	       bad_input(error, "--format is ktap or junit, not \"%.60s\"", name);
}

static bool require(struct regression *regression, const char *word, struct error *error)
{
	uint64_t oracles = 0, tested = 0;

	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		const char *name = oracle_promise(oracle)->name;

		if (starts_with(name, word) && strchr(".", name[strlen(word)]))
			oracles |= BIT(oracle);
	}
	for_each(test, &regression->tests)
		tested |= test->oracle == NONE ? 0 : BIT(test->oracle);
	regression->required |= oracles;
	if (!oracles)
		return bad_input(
			error,
			"--require: \"%.60s\" is no oracle and no prefix; see perfidy oracles",
			word);
	return oracles & tested ||
	       bad_input(error, "--require: none of these tests checks %s", word);
}

static bool require_all(struct regression *regression, struct error *error)
{
	const char *list = regression->options->regress.required;
	AUTO_FREE char *words = list ? format("%s", list) : NULL;

	for (char *rest = words; rest;)
		if (!require(regression, strsep(&rest, ","), error))
			return false;
	return true;
}

static bool load(struct regression *regression, struct error *error)
{
	const struct options *options = regression->options;

	for (char **operand = options->operands; *operand; operand++)
		if (!tests_add(&regression->tests, *operand, error))
			return false;
	if (options->operand_count && !regression->tests.count)
		return bad_input(error, "%s has no finding, so there is nothing to test",
				 options->operands[0]);
	return (options->operand_count || tests_add(&regression->tests, NULL, error)) &&
	       choose_format(regression, error) && require_all(regression, error) &&
	       expected_load(&regression->expected, options->known, options->known_count, error);
}

static enum exit_status list(const struct tests *tests)
{
	for_each(test, tests) {
		AUTO(text) name = { 0 };

		text_add_plain(&name, test->name);
		printf("%-44s %s", text_string(&name),
		       test->oracle == NONE ? "-" : oracle_promise(test->oracle)->name);
		if (test->known != NONE)
			printf(" (%s)", test->is_erratic ? "known, erratic" : "known");
		putchar('\n');
	}
	return STATUS_CLEAN;
}

enum exit_status command_regress(const struct options *options)
{
	struct regression regression = { .options = options };
	enum exit_status status;
	struct error error;

	if (!check_flags(options, &error)) {
		status = error_report(&error);
		return options->regress.bisected ? STATUS_STOP_BISECTING : status;
	}
	if (options->regress.bisected)
		return regress_bisect(options);
	if (options->regress.added)
		return regress_add(options);

	if (!load(&regression, &error))
		status = error_report(&error);
	else if (options->regress.lists)
		status = list(&regression.tests);
	else if (options->regress.exported)
		status = regress_export(&regression);
	else
		status = regress_run(&regression);
	tests_free(&regression.tests);
	expected_free(&regression.expected);
	return status;
}
