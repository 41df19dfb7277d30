#include "fuzzer/campaign/feedback.h"

#include <stdlib.h>

#include "base/guard.h"

struct feedback {
	struct workspace *workspace;
	struct corpus_file file; /* with the lock */
};

static void note_entry(void *context, const struct corpus_entry *entry, const struct marks *owned)
{
	struct feedback *feedback = context;
	struct error error;

	workspace_check(feedback->workspace, corpus_file_add(&feedback->file, entry, owned, &error),
			&error);
}

struct feedback *feedback_new(struct workspace *workspace, const char *kernel)
{
	struct feedback *feedback = allocate(sizeof(*feedback));

	feedback->workspace = workspace;
	feedback->file.kernel = kernel;
	feedback->file.path = format("%s/" CORPUS_FILE, workspace_folder(workspace));
	return feedback;
}

void feedback_delete(struct feedback *feedback)
{
	corpus_file_close(&feedback->file);
	free(feedback);
}

void feedback_add_reach(struct feedback *feedback, const struct coverage *coverage,
			const struct marks *marks)
{
	struct error error;

	guard(&feedback->file.lock);
	reach_add(&feedback->file.reach, coverage, marks);
	workspace_check(feedback->workspace, corpus_file_add_reach(&feedback->file, &error),
			&error);
}

struct corpus *feedback_borrow_corpus(struct feedback *feedback)
{
	pthread_mutex_lock(&feedback->file.lock);
	feedback->file.corpus.admitted = note_entry;
	feedback->file.corpus.context = feedback;
	return &feedback->file.corpus;
}

void feedback_return_corpus(struct feedback *feedback)
{
	pthread_mutex_unlock(&feedback->file.lock);
}

size_t feedback_inherited(const struct feedback *feedback)
{
	return feedback->file.inherited.programs.count;
}

bool feedback_take_inherited(struct feedback *feedback, struct program *program)
{
	guard(&feedback->file.lock);
	if (feedback->file.inherited_taken == feedback_inherited(feedback))
		return false;
	*program = log_program(&feedback->file.inherited, feedback->file.inherited_taken++);
	return true;
}

void feedback_finish_inherited(struct feedback *feedback)
{
	guard(&feedback->file.lock);
	feedback->file.inherited_run++;
}

bool feedback_load(struct feedback *feedback, struct error *error)
{
	return corpus_file_load(&feedback->file, error);
}

bool feedback_rewrite(struct feedback *feedback)
{
	struct error error;

	return workspace_check(feedback->workspace,
			       corpus_file_rewrite(&feedback->file,
						   workspace_scratch(feedback->workspace), &error),
			       &error);
}

bool feedback_is_bloated(struct feedback *feedback)
{
	guard(&feedback->file.lock);
	return corpus_file_is_bloated(&feedback->file);
}

void feedback_sync(struct feedback *feedback)
{
	struct error error;

	workspace_check(feedback->workspace, corpus_file_sync(&feedback->file, &error), &error);
}

void feedback_export(struct feedback *feedback)
{
	struct error error;

	workspace_check(feedback->workspace,
			corpus_file_export(&feedback->file, NULL,
					   workspace_scratch(feedback->workspace), &error),
			&error);
}

void feedback_sum_up(struct feedback *feedback, json_t *summary)
{
	static const struct field sizes[] = {
		FIELD("blocks", feedback, file.reach.blocks.count),
		FIELD("edges", feedback, file.reach.edges),
		FIELD("situations", feedback, file.reach.situations),
		FIELD("corpus", feedback, file.corpus.count),
		FIELD("admitted", feedback, file.corpus.last_id),
		{ 0 },
	};

	guard(&feedback->file.lock);
	fields_put(json_at(summary, "feedback"), sizes, feedback);
}
