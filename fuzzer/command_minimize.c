/* perfidy minimize: from a program, a stored trace or a finding to a finding's folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "fuzzer/commands.h"
#include "fuzzer/operand.h"
#include "fuzzer/output.h"
#include "replay/confirm.h"

enum {
	MAX_SEARCH_RUNS = 400,
	RUNS_BEYOND_KNOWN = 10, /* in case a new failure shows less often than a known one */
};

#define SEARCH_BUDGET (20 * SECOND)

/* The failure that is most worth minimizing, of those seen so far. */
struct choice {
	const struct operand *input;
	struct sighting sighting;
	int merit; /* 0 while there is none */
};

enum merit {
	MERIT_ANY = 1 << 0,
	MERIT_CHECKED_ORACLE = 1 << 1, /* the program's `check` names it */
	MERIT_NAMED_QUIRK = 1 << 2,    /* the file is named after it, as those in known/ are */
	MERIT_NEW = 1 << 3,
};

static int merit_of(const struct operand *input, int oracle, int quirk)
{
	int merit = MERIT_ANY;

	if (strcmp(input->recording.program.check, oracle_promise(oracle)->name) == 0)
		merit |= MERIT_CHECKED_ORACLE;
	if (quirk == NONE)
		merit |= MERIT_NEW;
	else if (starts_with(basename(input->path), quirk_specs[quirk].name))
		merit |= MERIT_NAMED_QUIRK;
	return merit;
}

static void consider(struct choice *choice, const struct features *features,
		     const struct trace *trace)
{
	const struct program *program = &choice->input->recording.program;
	struct verdict verdict = judge(features, program, trace);

	for_each(failure, &verdict.failures) {
		int merit = merit_of(choice->input, failure->oracle, failure->quirk);

		if (merit > choice->merit) {
			struct sighting sighting =
				sighting_of_failure(features, program, trace, failure);

			sighting_replace(&choice->sighting, &sighting);
			choice->merit = merit;
		}
	}
	verdict_free(&verdict);
}

static void consider_crash(struct choice *choice, const struct features *features,
			   const struct run *run)
{
	struct sighting sighting =
		sighting_of_crash(features, &choice->input->recording.program, run);
	int merit = merit_of(choice->input, sighting.symptom.oracle, sighting.symptom.quirk);

	if (merit > choice->merit) {
		sighting_replace(&choice->sighting, &sighting);
		choice->merit = merit;
	}
	sighting_free(&sighting);
}

/* False if the program could not be run. */
static bool search(struct choice *choice, struct lab *lab)
{
	const struct recording *stored = &choice->input->recording;
	const struct features *features = session_features(lab->session);
	uint64_t deadline = clock_now() + SEARCH_BUDGET;
	enum run_outcome outcome = RUN_TRACED;

	if (choice->input->has_trace)
		consider(choice, &stored->features, &stored->trace);
	for (int runs = 0;
	     runs < (choice->merit ? RUNS_BEYOND_KNOWN : MAX_SEARCH_RUNS) &&
	     choice->merit < MERIT_NEW && outcome == RUN_TRACED && clock_now() < deadline;
	     runs++) {
		struct run run = session_run(lab->session, &stored->program, &lab->error);

		outcome = run.outcome;
		if (outcome == RUN_TRACED)
			consider(choice, features, &run.trace);
		else if (outcome == RUN_CRASHED)
			consider_crash(choice, features, &run);
		run_free(&run);
	}
	if (outcome == RUN_INTERRUPTED && !choice->merit)
		return no_target(&lab->error, "interrupted before the program had failed");
	return outcome != RUN_FAILED && outcome != RUN_OMITTED;
}

/* New crashes of another kind that turned up while minimizing are not thrown away. */
static bool save_strays(struct lab *lab, const struct target *target, const char *folder,
			struct error *error)
{
	bool saved = true;

	for_each(stray, &lab->strays) {
		if (stray->symptom.quirk != NONE)
			continue;

		struct finding finding = finding_new(stray);
		char *name = symptom_name(&finding.best.symptom);
		char *path = format("%s/unconfirmed/%s", folder, name);

		text_add(&finding.origin, "a candidate, while minimizing another failure");
		saved &= finding_save(&finding, target, path, error);
		printf("also seen: %s, in %s\n", finding.best.symptom.title, path);
		free(path);
		free(name);
		finding_free(&finding);
	}
	return saved;
}

static enum exit_status work_on(struct finding *finding, struct lab *lab,
				const struct target *target, const char *folder)
{
	struct text report = { 0 };
	struct error error;

	lab_keep_console(lab, &finding->original);
	if (!finding_save(finding, target, folder, &error))
		return error_report(&error);
	finding_confirm(finding, lab);
	if (finding->is_confirmed) {
		finding_minimize(finding, lab);
		finding_try_reproducer(finding, lab);
	}
	if (!finding_save(finding, target, folder, &error) ||
	    !save_strays(lab, target, folder, &error))
		return error_report(&error);
	finding_report(finding, target, &report);
	printf("%s\nsaved in %s\n", text_string(&report), folder);
	text_free(&report);

	enum exit_status status =
		lab->has_failed && !interrupted() ? error_report(&lab->error) : STATUS_CLEAN;
	return finding->is_confirmed && finding->best.symptom.quirk == NONE ? STATUS_FINDING
									    : status;
}

static enum exit_status minimize_into(const char *folder, const struct operand *input,
				      const struct target *target)
{
	struct lab lab = { 0 };
	struct choice choice = { .input = input };
	enum exit_status status = STATUS_CLEAN;

	lab.session = session_new(target, &lab.error);
	if (lab.session)
		session_set_folder(lab.session, folder);
	if (!lab.session || !search(&choice, &lab)) {
		status = error_report(&lab.error);
	} else if (!choice.merit) {
		printf("%s does not fail on this kernel: nothing to minimize\n", input->path);
	} else {
		struct finding finding = finding_new(&choice.sighting);

		text_add(&finding.origin, "%s", input->path);
		status = work_on(&finding, &lab, target, folder);
		finding_free(&finding);
	}
	if (lab.session)
		session_delete(lab.session);
	sighting_free(&choice.sighting);
	lab_free(&lab);
	rmdir(folder); /* if it is empty */
	return status;
}

enum exit_status command_minimize(const struct options *options)
{
	struct operand input = { 0 };
	struct target *target = NULL;
	char *folder = NULL;
	struct error error;

	if (!options->out)
		error_set(&error, STATUS_BAD_INPUT, "minimize needs --out DIR");
	else if (operand_load(&input, options->operands[0], &error))
		target = target_new(&options->target, &error);
	if (target)
		folder = output_create(options->out, &error);

	enum exit_status status =
		folder ? minimize_into(folder, &input, target) : error_report(&error);
	free(folder);
	if (target)
		target_delete(target);
	operand_free(&input);
	return status;
}
