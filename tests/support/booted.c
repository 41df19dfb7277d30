#include "tests/support/booted.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "replay/emit/compile.h"
#include "replay/show.h"
#include "tests/support/traces.h"

struct booted booted;

static struct error error;

int booted_start(void **state)
{
	const struct target_options options = { .kernel = booted.kernel,
						.arch = booted.arch ?: getenv("GUEST_ARCH") };

	(void)state;
	booted.target = target_new(&options, &error);
	booted.session = booted.target ? session_new(booted.target, &error) : NULL;
	booted.folder = booted.session ? folder_create_temporary(&error) : NULL;
	booted.binary = booted.folder ? format("%s/repro", booted.folder) : NULL;
	return booted.folder ? 0 : (int)error_report(&error);
}

int booted_stop(void **state)
{
	(void)state;
	if (booted.folder)
		folder_remove(booted.folder);
	free(booted.folder);
	free(booted.binary);
	session_delete(booted.session);
	target_delete(booted.target);
	return 0;
}

void booted_build(const struct text *code, const char *const *options)
{
	char *source = format("%s.c", booted.binary);

	if (!file_write(source, code->data, code->length, &error) ||
	    !compile_c(arch_named(booted.target->arch, &error), source, booted.binary, options,
		       &error))
		fail_msg("%s", error.message);
	free(source);
}

struct run booted_run(const struct program *program, struct manner manner)
{
	if (manner.covers || manner.reuses_first_actor) {
		assert_true(session_survey(booted.session, program, NULL, &error));
		assert_true(session_queue(booted.session, program, manner));
	}

	struct run run = session_run(booted.session, program, &error);
	assert_string_equal(run.outcome == RUN_FAILED ? error.message : run.crash.title, "");
	return run;
}

struct program parse_source(const char *name, const char *source)
{
	struct text text = { 0 };
	struct program program;

	text_add(&text, "%s", source);
	assert_string_equal(program_parse(&program, name, &text, &error) ? "" : error.message, "");
	text_free(&text);
	return program;
}

/* Whole words, unless the expectation ends in "=". */
static bool shows(const char *line, const char *expected)
{
	const char *at = strstr(line, expected);
	const char *after = at ? at + strlen(expected) : NULL;

	return at && (!*after || *after == ' ' || after[-1] == '=');
}

static int count_wrong_lines(const char *name, char *source, char *shown)
{
	int surprises = 0;

	for (char *line; (line = strsep(&source, "\n"));) {
		const char *mark = strstr(line, "#> "), *result;

		if (line[strcspn(line, "#:")] != ':')
			continue;
		do
			result = strsep(&shown, "\n");
		while (result[0] != 'r');
		if (mark ? shows(result, mark + 3)
			 : strstr(result, " = ") && !strstr(result, " = -"))
			continue;
		print_message("# %s: expected \"%s\": %s\n", name, mark ? mark + 3 : "success",
			      result);
		surprises++;
	}
	return surprises;
}

int count_surprises(const char *name, const char *source, const struct trace *trace)
{
	struct program program = parse_source(name, source);
	char *copy = format("%s", source);
	struct text shown = { 0 };

	trace_show(&program, trace, &shown);

	int surprises = count_wrong_lines(name, copy, shown.data);
	free(copy);
	text_free(&shown);
	program_free(&program);
	return surprises + (trace->header.ending != ENDING_COMPLETE);
}

int booted_run_source(const char *name, const char *source, struct manner manner)
{
	struct program program = parse_source(name, source);
	struct run run = booted_run(&program, manner);
	int surprises = count_surprises(name, source, &run.trace);

	run_free(&run);
	program_free(&program);
	return surprises;
}

static void example_free(struct example *example)
{
	free(example->name);
	text_free(&example->source);
	program_free(&example->program);
}

struct examples booted_examples(void)
{
	char *pattern = format("%s/tests/data/programs/*.txt", source_tree());
	struct examples examples = { 0 };
	glob_t files;

	assert_int_equal(glob(pattern, 0, NULL, &files), 0);
	for (char **path = files.gl_pathv; *path; path++) {
		struct example example = { .name = format("%s", strrchr(*path, '/') + 1) };

		assert_true(file_read(*path, 1 << 20, &example.source, &error));
		example.program = parse_source(*path, example.source.data);
		for_each(op, &example.program)
			examples.kinds |= KIND(op->kind);

		uint64_t lacking = program_needs(&example.program) &
				   ~session_features(booted.session)->offered;
		examples.lacking |= lacking & BIT(FEATURE_COUNTERS) ?: lacking;
		if (lacking)
			example_free(&example);
		else
			*vector_add(&examples) = example;
	}
	globfree(&files);
	free(pattern);
	return examples;
}

void examples_free(struct examples *examples)
{
	for_each(example, examples)
		example_free(example);
	free(examples->items);
}
