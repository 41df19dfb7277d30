/* perfidy mutate */
#include <inttypes.h>

#include "base/guard.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "fuzzer/campaign/guests.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/mutants/journal.h"
#include "fuzzer/mutants/trial.h"
#include "fuzzer/mutants/view.h"
#include "fuzzer/store/output.h"

#define DEFAULT_TIME (10 * SECOND)

enum {
	LIST_VERSION = 1,
	DEFAULT_PROGRAMS = 1000,
};

struct task {
	struct mutants mutants;
	VECTOR(struct mutant *) untried;
	struct session *model;
	FILE *journal;

	pthread_mutex_t lock;
	size_t taken;
	json_t *results;
	bool has_failed;
	struct error error;
};

static bool is_named(const json_t *mutant, const char *name)
{
	return json_says(mutant, "name", name) || json_says(mutant, "function", name) ||
	       json_says(mutant, "file", name);
}

static bool is_wanted(const struct options *options, const json_t *mutant)
{
	bool is_one = !options->operand_count;

	for (int i = 0; i < options->operand_count; i++)
		is_one |= is_named(mutant, options->operands[i]);
	return is_one && json_flag_at(mutant, "held_out") == options->wants_held_out;
}

/* Into `chosen`: those that the command line asks for, and that are this shard's. */
static bool choose(struct task *task, const struct options *options, json_t *list, json_t *chosen)
{
	size_t wanted = 0;

	for (int i = 0; i < options->operand_count; i++) {
		bool is_there = false;

		for_each_item(mutant, list)
			is_there |= is_named(mutant, options->operands[i]);
		if (!is_there)
			return bad_input(&task->error,
					 "%.200s is no mutant, function or file in mutants.json",
					 options->operands[i]);
	}
	for (size_t i = 0; i < json_array_size(list); i++)
		vector_add(&task->mutants)->listed = json_array_get(list, i);
	for_each(mutant, &task->mutants) {
		if (!is_wanted(options, mutant->listed) ||
		    wanted++ % MAX(options->shards, 1U) + 1 != MAX(options->shard, 1U))
			continue;
		json_array_append(chosen, mutant->listed);
		if (!json_object_get(task->results, json_string_at(mutant->listed, "name")))
			*vector_add(&task->untried) = mutant;
	}
	return true;
}

static const struct mutant *take_next(struct task *task)
{
	guard(&task->lock);
	return task->has_failed || task->taken == task->untried.count
		       ? NULL
		       : task->untried.items[task->taken++];
}

static void work(void *context, unsigned job)
{
	struct task *task = context;
	struct session *session = job ? session_like(task->model) : task->model;
	struct error error;

	for (const struct mutant *mutant; !interrupted() && (mutant = take_next(task));) {
		json_auto_t *result = mutant_try(&task->mutants, mutant, session, &error);

		guard(&task->lock);
		if (result && mutant_journal_add(task->journal, result, &error)) {
			json_object_set(task->results, json_string_at(result, "name"), result);
		} else if (!interrupted()) {
			task->has_failed = true;
			task->error = error;
		}
	}
	if (job)
		session_delete(session);
}

static bool try_untried(struct task *task, const struct options *options,
			const struct target *target)
{
	fprintf(stderr,
		"trying %zu mutants, after a survey of %" PRIu64 " programs; %s/" MUTANT_JOURNAL
		" shows the progress\n",
		task->untried.count, task->mutants.programs, options->out);
	task->model = guests_boot(target, &task->error);
	if (!task->model ||
	    !kernel_profile_complete(task->model, (struct profiling){ 0 }, &task->error) ||
	    !mutants_survey(&task->mutants, task->model, &task->error))
		return false;
	run_in_parallel(options->jobs ?: core_count(), work, task);
	return !task->has_failed &&
	       (!interrupted() || no_target(&task->error, "interrupted; the same command resumes"));
}

static bool open_journal(struct task *task, const struct options *options,
			 const struct target *target)
{
	struct kernel_image image;
	AUTO_FREE char *folder = folder_create(options->out, &task->error)
					 ? output_claim(options->out, &task->error)
					 : NULL;

	if (!folder || !kernel_image_read(&image, target, &task->error))
		return false;
	text_free(&image.bytes);

	json_auto_t *heading = json_pack(
		"{s:i, s:s, s:o, s:o, s:o, s:o}", "version", MUTANT_JOURNAL_VERSION, "kernel",
		image.hash, "--append", field_string(target->append), "--seed",
		field_number(task->mutants.seed), "--programs",
		field_number(task->mutants.programs), "--time", field_seconds(task->mutants.time));
	return (task->journal = mutant_journal_open(folder, heading, task->results, &task->error));
}

static bool run(struct task *task, const struct options *options, const struct target *target,
		json_t *list)
{
	json_auto_t *chosen = json_array();
	AUTO(text) text = { 0 };

	if (!open_journal(task, options, target) || !choose(task, options, list, chosen))
		return false;
	if (!json_array_size(chosen))
		return no_target(&task->error, "nothing was checked: none of those mutants is %s",
				 options->wants_held_out ? "held out" : "free to look at");

	bool is_done = !task->untried.count || try_untried(task, options, target);
	mutants_print(chosen, task->results, &text);
	fputs(text.data, stdout);
	fflush(stdout);
	return is_done;
}

enum exit_status command_mutate(const struct options *options)
{
	AUTO_FREE char *path = format("%s/mutants.json", options->target.kernel ?: "");
	struct target_options wanted = options->target;
	struct task task = { .mutants = { .seed = options->has_seed ? options->seed : 1,
					  .programs = options->programs ?: DEFAULT_PROGRAMS,
					  .time = options->time ?: DEFAULT_TIME } };

	if (!options->out || !wanted.kernel || !file_exists(path)) {
		error_set(
			&task.error, STATUS_BAD_INPUT,
			"mutate needs --out DIR, and as --kernel the folder of a build by kernel/build.sh --mutants");
		return error_report(&task.error);
	}
	wanted.fault = "none";

	json_auto_t *list = field_load(path, LIST_VERSION, &task.error);
	task.results = json_object();
	struct target *target = list ? target_new(&wanted, &task.error) : NULL;
	bool is_done = target && run(&task, options, target, json_at(list, "mutants"));

	json_decref(task.results);
	session_delete(task.model);
	target_delete(target);
	if (task.journal)
		fclose(task.journal);
	for_each(mutant, &task.mutants)
		free(mutant->reachers.items);
	free(task.mutants.items);
	free((void *)task.untried.items);
	return is_done ? STATUS_CLEAN : error_report(&task.error);
}
