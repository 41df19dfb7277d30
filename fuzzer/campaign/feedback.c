#include "fuzzer/campaign/feedback.h"

#include <stdlib.h>

#include "base/guard.h"

struct feedback {
	struct workspace *workspace;
	pthread_mutex_t lock;
	struct corpus corpus;
	struct reach reach;
	struct corpus_file file;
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
	feedback->file = (struct corpus_file){ .corpus = &feedback->corpus,
					       .reach = &feedback->reach,
					       .kernel = kernel,
					       .path = format("%s/" CORPUS_FILE,
							      workspace_folder(workspace)) };
	return feedback;
}

void feedback_delete(struct feedback *feedback)
{
	corpus_file_close(&feedback->file);
	corpus_free(&feedback->corpus);
	reach_free(&feedback->reach);
	free(feedback);
}

void feedback_add_reach(struct feedback *feedback, const struct coverage *coverage,
			const struct marks *marks)
{
	struct error error;

	guard(&feedback->lock);
	reach_add(&feedback->reach, coverage, marks);
	workspace_check(feedback->workspace, corpus_file_add_reach(&feedback->file, &error),
			&error);
}

struct corpus *feedback_borrow_corpus(struct feedback *feedback)
{
	pthread_mutex_lock(&feedback->lock);
	feedback->corpus.admitted = note_entry;
	feedback->corpus.context = feedback;
	return &feedback->corpus;
}

void feedback_return_corpus(struct feedback *feedback)
{
	pthread_mutex_unlock(&feedback->lock);
}

size_t feedback_inherited(const struct feedback *feedback)
{
	return feedback->file.inherited.programs.count;
}

bool feedback_take_inherited(struct feedback *feedback, struct program *program)
{
	guard(&feedback->lock);
	if (feedback->file.inherited_taken == feedback_inherited(feedback))
		return false;
	*program = log_program(&feedback->file.inherited, feedback->file.inherited_taken++);
	return true;
}

void feedback_finish_inherited(struct feedback *feedback)
{
	guard(&feedback->lock);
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
						   workspace_scratch(feedback->workspace),
						   &feedback->lock, &error),
			       &error);
}

bool feedback_is_bloated(struct feedback *feedback)
{
	guard(&feedback->lock);
	return corpus_file_is_bloated(&feedback->file);
}

void feedback_sync(struct feedback *feedback)
{
	struct error error;

	workspace_check(feedback->workspace, corpus_file_sync(&feedback->file, &error), &error);
}

/* From copies, so that no job waits for the printing. */
void feedback_export(struct feedback *feedback)
{
	struct text text = { 0 };

	pthread_mutex_lock(&feedback->lock);

	AUTO(corpus) corpus = corpus_copy(&feedback->corpus);
	AUTO(reach) reach = reach_copy_lists(&feedback->reach);
	pthread_mutex_unlock(&feedback->lock);
	if (corpus.count) {
		corpus_print(&corpus, &text);
		workspace_keep(feedback->workspace, ".", "corpus", NULL, &text);
	}
	if (reach.blocks.count) {
		reach_print(&reach, &text);
		workspace_keep(feedback->workspace, ".", "coverage", NULL, &text);
	}
}

void feedback_sum_up(struct feedback *feedback, json_t *summary)
{
	static const struct field sizes[] = {
		FIELD("blocks", feedback, reach.blocks.count),
		FIELD("edges", feedback, reach.edges),
		FIELD("situations", feedback, reach.situations),
		FIELD("corpus", feedback, corpus.count),
		FIELD("admitted", feedback, corpus.last_id),
		{ 0 },
	};

	guard(&feedback->lock);
	fields_put(json_at(summary, "feedback"), sizes, feedback);
}
