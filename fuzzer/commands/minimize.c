/* perfidy minimize: from any input to a finding's folder. */
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/commands/minimize_choice.h"
#include "fuzzer/commands/minimize_progress.h"
#include "fuzzer/profile/profile.h"
#include "fuzzer/store/output.h"
#include "program/reshape.h"
#include "replay/confirm/confirm.h"
#include "replay/finding/folder.h"
#include "replay/finding/report.h"
#include "replay/reproduce/checked.h"

enum {
	MOST_JUDGED_IN_PIECES = 2000000, /* operations */
	QUICK_TO_SAVE = 2000,
};

#define CHECKPOINT_EVERY (5 * SECOND)
/* Of --time, for the last measurements: a fifth, or at most this. */
#define LONGEST_RESERVE (30 * SECOND)

struct task {
	const struct options *options;
	uint64_t started;
	struct operand input;
	struct expected known;
	size_t programs, operations; /* of the input, before long programs were cut */
	struct crash crash;
	const char *wanted; /* its title; NULL unless --crash is given */
	struct target *target;
	char *folder;
	struct reproduction repro;
	uint64_t checkpoint_at;
};

/* So that not even SIGKILL loses much. The last save reports any trouble. */
static void keep_checkpoint(void *context, const struct failure *best)
{
	struct task *task = context;
	struct text text = { 0 };
	struct error ignored;

	if (best->recording.program.count > QUICK_TO_SAVE &&
	    clock_now() - task->checkpoint_at < CHECKPOINT_EVERY)
		return;
	if (!best->symptom.is_crash) {
		recording_print(&best->recording, &text);
		save_text(task->folder, "trace.txt", &text, &ignored);
	}
	program_print(&best->recording.program, &text);
	save_text(task->folder, "program.txt", &text, &ignored);
	task->checkpoint_at = clock_now();
}

static const char *why_it_stopped(const struct task *task)
{
	return task->repro.deadline && clock_now() >= task->repro.shrinks_until ? "the time was up"
										: "interrupted";
}

static bool complete_profile(struct task *task)
{
	struct reproduction *repro = &task->repro;
	struct features *stored = &task->input.recording.features;
	/* Nothing else is of interest then, excused or not. */
	struct profiling how = { .known = &task->known, .only_recalls = task->wanted };

	kernel_profile_accept(stored, &task->known);
	kernel_profile_inherit(session_profile(repro->session), stored);
	if (kernel_profile_complete(repro->session, how, &repro->error))
		return true;
	return interrupted() &&
	       no_target(&repro->error, "%s before the kernel's profile was complete",
			 why_it_stopped(task));
}

static void begin_reproduction(struct task *task)
{
	uint64_t time = task->options->time;
	struct reproduction *repro = &task->repro;

	task->started = task->checkpoint_at = clock_now();
	repro->keeps_wrong_results = true;
	repro->improved = keep_checkpoint;
	repro->context = task;
	repro->shrinks_until = UINT64_MAX;
	if (!time)
		return;
	repro->deadline = clock_now() + time;
	repro->shrinks_until = repro->deadline - MIN(time / 5, LONGEST_RESERVE);
	interrupt_at(repro->deadline);
}

static bool start_jobs(struct task *task)
{
	struct reproduction *repro = &task->repro;
	unsigned jobs = task->options->jobs ?: target_usual_jobs(task->target);

	begin_reproduction(task);
	repro->session = session_new(task->target, &repro->error);
	if (!repro->session)
		return interrupted() && no_target(&repro->error, "%s before a guest had booted",
						  why_it_stopped(task));
	session_set_folder(repro->session, task->folder);
	if (!complete_profile(task))
		return false;
	while (reproduction_jobs(repro) < jobs)
		*vector_add(&repro->helpers) = session_like(repro->session);
	return true;
}

/* Under --host, a log with nothing to run is refused rather than found to pass. */
static bool can_run_any(struct task *task)
{
	const struct log *log = &task->input.log;
	bool can_run = false;

	for (size_t index = 0; index < log->programs.count && !can_run; index++) {
		AUTO(program) program = log_program(log, index);

		can_run = session_allows(task->repro.session, &program, &task->repro.error);
	}
	return can_run;
}

/* Failures of another kind that turned up on the way are not thrown away. */
static bool save_strays(struct task *task, const struct symptom *chosen, struct error *error)
{
	bool saved = true;

	for_each(stray, &task->repro.strays) {
		if (chosen && symptom_same(&stray->symptom, chosen))
			continue;
		if (stray->symptom.bug != NONE) {
			printf("also seen: %s, known as %s\n", stray->symptom.title,
			       known_bugs[stray->symptom.bug]->name);
			continue;
		}

		AUTO(finding) finding = finding_new(stray);
		AUTO_FREE char *name = symptom_name(&finding.best.symptom);
		AUTO_FREE char *path = format("%s/" UNCONFIRMED_SHELF "/%s", task->folder, name);

		text_add(&finding.origin, "met while minimizing %s", task->input.path);
		saved &= finding_save(&finding, task->target, NULL, path, error);
		printf("also seen: %s, in %s\n", finding.best.symptom.title, path);
	}
	return saved;
}

static bool save_account(const struct task *task, struct error *error)
{
	struct text text = { 0 };

	if (!task->input.account)
		return true;
	text_add(&text, "%s", task->input.account);
	return save_text(task->folder, "import.txt", &text, error);
}

static bool work_on(struct task *task, struct finding *finding, struct rate rate,
		    struct error *error)
{
	struct reproduction *repro = &task->repro;

	if (!interrupted())
		reproduction_keep_console(repro, &finding->original);
	if (!finding_save(finding, task->target, NULL, task->folder, error) ||
	    !save_account(task, error))
		return false;
	/* The console of --crash was the first failure, so the search's is the second. */
	finding->is_confirmed = task->wanted;
	if (!rate.runs)
		finding_confirm(finding, repro);
	if (rate.runs ? finding_confirm_found(finding, repro, rate) : finding->is_confirmed)
		finding_minimize(finding, repro);
	if (finding->is_confirmed)
		finding_try_reproducer(finding, repro);
	finding_annotate(finding, task->target);
	return finding_save(finding, task->target, NULL, task->folder, error);
}

/* No failure has been confirmed. That is a pass only if the input had its full chance to fail. */
static enum exit_status status_without_failure(const struct task *task)
{
	const struct reproduction *repro = &task->repro;
	const struct features *features = session_features(repro->session);
	const char *path = task->input.path;
	AUTO(text) why = { 0 };
	struct error error;

	fflush(stdout);
	if (repro->has_failed && !interrupted())
		return error_report(&repro->error);
	if (kernel_lacks(features, log_needs(&task->input.log), &why))
		text_add(&why, ", which %s uses", path);
	else if (!program_is_encoded(&task->input.recording.program, features, path, &error))
		return error_report(&error);
	else if (interrupted() || clock_now() >= repro->shrinks_until)
		text_add(&why, "%s before a failure of %s had come back", why_it_stopped(task),
			 path);
	else if (!repro->finished_runs)
		text_add(&why, "no run of %s came to its end; `perfidy run` shows how far it gets",
			 path);
	else if (!repro->checked_runs && !task->wanted)
		text_add(&why, "no oracle has a claim to make about %s", path);
	return why.length ? report_nothing_checked(why.data) : STATUS_CLEAN;
}

static bool is_news(const struct task *task, const struct symptom *symptom)
{
	return symptom->bug == NONE && !expected_has(&task->known, symptom);
}

static enum exit_status conclude(struct task *task, const struct finding *finding)
{
	AUTO(text) report = { 0 };
	struct error error;

	if (!save_strays(task, &finding->best.symptom, &error))
		return error_report(&error);

	json_auto_t *described = finding_describe(finding, task->target, NULL);
	finding_report(described, &report);
	printf("%s\nsaved in %s\n", text_string(&report), task->folder);
	if (!finding->is_confirmed)
		return status_without_failure(task);

	enum exit_status status = task->repro.has_failed && !interrupted()
					  ? error_report(&task->repro.error)
					  : STATUS_CLEAN;
	return task->wanted || is_news(task, &finding->best.symptom) ? STATUS_FINDING : status;
}

static enum exit_status conclude_in_vain(struct task *task, unsigned passes)
{
	struct error error;

	if (!save_strays(task, NULL, &error))
		return error_report(&error);

	enum exit_status status = status_without_failure(task);
	if (task->wanted)
		printf("%s did not bring \"%s\" in %u runs: nothing to minimize\n",
		       task->input.path, task->wanted, passes);
	else if (status == STATUS_CLEAN)
		printf("%s does not fail on this kernel: nothing to minimize\n", task->input.path);
	return status;
}

static struct finding finding_of_input(const struct task *task, struct failure *failure)
{
	struct finding finding = finding_new(failure);

	finding.input_size = task->operations;
	text_add(&finding.origin, "%s", task->input.path);
	if (task->programs > 1)
		text_add(&finding.origin, ", a log of %zu programs", task->programs);
	return finding;
}

/* This kernel may fail a stored trace's program in another way. The two then change places. */
static bool turn_to_stray(struct task *task, struct finding *finding)
{
	if (finding->is_confirmed || task->wanted || reproduction_must_stop(&task->repro))
		return false;
	for_each(stray, &task->repro.strays) {
		if (!is_news(task, &stray->symptom))
			continue;

		struct finding other = finding_of_input(task, stray);
		AUTO_FREE char *trace = format("%s/trace.txt", task->folder);

		unlink(trace); /* a crash has none to take its place */
		failure_replace(stray, &finding->original);
		finding_free(finding);
		*finding = other;
		return true;
	}
	return false;
}

static enum exit_status minimize_input(struct task *task)
{
	struct progress progress = { .repro = &task->repro, .started = task->started };
	struct choice choice = { &task->input, task->wanted,
				 task->repro.deadline ? task->repro.shrinks_until : 0 };
	struct error error;

	progress_start(&progress);

	struct found found = choose_failure(&choice, &task->repro);
	if (!found.merit) {
		progress_stop(&progress);
		return conclude_in_vain(task, found.passes);
	}

	AUTO(finding) finding = finding_of_input(task, &found.failure);
	bool saved = work_on(task, &finding, found.rate, &error);

	if (saved && turn_to_stray(task, &finding))
		saved = work_on(task, &finding, (struct rate){ 0 }, &error);
	progress_stop(&progress);
	return saved ? conclude(task, &finding) : error_report(&error);
}

static bool prepare(struct task *task, struct error *error)
{
	const struct options *options = task->options;
	AUTO(text) report = { 0 };

	if (!options->out)
		return bad_input(error, "minimize needs --out DIR");
	if (!expected_load(&task->known, options->known, options->known_count, error) ||
	    (options->console &&
	     !crash_read_operand(options->console, &task->crash, &report, error)) ||
	    !operand_load_only(&task->input, options->operands, MAX_LOG_OPS, error) ||
	    !operand_add_earlier(&task->input, options->operands[0], error))
		return false;
	task->wanted = task->crash.title[0] ? task->crash.title : NULL;
	task->programs = task->input.log.programs.count;
	task->operations = task->input.log.op_count;
	log_cut_into_pieces(&task->input.log, MAX_OPS);
	if (!options->console)
		log_prepend_judgeable_pieces(&task->input.log, MOST_JUDGED_IN_PIECES);
	task->target = target_new(&options->target, error);
	if (!task->target)
		return false;
	for_each(entry, &task->input.log.programs)
		entry->is_untuned = target_is_untuned(task->target, entry->is_untuned);
	task->folder = output_create(options->out, OUTPUT_FINDING, error);
	return task->folder;
}

enum exit_status command_minimize(const struct options *options)
{
	struct task task = { .options = options };
	struct reproduction *repro = &task.repro;
	bool is_ready = prepare(&task, &repro->error) && start_jobs(&task) && can_run_any(&task);
	enum exit_status status = is_ready ? minimize_input(&task) : error_report(&repro->error);

	for (unsigned job = 0; job < reproduction_jobs(repro); job++)
		session_delete(reproduction_session(repro, job));
	reproduction_free(repro);
	if (task.folder)
		rmdir(task.folder); /* if it is empty */
	free(task.folder);
	target_delete(task.target);
	operand_free(&task.input);
	expected_free(&task.known);
	return status;
}
