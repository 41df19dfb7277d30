/* Where tests come from. */
#include "fuzzer/regress/test.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "program/parse.h"
#include "replay/finding/folder.h"
#include "replay/finding/privacy.h"
#include "replay/finding/remains.h"
#include "replay/finding/symptom.h"
#include "replay/operand.h"

static struct test *add_empty(struct tests *tests, const char *name)
{
	struct test *test = vector_add(tests);
	size_t length = strlen(name);

	while (length > 1 && name[length - 1] == '/')
		length--;
	if (ends_with(name, ".txt"))
		length -= strlen(".txt");
	*test = (struct test){ .name = format("%.*s", (int)length, name), .known = NONE };
	return test;
}

static bool take_programs(struct test *test, const struct log *log, struct error *error)
{
	if (!log->op_count)
		return bad_input(error, "%s: the program has no operations", test->name);
	for (size_t index = 0; index < log->programs.count; index++)
		*vector_add(&test->programs) = log_program(log, index);
	test->oracle = oracle_named(log->check);
	return true;
}

/* A program in a folder known/ that a record names shows that record's bug. */
static void learn_from_record(struct test *test, const char *path)
{
	const char *name = basename(path);
	AUTO_FREE char *stem = format("%.*s", (int)strcspn(name, "."), name),
		       *tail = format("/known/%s.txt", stem);
	int bug = bug_of_witness(stem);

	if (test->known == NONE && bug != NONE &&
	    (ends_with(path, tail) || strcmp(path, tail + 1) == 0)) {
		test->known = bug;
		test->is_erratic = known_bugs[bug]->is_erratic;
		test->is_harmful |= known_bugs[bug]->is_harmful;
	}
}

bool tests_add_builtin(struct tests *tests, const struct builtin *builtin, struct error *error)
{
	AUTO_FREE char *name = format("%s/%s.txt", builtin->folder, builtin->name);
	struct test *test = add_empty(tests, name);
	AUTO(text) text = { 0 };
	struct lines lines;
	AUTO(log) log = { 0 };

	text_add(&text, "%s", builtin->text);

	bool is_read = lines_open(&lines, name, &text, error);
	lines_look_ahead(&lines);
	is_read = is_read && parse_log(&lines, &log, error) && take_programs(test, &log, error);
	lines_go_back(&lines);
	is_read = is_read && test_read_comments(test, &lines, error);
	lines_close(&lines);
	learn_from_record(test, name);
	return is_read;
}

static bool read_comments(struct test *test, const char *path, struct error *error)
{
	struct lines lines;
	bool is_read =
		lines_open_file(&lines, path, error) && test_read_comments(test, &lines, error);

	lines_close(&lines);
	return is_read;
}

static void describe(struct test *test, const struct symptom *symptom, const char *release)
{
	test->oracle = symptom->oracle;
	test->known = symptom->bug;
	if (symptom->bug == NONE)
		test->key = format("%s", symptom->key);
	snprintf(test->programs.items[test->programs.count - 1].check, CHECK_SIZE, "%s",
		 symptom_promise(symptom)->name);
	text_add(&test->comment, "Found%s", *release ? " on Linux " : "");
	text_add_plain(&test->comment, release);
	text_add(&test->comment, ": ");
	text_add_plain(&test->comment, symptom->title);
	text_add(&test->comment, ". Expected: %s.", symptom_promise(symptom)->promise);
}

/* The trace is judged again, since its bug may have become a known one. */
static void learn_from_trace(struct test *test, const struct recording *recording)
{
	AUTO(verdict) verdict = judge(&recording->features, &recording->program, &recording->trace);
	const struct violation *violation = chief_violation(&verdict);

	if (violation) {
		struct symptom symptom = symptom_of_violation(violation, &recording->trace);

		describe(test, &symptom, recording->features.release);
	}
}

static void learn_from_title(struct test *test, const char *title)
{
	struct crash crash = { .is_hang = test->oracle == oracle_named("kernel.hang") };
	struct features features = features_assumed();

	snprintf(crash.title, sizeof(crash.title), "%.*s", (int)sizeof(crash.title) - 1, title);

	struct symptom symptom = symptom_of_crash(&crash);
	symptom_judge_crash(&symptom, &features, test_program(test));
	describe(test, &symptom, "");
}

/* A folder without one is only a program. */
static void learn_from_finding(struct test *test, const char *folder, bool folder_has_trace)
{
	json_auto_t *finding = finding_load(folder, NULL);
	struct rate rate = json_rate_at(finding, "program_rate");
	struct symptom symptom;
	bool is_whole = symptom_take(finding, &symptom);

	if (rate.shown && rate.shown <= rate.runs && rate.runs <= UINT16_MAX)
		test->rate = rate;
	if (!test->key && test->known == NONE && symptom.key[0]) {
		if (is_whole ? symptom.is_crash : key_is_crash(symptom.key))
			learn_from_title(test, symptom.key);
		else if (is_whole && !folder_has_trace)
			describe(test, &symptom, "");
	}
}

static bool add_culprits(struct test *test, const char *folder, struct error *error)
{
	AUTO_FREE char *path = format("%s/culprits.txt", folder);
	AUTO(operand) culprits = { 0 };

	return !file_exists(path) ||
	       (operand_load_log(&culprits, path, error) && operand_can_run(&culprits, error) &&
		take_programs(test, &culprits.log, error));
}

/* A file of a private finding's folder is as private as the folder. */
static void check_privacy(struct test *test, const struct operand *operand)
{
	AUTO_FREE char *folder = realpath(operand->path, NULL);

	if (folder)
		*strrchr(folder, '/') = '\0';

	json_auto_t *finding =
		folder && folder_is_finding(folder) ? finding_load(folder, NULL) : NULL;
	if (json_flag_at(finding, "private"))
		test->private_title = format("%s", json_string_value(json_at(finding, "title"))
							   ?: "a damaged finding");
	else if ((test->key && key_is_private(test->key)) ||
		 (operand->has_trace && recording_is_private(&operand->recording)))
		test->private_title = key_title(test->key ?: "");
}

static bool tests_add_file(struct tests *tests, const char *path, struct error *error)
{
	struct test *test = add_empty(tests, path);
	bool is_folder = folder_exists(path);
	AUTO(operand) operand = { 0 };

	if (is_folder && folder_has(path, "other-trace.txt"))
		return bad_input(error,
				 "%s is a difference between two kernels, which no oracle judges; "
				 "run it with `perfidy diff`",
				 path);
	if (!(is_folder ? remains_load : operand_load_log)(&operand, path, error) ||
	    !operand_can_run(&operand, error) || (is_folder && !add_culprits(test, path, error)) ||
	    !take_programs(test, &operand.log, error))
		return false;
	if (operand.has_trace)
		learn_from_trace(test, &operand.recording);
	else if (!operand.account && !read_comments(test, operand.path, error))
		return false;
	learn_from_record(test, path);
	if (is_folder)
		learn_from_finding(test, path, operand.has_trace);
	check_privacy(test, &operand);
	return true;
}

static bool is_finding(const char *folder)
{
	return folder_has(folder, "program.txt") || folder_has(folder, "trace.txt") ||
	       folder_has(folder, FINDING_FILE) || folder_has(folder, ENTRY_FILE) ||
	       (folder_has(folder, "original.txt") && folder_has(folder, REPORT_FILE));
}

static bool add_folder(struct tests *tests, const char *folder, struct error *error);

static bool add_shelf(struct tests *tests, const char *shelf, struct error *error)
{
	AUTO(paths) paths = folder_paths(shelf);

	for_each(path, &paths) {
		bool is_test = folder_exists(*path) ? is_finding(*path) : ends_with(*path, ".txt");

		/* A link could lead back to a folder above. */
		if (is_test ? !tests_add_file(tests, *path, error)
			    : is_real_folder(*path) && !add_folder(tests, *path, error))
			return false;
	}
	return true;
}

static bool add_folder(struct tests *tests, const char *folder, struct error *error)
{
	AUTO_FREE char *plain =
		format("%.*s", (int)strlen(folder) - ends_with(folder, "/"), folder);

	if (!folder_is_campaign(folder))
		return add_shelf(tests, plain, error);
	for_each_in_array(name, confirmed_shelves) {
		AUTO_FREE char *shelf = format("%s/%s", plain, *name);

		if (!add_shelf(tests, shelf, error))
			return false;
	}
	return true;
}

bool tests_add(struct tests *tests, const char *operand, struct error *error)
{
	bool is_shelf = operand && folder_exists(operand) && !is_finding(operand);
	size_t before = tests->count;

	if (is_shelf && !add_folder(tests, operand, error))
		return false;
	if (tests->count > before || (is_shelf && folder_is_campaign(operand)))
		return true;
	if (operand && !is_shelf && (folder_exists(operand) || file_exists(operand)))
		return tests_add_file(tests, operand, error);
	/* A folder with no tests, such as the checkout's oracles/, hides no built-in one. */
	for_each(builtin, builtin_programs())
		if ((!operand || builtin_goes_by(builtin, operand)) &&
		    !tests_add_builtin(tests, builtin, error))
			return false;
	if (tests->count > before)
		return true;
	if (is_shelf)
		return bad_input(error, "%s holds no program (*.txt) and no finding", operand);
	return bad_input(error, "%s: no such file, and no such test; see perfidy regress --list",
			 operand ?: "corpus");
}

bool tests_add_one(struct tests *tests, const char *operand, struct error *error)
{
	size_t before = tests->count;

	if (!tests_add(tests, operand, error))
		return false;
	if (tests->count == before)
		return bad_input(error, "%s has no finding", operand);
	return tests->count == before + 1 ||
	       bad_input(error, "%s stands for %zu tests: name one, such as %s", operand,
			 tests->count - before, tests->items[before].name);
}

void tests_free(struct tests *tests)
{
	for_each(test, tests) {
		for_each(program, &test->programs)
			program_free(program);
		free(test->programs.items);
		text_free(&test->comment);
		free(test->name);
		free(test->key);
		free(test->private_title);
	}
	free(tests->items);
	*tests = (struct tests){ 0 };
}

char *test_file_name(const char *name)
{
	char *plain = format("%s", name + strspn(name, "./-"));

	for (char *at = plain; *at; at++)
		*at = isalnum((unsigned char)*at) || strchr("._", *at) ? *at : '-';
	return plain;
}
