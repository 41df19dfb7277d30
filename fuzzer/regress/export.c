/* perfidy regress --export: the tests as a folder for the kernel's tools/testing/selftests. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/embed.h"
#include "base/file.h"
#include "fuzzer/regress/regress.h"
#include "program/reshape.h"
#include "replay/emit/emit.h"
#include "replay/finding/privacy.h"
#include "replay/operand.h"

#define SPDX "SPDX-License-Identifier: GPL-2.0-only\n"
#define MARK "# Written by `perfidy regress --export`, which replaces it.\n"
#define RULES_IN_TREE "CFLAGS += -Wall -pthread $(KHDR_INCLUDES)\n\ninclude ../lib.mk\n"

EMBED(selftest_rules, "fuzzer/regress/selftests/rules.mk");
EMBED(selftest_runner, "fuzzer/regress/selftests/run_tests.sh");
EMBED(selftest_config, "fuzzer/regress/selftests/config");

enum {
	MAX_MAKEFILE_SIZE = 16 << 20,
	TIME_LIMIT_SECONDS = 120,
	RUNS_TO_SHOW_RACE = 50,
};

struct shipment {
	const char *folder;
	bool is_in_tree; /* of Linux, among its other selftests */
	struct features features;
	struct paths names;
	VECTOR(struct text) sources; /* one for each name */
	struct text makefile, harmful;
	struct text ignored; /* it grows from export to export, and so lists all that they wrote */
	size_t harmful_count;
};

static bool is_ours_to_fill(const char *folder, struct error *error)
{
	AUTO_FREE char *path = format("%s/Makefile", folder);
	AUTO(paths) paths = folder_paths(folder);
	AUTO(text) makefile = { 0 };
	bool is_ours = (!paths.count && !folder_has(folder, ".gitignore")) ||
		       (file_read(path, MAX_MAKEFILE_SIZE, &makefile, error) &&
			strstr(text_string(&makefile), MARK));

	return is_ours ||
	       bad_input(error, "%s holds files that no export wrote: name another folder", folder);
}

/* Only a guest's libpfm4 can encode a name, and only its PMU says how many events fit. */
static bool ask_guest(const struct regression *regression, struct features *features,
		      struct error *error)
{
	struct target *target = target_new(&regression->options->target, error);
	struct session *session = target ? session_new(target, error) : NULL;
	bool has_learnt = session;

	for_each(test, &regression->tests)
		for_each(program, &test->programs)
			has_learnt = has_learnt && session_survey(session, program, NULL, error);
	if (has_learnt && offers(session_features(session), FEATURE_COUNTERS))
		*features = *session_features(session);
	session_delete(session);
	target_delete(target);
	return has_learnt;
}

static bool is_harmful(const struct test *test, const struct features *features)
{
	bool crashes = (test->key && key_is_crash(test->key)) ||
		       (test->known != NONE && known_bugs[test->known]->crashes[0]);

	for_each(program, &test->programs)
		crashes |= judge_crash(features, program, NULL) != NONE;
	return crashes || test->is_harmful;
}

static bool is_taken(const struct shipment *shipment, const char *name)
{
	static const char *const reserved[] = { "Makefile", "config",  "settings",   "all",
						"clean",    "install", "emit_tests", "run_tests" };

	for_each(taken, &shipment->names)
		if (strcmp(*taken, name) == 0)
			return true;
	for_each_in_array(word, reserved)
		if (strcmp(*word, name) == 0)
			return true;
	return !*name;
}

/* From the test's name and its folder's. A dot would pass for the start of a suffix. */
static char *choose_name(const struct shipment *shipment, const struct test *test)
{
	const char *slash = strrchr(test->name, '/');
	const char *start = slash ? memrchr(test->name, '/', (size_t)(slash - test->name)) : NULL;
	AUTO_FREE char *stem = test_file_name(start ?: test->name);

	for (char *dot; (dot = strchr(stem, '.'));)
		*dot = '-';

	char *name = format("%s", stem);
	for (unsigned number = 2; is_taken(shipment, name); number++) {
		free(name);
		name = format("%s_%u", stem, number);
	}
	return name;
}

/* C has no model with which to tell a known bug from another failure of the same check. */
static struct text comment_for(const struct test *test)
{
	struct text comment = text_copy(&test->comment);

	for_each_bug(bug)
		if (bug == test->known || test->allowed.has[bug])
			text_add(&comment, "%sA known bug %s it: %s.", comment.length ? " " : "",
				 bug == test->known && !test->is_erratic ? "fails" : "may fail",
				 known_bugs[bug]->cause);
	return comment;
}

static bool join(const struct test *test, struct program *joined)
{
	AUTO(log) log = { 0 };

	for_each(program, &test->programs)
		log_add_program(&log, program);
	return log_join(&log, joined);
}

/* Returns why it cannot be written, or NULL. */
static const char *emit_test(const struct shipment *shipment, const struct test *test,
			     const char *name, struct text *out)
{
	AUTO(program) program = { 0 };
	AUTO(text) comment = comment_for(test);
	struct selftest selftest = { name, text_string(&comment),
				     test->is_erratic ? RUNS_TO_SHOW_RACE : 0,
				     shipment->is_in_tree };
	struct error ignored;

	if (!rate_is_steady(test->rate))
		selftest.runs_to_show = 1 + (unsigned)runs_to_expect(test->rate, 1);
	if (test->programs.count == 1)
		program = program_copy(test_program(test));
	else if (!join(test, &program))
		return "its programs are too many for one file";
	if (program_has_unknown_events(&program, &shipment->features, NULL) ||
	    !program_is_encoded(&program, &shipment->features, NULL, &ignored))
		return "it takes a guest that knows its hardware events";
	if (emit_predicted(&shipment->features, &program, &selftest, out))
		return NULL;
	if (program_needs(&program) & BIT(FEATURE_COUNTERS) && !shipment->features.arch[0])
		return "its checks rest on the PMU: name a guest that has one, as with --arch arm64";
	return "it would check nothing";
}

/* A selftest that is always skipped. In a comment, the title needs no escapes. */
static void emit_title(const struct test *test, const char *name, struct text *out)
{
	text_add(out, "// " SPDX "/* ");
	text_add_plain(out, test->private_title);
	text_add(out,
		 " */\n#include <stdio.h>\n\nint main(void)\n{\n"
		 "\tputs(\"KTAP version 1\\n1..1\\nok 1 %s # SKIP private: " PRIVATE_REASON "\");\n"
		 "\treturn 4;\n}\n",
		 name);
	fprintf(stderr, "perfidy: %s is private, so it has only its title\n", name);
}

static void export_test(struct shipment *shipment, const struct test *test)
{
	char *name = choose_name(shipment, test);
	struct text source = { 0 };
	const char *obstacle = NULL;

	if (test->private_title)
		emit_title(test, name, &source);
	else
		obstacle = emit_test(shipment, test, name, &source);
	if (obstacle) {
		text_add_plain(&source, test->name);
		fprintf(stderr, "perfidy: left out %s: %s\n", text_string(&source), obstacle);
		text_free(&source);
		free(name);
		return;
	}
	if (!test->private_title && is_harmful(test, &shipment->features)) {
		text_add(&shipment->harmful, "TEST_GEN_PROGS_EXTENDED += %s\n", name);
		shipment->harmful_count++;
	} else {
		text_add(&shipment->makefile, "TEST_GEN_PROGS += %s\n", name);
	}
	*vector_add(&shipment->names) = name;
	*vector_add(&shipment->sources) = source;
}

/* Lists each test in .gitignore. One that is not there yet must have no file either. */
static bool claim_names(struct shipment *shipment, struct error *error)
{
	AUTO_FREE char *list = format("%s/.gitignore", shipment->folder);
	struct text *ignored = &shipment->ignored;
	AUTO(text) old = { 0 };

	if (path_is_taken(list) && !file_read(list, MAX_MAKEFILE_SIZE, &old, error))
		return false;
	text_add(ignored, "%s%s", strstr(text_string(&old), SPDX) ? "" : "# " SPDX,
		 text_string(&old));
	for_each(name, &shipment->names) {
		AUTO_FREE char *line = format("\n/%s\n", *name);
		AUTO_FREE char *path = format("%s/%s.c", shipment->folder, *name);

		if (strstr(ignored->data, line))
			continue;
		if (path_is_taken(path))
			return bad_input(error, "no export wrote %s: move it", path);
		text_add(ignored, "%s", line + ends_with(ignored->data, "\n"));
	}
	return true;
}

static bool save_sources(struct shipment *shipment, struct error *error)
{
	for (size_t i = 0; i < shipment->names.count; i++) {
		AUTO_FREE char *file = format("%s.c", shipment->names.items[i]);

		if (!save_text(shipment->folder, file, &shipment->sources.items[i], error))
			return false;
	}
	return true;
}

static bool save_string(const char *folder, const char *name, const char *string,
			struct error *error)
{
	struct text text = { 0 };

	text_add(&text, "%s", string);
	return save_text(folder, name, &text, error);
}

static bool save_scaffolding(struct shipment *shipment, struct error *error)
{
	AUTO_FREE char *runner = format("%s/run_tests.sh", shipment->folder);
	AUTO_FREE char *settings = format("# " SPDX "timeout=%d\n", TIME_LIMIT_SECONDS);

	if (shipment->harmful_count)
		text_add(&shipment->makefile,
			 "\n# Built, and run only by hand: these can crash a kernel, or leave it "
			 "broken.\n%s",
			 shipment->harmful.data);
	text_add(&shipment->makefile, "\n%s",
		 shipment->is_in_tree ? RULES_IN_TREE : selftest_rules);
	return save_text(shipment->folder, "Makefile", &shipment->makefile, error) &&
	       save_text(shipment->folder, ".gitignore", &shipment->ignored, error) &&
	       save_string(shipment->folder, "config", selftest_config, error) &&
	       save_string(shipment->folder, "settings", settings, error) &&
	       (shipment->is_in_tree ||
		(save_string(shipment->folder, "run_tests.sh", selftest_runner, error) &&
		 (chmod(runner, 0755) == 0 ||
		  bad_input(error, "%s: %s", runner, strerror(errno)))));
}

static bool ship(const struct regression *regression, struct shipment *shipment,
		 struct error *error)
{
	const struct options *options = regression->options;

	if (!is_ours_to_fill(shipment->folder, error) ||
	    (options_name_target(options) && !ask_guest(regression, &shipment->features, error)))
		return false;
	text_add(&shipment->makefile, "# " SPDX MARK "\n");
	/* C cannot tell a feature that is broken from one that a kernel never had. */
	for_each(test, &regression->tests)
		if (options->operand_count || !starts_with(test->name, "features/"))
			export_test(shipment, test);
	if (!shipment->names.count)
		return bad_input(error, "none of the tests can be exported");
	/* The mark and the list go in first, so that an export that was cut short can be redone. */
	return claim_names(shipment, error) && save_scaffolding(shipment, error) &&
	       save_sources(shipment, error);
}

enum exit_status regress_export(const struct regression *regression)
{
	AUTO_FREE char *path = format("%s", regression->options->regress.exported);
	AUTO_FREE char *real = realpath(path, NULL);
	struct shipment shipment = { .folder = regression->options->regress.exported,
				     .is_in_tree = folder_has(dirname(real ?: path),
							      "kselftest_harness.h"),
				     .features = features_assumed() };
	struct error error;
	bool is_done = ship(regression, &shipment, &error);

	if (is_done)
		printf("%s: %zu selftests, of which %zu run only by hand; %zu left out\n",
		       shipment.folder, shipment.names.count, shipment.harmful_count,
		       regression->tests.count - shipment.names.count);
	for_each(source, &shipment.sources)
		text_free(source);
	free(shipment.sources.items);
	paths_free(&shipment.names);
	text_free(&shipment.makefile);
	text_free(&shipment.harmful);
	text_free(&shipment.ignored);
	return is_done ? STATUS_CLEAN : error_report(&error);
}
