/* finding.json, its report, what they are made of, and the timeline's states. */
#include <archive.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/process.h"
#include "base/prose.h"
#include "base/random.h"
#include "replay/finding/folder.h"
#include "replay/finding/report.h"
#include "replay/story.h"
#include "tests/support/packing.h"
#include "tests/support/traces.h"
#include "vm/kernel_config.h"

#define CONFIG "#\n# Linux/x86 6.12.3 Kernel Configuration\n#\nCONFIG_PERF_EVENTS=y\n"

static struct target target = { .image = "/no/such image", .arch = "x86_64", .append = "" };

static void assert_ascii(const struct text *text)
{
	for (size_t i = 0; i < text->length; i++)
		if (text->data[i] != '\n' && text->data[i] != '\t')
			assert_in_range(text->data[i], ' ', '~');
}

/* With its lines joined. */
static void assert_field(const struct text *report, const char *label, const char *part)
{
	char *start = format("\n%-*s", LABEL_WIDTH, label);
	struct text value = { 0 };

	for (const char *at = strstr(report->data, start); at; at = strchr(at, '\n')) {
		if (value.length && strspn(at + 1, " ") < LABEL_WIDTH)
			break;
		at += strlen(start);
		text_add(&value, " %.*s", (int)strcspn(at, "\n"), at);
	}
	if (!strstr(text_string(&value), part))
		fail_msg("%s is \"%s\", without \"%s\"", label, text_string(&value), part);
	text_free(&value);
	free(start);
}

/* Frees the JSON. */
static struct text view_of(json_t *finding)
{
	struct text report = { 0 };

	finding_report(finding, &report);
	json_decref(finding);
	return report;
}

static struct text read_report(const char *folder)
{
	char *path = format("%s/" REPORT_FILE, folder);
	struct text report = { 0 };
	struct error error;

	assert_true(file_read(path, SIZE_MAX / 2, &report, &error));
	free(path);
	return report;
}

/* Saves and frees it. Its report must be the same from finding.json, and after the loss of that. */
static struct text saved_report(struct finding *finding, const struct target *on, json_t **loaded)
{
	struct error error;
	char *folder = folder_create_temporary(&error), *path = format("%s/" FINDING_FILE, folder);

	text_add(&finding->origin, "a test");
	assert_true(finding_save(finding, on, NULL, folder, &error));

	struct text report = read_report(folder), damage = { 0 };
	*loaded = finding_load(folder, &damage);
	assert_string_equal(text_string(&damage), "");
	for (int round = 0; round < 2; round++) {
		struct text view = view_of(finding_load(folder, NULL));

		assert_string_equal(view.data, report.data);
		text_free(&view);
		folder_remove(path);
	}
	folder_remove(folder);
	finding_free(finding);
	free(folder);
	free(path);
	return report;
}

/* Only the key, which scripts read, and the trace's columns may be wider. */
static void assert_wrapped(const char *line)
{
	for (; !starts_with(line, "r0 "); line = strchr(line, '\n') + 1)
		if (!starts_with(line, "key ") && strchr(line, '\n')[1] != '\n')
			assert_in_range(strcspn(line, "\n"), 0, PROSE_WIDTH);
}

static void every_stored_failure_has_a_report_and_a_story(void **state)
{
	glob_t names = trace_names("broken");

	(void)state;
	for (size_t i = 0; i < names.gl_pathc; i++) {
		struct recording run = load_trace(names.gl_pathv[i], "broken");
		struct verdict verdict = judge(&run.features, &run.program, &run.trace);
		const struct violation *violation = first_new_violation(&verdict);
		struct failure failure =
			failure_of_violation(&run.features, &run.program, &run.trace, violation);
		struct finding finding = finding_new(&failure);
		json_t *loaded;
		struct text report = saved_report(&finding, &target, &loaded);
		struct story story =
			story_of(&run.features, &run.program, &run.trace, violation->claim.op);

		assert_ascii(&report);
		assert_wrapped(report.data);
		assert_field(&report, "source", oracle_promise(violation->oracle)->source);
		assert_field(&report, "expected", " is ");
		assert_field(&report, "seen", " is ");
		assert_field(&report, "config", "unknown");
		assert_non_null(strstr(report.data, "perfidy run --kernel '/no/such image' "));
		assert_null(strstr(report.data, "(null)"));
		assert_int_equal(json_count_at(loaded, "details.failed_at"), violation->claim.op);
		assert_string_equal(json_string_at(loaded, "key"),
				    symptom_of_violation(violation, &run.trace).key);
		assert_int_equal(story.count, violation->claim.op + 1);
		if (strcmp(names.gl_pathv[i], "unknown-flags-ignored") == 0)
			assert_field(&report, "expected", "the result of r0 is an error");
		if (strcmp(names.gl_pathv[i], "reset-clears-time") == 0)
			assert_field(&report, "seen", " minus the time_");
		free(story.scenes);
		json_decref(loaded);
		text_free(&report);
		verdict_free(&verdict);
		recording_free(&run);
	}
	globfree(&names);
}

static void a_crash_reads_back_as_it_was_written(void **state)
{
	const struct crash crash = { .title = "WARNING in f" };
	const struct target odd = {
		.image = "/it's here", .arch = "arm64", .append = "a=1 b", .fault = "none"
	};
	struct failure failure = { .symptom = symptom_of_crash(&crash) };
	json_t *loaded;

	(void)state;
	text_add(&failure.console, "[ 1.0] WARNING: in f\n");

	struct finding finding = finding_new(&failure);
	finding.is_confirmed = true;
	finding.rate = (struct rate){ 3, 8 };
	finding.shrinking = SHRINKING_CUT_SHORT;

	struct text report = saved_report(&finding, &odd, &loaded);
	assert_field(&report, "key", crash.title);
	assert_field(&report, "confirmed", "yes, on a fresh boot: it came back in 3 of 8 runs");
	assert_field(&report, "operations", "minimizing was cut short");
	assert_field(&report, "repro.c", "not run");
	assert_non_null(strstr(report.data, "perfidy run --kernel '/it'\\''s here' --fault none"));
	assert_int_equal(json_rate_at(loaded, "program_rate").shown, 3);
	assert_int_equal(json_rate_at(loaded, "program_rate").runs, 8);
	assert_null(json_at(loaded, "details.failed_at"));
	assert_string_equal(json_string_at(loaded, "details.crash"), "[ 1.0] WARNING: in f\n");
	json_decref(loaded);
	text_free(&report);
}

static void a_path_in_any_encoding_reaches_the_commands(void **state)
{
	static char *const paths[][2] = { { "/jos\351's", "--kernel $'/jos\\351\\047s' " },
					  { "/jos\303\251", "--kernel $'/jos\\303\\251' " } };

	(void)state;
	for_each_in_array(path, paths) {
		const struct target on = { .image = (*path)[0], .arch = "arm64", .append = "" };
		struct failure failure = { .symptom = symptom_of_crash(
						   &(struct crash){ .title = "WARNING in f" }) };
		json_auto_t *loaded = NULL;

		text_add(&failure.console, "[ 1.0] WARNING: in f\n");

		struct finding finding = finding_new(&failure);
		AUTO(text) report = saved_report(&finding, &on, &loaded);
		assert_non_null(strstr(report.data, (*path)[1]));
	}
}

/* Paths were shortened in those reports, so their lines break elsewhere. */
static const char *squeeze(char *text)
{
	char *end = text;

	for (const char *at = text; *at; at++)
		if (!strchr(" \n\\", *at))
			*end++ = *at;
	*end = '\0';
	return text;
}

static void a_report_of_the_first_release_loses_no_line(void **state)
{
	static const char *const folders[] = { "oops", "lapse",
					       "campaign/findings/read.agree-1f3093f7" };
	static const char *const added[] = { "private ", "            tell security", "settings ",
					     "baseline " };

	(void)state;
	for_each_in_array(name, folders) {
		char *folder =
			format("%s/tests/data/version-1/%s", getenv("PERFIDY_SOURCE"), *name);
		struct text old = read_report(folder), view = view_of(finding_load(folder, NULL)),
			    rest = { 0 };

		for (char *lines = view.data, *line; (line = strsep(&lines, "\n")) && lines;) {
			bool is_added = false;

			for_each_in_array(start, added)
				is_added |= starts_with(line, *start);
			if (!is_added)
				text_add(&rest, "%s\n", line);
		}
		assert_string_equal(squeeze(rest.data), squeeze(old.data));
		text_free(&old);
		text_free(&view);
		text_free(&rest);
		free(folder);
	}
}

static void a_console_cannot_forge_a_field(void **state)
{
	const struct crash crash = {
		.title =
			"\033[2J\xff\nkey forged, in a title that would be wrapped just before key too"
	};
	struct failure failure = { .symptom = symptom_of_crash(&crash),
				   .recording.program = parse_operations("t0: nap\n") };

	(void)state;
	text_add(&failure.console, "[ 1.0] BUG \033\xc3\xa9\r\nkey forged\nconfirmed yes\n");

	struct finding finding = finding_new(&failure);
	struct text report = view_of(finding_describe(&finding, &target, NULL));
	assert_ascii(&report);
	assert_non_null(strstr(report.data, "\n[ 1.0] BUG \\x1b\\xc3\\xa9\n key forged\n"));
	assert_null(strstr(report.data, "\nkey forged"));
	assert_null(strstr(report.data, "\nconfirmed yes"));
	assert_non_null(strstr(report.data, "just\n            before key too\n"));
	text_free(&report);
	finding_free(&finding);
}

static void a_shell_gives_each_word_back(void **state)
{
	static const char bytes[] = "a7 '\"\\$`*~#;!\n\t\033\xff";
	struct random random = random_new(1, 0);
	struct text script = { 0 }, words = { 0 };
	struct error error;

	(void)state;
	text_add(&script, "printf '%%s|'");
	for (int i = 0; i < 300; i++) {
		char word[8] = "";

		for (uint64_t at = random_below(&random, sizeof(word)); at--;)
			word[at] = bytes[random_below(&random, strlen(bytes))];
		text_add(&script, " ");
		prose_add_shell_word(&script, word);
		text_add(&words, "%s|", word);
	}
	assert_ascii(&script);

	struct command shell = { .arguments = (const char *[]){ "bash", "-c", script.data, NULL } };
	assert_true(command_run(&shell, &error));
	assert_string_equal(text_string(&shell.output), words.data);
	command_free(&shell);
	text_free(&script);
	text_free(&words);
}

static void only_harmless_characters_pass(void **state)
{
	static const char bytes[] =
		"\xc3\xa9\xf0\x9f\x90\xa7 \xc2\x9b\xe2\x80\xae\xc0\xaf\r\n\xe2\x82";
	struct text out = { 0 };

	(void)state;
	prose_add_visible(&out, bytes, strlen(bytes), UNICODE_LINES);
	assert_string_equal(out.data, "\xc3\xa9\xf0\x9f\x90\xa7 "
				      "\\xc2\\x9b\\xe2\\x80\\xae\\xc0\\xaf\n\\xe2\\x82");
	text_free(&out);
}

/* Without a filter it is as arm64 has it; with one, a bzImage. */
static struct text image_with_config(int filter)
{
	struct text kernel = { 0 }, image = { 0 };

	text_add(&kernel, "code IKCFG_ST");
	add_packed(&kernel, ARCHIVE_FILTER_GZIP, CONFIG, strlen(CONFIG));
	text_add(&kernel, "IKCFG_ED data");
	if (filter == ARCHIVE_FILTER_NONE)
		return kernel;
	memset(text_extend(&image, 1024 + 16), 0, 1024 + 16);
	image.data[0x1f1] = 1;
	memcpy(image.data + 0x202, "HdrS", sizeof("HdrS"));
	image.data[0x248] = 16;
	add_packed(&image, filter, kernel.data, kernel.length);
	if (filter != ARCHIVE_FILTER_GZIP)
		text_add(&image, "size");
	memcpy(image.data + 0x24c, &(uint32_t){ (uint32_t)image.length - 1024 - 16 }, 4);
	text_add(&image, "the code that unpacks it");
	text_free(&kernel);
	return image;
}

/* `origin` is the end of it, or NULL if no configuration is to be found. */
static void assert_config(char *image, const char *release, const char *origin)
{
	struct text config = { 0 }, found = { 0 };

	assert_int_equal(
		kernel_config_find(&(struct target){ .image = image }, release, &config, &found),
		origin != NULL);
	assert_string_equal(text_string(&config), origin ? CONFIG : "");
	assert_true(ends_with(text_string(&found), origin ?: ""));
	text_free(&config);
	text_free(&found);
}

static void the_configuration_is_found_in_the_image_or_its_tree(void **state)
{
	static const int filters[] = { ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_XZ,
				       ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_LZ4 };
	struct error error;
	char *tree = folder_create_temporary(&error), *boot = format("%s/arch/x86/boot", tree);
	char *image = format("%s/bzImage", boot);
	struct text text = { 0 };

	(void)state;
	text_add(&text, CONFIG);
	assert_true(save_text(tree, ".config", &text, &error));
	assert_true(save_text(boot, "bzImage", &text, &error));
	assert_config(image, "6.12.3-mine", "/.config");
	assert_config(image, "6.1.0-9-amd64", NULL);
	for_each_in_array(filter, filters) {
		text = image_with_config(*filter);
		assert_true(save_text(boot, "bzImage", &text, &error));
		assert_config(image, "6.12.3-mine", "the image itself");
	}
	folder_remove(tree);
	free(image);
	free(boot);
	free(tree);
}

/* A letter for each operation's condition. */
static void assert_story(const char *operations, const char *of_t1, const char *of_first_event)
{
	static const char letters[CONDITIONS] = ".AwhoB?";
	struct features features = features_assumed();
	struct program program = parse_operations(operations);
	struct story story = story_of(&features, &program, NULL, SIZE_MAX);
	char actor[16] = "", event[16] = "";

	for (size_t i = 0; i < story.count; i++) {
		actor[i] = letters[story.scenes[i].actors[1]];
		event[i] = letters[story.scenes[i].events[0]];
	}
	assert_string_equal(actor, of_t1);
	assert_string_equal(event, of_first_event);
	free(story.scenes);
	program_free(&program);
}

static void a_story_follows_tasks_and_events(void **state)
{
	(void)state;
	assert_story("t0: fork t1\nt0: open e0 task-clock target=t1 disabled\nt0: enable e0\n"
		     "t0: stop t1\nt0: continue t1\nt0: close e0\nt1: exit\n",
		     "AAAhAA.", ".hAwA..");
	assert_story("t0: fork t1\nt0: open e0 task-clock target=t1\nt1: exit\n", "AA.", ".Ao");
	assert_story("t0: open e0 breakpoint cpu=1\nt0: move 1\nt0: move 0\n", "...", "wAw");
	assert_story("t0: open e0 breakpoint\nt0: thread t1\n"
		     "race\nt0: disable e0\nt1: enable e0\nend\nt0: disable e0\n",
		     ".AAAA", "AA??h");
}

static void a_report_names_the_baseline_and_the_lost_fix(void **state)
{
	const struct crash crash = { .title = "WARNING in f" };
	struct failure failure = { .symptom = symptom_of_crash(&crash) };

	(void)state;
	failure.symptom.returned = &sample_data_shared;

	struct finding finding = finding_new(&failure);
	json_t *described = finding_describe(&finding, &target, NULL);
	struct text report = view_of(json_incref(described));

	assert_field(&report, "fix", sample_data_shared.fix.commit);
	assert_field(&report, "baseline", "none was asked");
	text_free(&report);
	field_put(described, "baseline", field_rate((struct rate){ 0, 5 }));
	report = view_of(json_incref(described));
	assert_field(&report, "baseline", "did not show it in 5 runs");
	text_free(&report);
	json_put_at(described, "details.baseline.kernel", json_string("6.1"));
	report = view_of(described);
	assert_field(&report, "baseline", "6.1, did not show it in 5 runs");
	finding_free(&finding);
	text_free(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_stored_failure_has_a_report_and_a_story),
		cmocka_unit_test(a_crash_reads_back_as_it_was_written),
		cmocka_unit_test(a_path_in_any_encoding_reaches_the_commands),
		cmocka_unit_test(a_report_of_the_first_release_loses_no_line),
		cmocka_unit_test(a_report_names_the_baseline_and_the_lost_fix),
		cmocka_unit_test(a_console_cannot_forge_a_field),
		cmocka_unit_test(a_shell_gives_each_word_back),
		cmocka_unit_test(only_harmless_characters_pass),
		cmocka_unit_test(the_configuration_is_found_in_the_image_or_its_tree),
		cmocka_unit_test(a_story_follows_tasks_and_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
