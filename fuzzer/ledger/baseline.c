#include "fuzzer/ledger/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "fuzzer/profile/profile.h"
#include "replay/builtin.h"
#include "replay/finding/remains.h"

enum {
	FIRST_TRIES = 3, /* of a known bug, before its rate is worth measuring */
	MEASURING_RUNS = 10,
	LEAST_RUNS = 5,
	MOST_MISHAPS = 3, /* runs in a row that end in another crash, or do not end */
};

#define BUDGET (120 * SECOND)

const char *const answer_words[ANSWERS] = {
	[ANSWER_UNASKED] = "not asked",
	[ANSWER_SHOWS] = "shows it",
	[ANSWER_PASSES] = "passes",
	[ANSWER_CANNOT_TELL] = "cannot tell",
};

static unsigned runs_for(struct rate rate)
{
	return MAX(LEAST_RUNS, runs_to_be_sure(rate));
}

static struct answer cannot_tell(struct rate rate, const char *cause, const char *detail)
{
	struct answer answer = { .kind = ANSWER_CANNOT_TELL, .rate = rate };

	snprintf(answer.reason, sizeof(answer.reason), "%s%.200s", cause, detail);
	return answer;
}

/* Programs that depend on each other start from a fresh guest. */
static enum showing run_all(struct reproduction *repro, const struct log *programs,
			    struct wish wish, struct symptom *shown)
{
	enum showing showing = SHOWING_NO;
	AUTO(failure) seen = { 0 };

	if (programs->programs.count > 1)
		reproduction_retire_guests(repro);
	for (size_t i = 0; i < programs->programs.count && showing == SHOWING_NO; i++) {
		AUTO(program) program = log_program(programs, i);

		showing = reproduction_attempt_for(repro, 0, &program, wish, &seen);
	}
	if (showing == SHOWING_YES && shown)
		*shown = seen.symptom;
	return showing;
}

static void forget_strays(struct reproduction *repro)
{
	while (repro->strays.count)
		failure_free(&repro->strays.items[--repro->strays.count]);
}

static struct answer try_often(struct reproduction *repro, const struct log *programs,
			       struct wish wish, unsigned runs, struct symptom *shown)
{
	uint64_t lacking = log_needs(programs) & ~session_features(repro->session)->offered;
	uint64_t deadline = clock_now() + BUDGET;
	struct rate rate = { 0 };

	if (lacking)
		return cannot_tell(rate, "it lacks ", feature_specs[next_bit(lacking, 0)].name);
	for (unsigned mishaps = 0; rate.runs < runs;) {
		size_t unfinished = repro->runs - repro->finished_runs;

		forget_strays(repro);

		enum showing showing = run_all(repro, programs, wish, shown);
		if (showing == SHOWING_GIVE_UP && !interrupted())
			return cannot_tell(rate, "it could not be run: ", repro->error.message);
		if (showing == SHOWING_GIVE_UP)
			return (struct answer){ .kind = ANSWER_UNASKED };
		if (showing == SHOWING_YES)
			return (struct answer){ .kind = ANSWER_SHOWS,
						.rate = { 1, rate.runs + 1 } };
		if (!repro->strays.count && repro->runs - repro->finished_runs == unfinished) {
			rate.runs++;
			mishaps = 0;
		} else if (++mishaps == MOST_MISHAPS) {
			return repro->strays.count
				       ? cannot_tell(rate, "it crashes otherwise: ",
						     repro->strays.items[0].symptom.title)
				       : cannot_tell(rate, "the program does not finish there", "");
		}
		if (clock_now() > deadline && rate.runs >= LEAST_RUNS && rate.runs < runs)
			return cannot_tell(rate, "it is too rare to rule out in the time", "");
	}
	return (struct answer){ .kind = ANSWER_PASSES, .rate = rate };
}

static void end_reproduction(struct reproduction *repro)
{
	session_delete(repro->session);
	reproduction_free(repro);
}

/* A bug that is back on the kernel may be expected on the baseline. */
static int is_alike(const void *wanted, const struct symptom *symptom)
{
	return symptom_same(wanted, symptom) ||
	       (symptom_bug(symptom) != NONE && symptom_bug(symptom) == symptom_bug(wanted));
}

struct answer baseline_ask(const struct session *model, const struct log *programs,
			   const struct symptom *symptom, struct rate rate)
{
	uint64_t lacking = symptom_promise(symptom)->needs & ~session_features(model)->offered;

	if (lacking)
		return cannot_tell((struct rate){ 0 }, "it lacks ",
				   feature_specs[next_bit(lacking, 0)].name);

	struct reproduction repro = { .session = session_like(model) };
	struct answer answer = try_often(&repro, programs, (struct wish){ is_alike, symptom },
					 runs_for(rate), NULL);

	end_reproduction(&repro);
	return answer;
}

static bool load_finding(struct operand *operand, const char *folder, struct error *error)
{
	return remains_load(operand, folder, error) &&
	       (!folder_has(folder, "culprits.txt") || operand_add_earlier(operand, folder, error));
}

struct answer baseline_ask_folder(const struct session *model, const char *folder,
				  const struct symptom *symptom, struct rate rate)
{
	AUTO(operand) operand = { 0 };
	struct error error;

	if (!load_finding(&operand, folder, &error))
		return cannot_tell((struct rate){ 0 }, "", error.message);
	return baseline_ask(model, &operand.log, symptom, rate);
}

struct search_for_fixes {
	struct reproduction baseline, kernel;
	json_t *fixes;
};

static bool has_gone(struct search_for_fixes *search, const struct log *programs,
		     const struct symptom *symptom)
{
	struct wish wish = wish_for(symptom);
	struct rate rate = { 1, FIRST_TRIES };

	if (try_often(&search->kernel, programs, wish, FIRST_TRIES, NULL).kind != ANSWER_PASSES)
		return false;
	for (int i = 0; i < (symptom->is_hang ? 0 : MEASURING_RUNS); i++, rate.runs++)
		rate.shown += run_all(&search->baseline, programs, wish, NULL) == SHOWING_YES;
	/* One sighting gives no rate: the rarest race of the baseline would pass for a fix. */
	return (rate.shown > 1 || symptom->is_hang) &&
	       try_often(&search->kernel, programs, wish, runs_for(rate), NULL).kind ==
		       ANSWER_PASSES;
}

static void add_fix(json_t *fixes, const char *name, const char *title)
{
	json_array_append_new(fixes, json_pack("{s:o, s:o}", "name", field_string(name), "title",
					       field_string(title)));
}

static void try_known(struct search_for_fixes *search, const char *name, const struct log *programs,
		      struct wish wish, unsigned tries)
{
	struct symptom symptom = { .bug = NONE };

	if (try_often(&search->baseline, programs, wish, tries, &symptom).kind != ANSWER_SHOWS)
		return;

	AUTO_FREE char *title = format("%s: %s", symptom_promise(&symptom)->name, symptom.title);
	if (!json_count_saying(search->fixes, "title", title) &&
	    has_gone(search, programs, &symptom))
		add_fix(search->fixes, name, title);
}

static int is_new(const void *unused, const struct symptom *symptom)
{
	(void)unused;
	return symptom_bug(symptom) == NONE;
}

/* What `regress` would call fixed. The known bugs are the profile's affair. */
static void try_builtin(struct search_for_fixes *search, const struct builtin *builtin)
{
	AUTO(log) programs = { 0 };
	AUTO(program) program = { 0 };

	if (strcmp(builtin->folder, "known") == 0 ||
	    !builtin_parse(builtin->folder, builtin->name, &program))
		return;
	log_add_program(&programs, &program);
	try_known(search, builtin->name, &programs, (struct wish){ is_new, NULL }, 1);
}

static int is_expected(const void *expectation, const struct symptom *symptom)
{
	return expectation_matches(expectation, symptom);
}

static void try_expected(struct search_for_fixes *search,
			 const struct expected_finding *expectation)
{
	AUTO_FREE char *folder = realpath(expectation->folder, NULL);
	AUTO(operand) operand = { 0 };
	struct error ignored; /* a folder with a report alone is good for its key only */

	if (folder && load_finding(&operand, folder, &ignored))
		try_known(search, basename(folder), &operand.log,
			  (struct wish){ is_expected, expectation }, FIRST_TRIES);
}

bool baseline_find_fixes(const struct session *baseline, const struct session *kernel,
			 const struct expected *expected, json_t *fixes)
{
	struct search_for_fixes search = { .baseline.session = session_like(baseline),
					   .kernel.session = session_like(kernel),
					   .fixes = fixes };

	for_each(expectation, expected)
		if (expectation->folder)
			try_expected(&search, expectation);
	for_each(builtin, builtin_programs())
		try_builtin(&search, builtin);

	bool is_whole = !interrupted() && !search.baseline.has_failed && !search.kernel.has_failed;
	end_reproduction(&search.baseline);
	end_reproduction(&search.kernel);
	return is_whole;
}

json_t *fixes_with_profile(const json_t *fixes, const struct features *kernel)
{
	json_t *all = json_array();

	for_each_bug(bug)
		if (kernel_profile_change(kernel, bug) == CHANGE_FIXED)
			add_fix(all, known_bugs[bug]->name, known_bugs[bug]->symptom);
	for_each_item(fix, fixes)
		if (bug_named(json_string_at(fix, "name")) == NONE)
			json_array_append_new(all, json_deep_copy(fix));
	return all;
}
