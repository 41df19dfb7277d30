/* A campaign's corpus and what it has reached, with their journal. */
#pragma once

#include "fuzzer/campaign/workspace.h"
#include "fuzzer/feedback/corpus_file.h"
#include "replay/json/paths.h"

struct feedback;

/* `kernel` is the identity of the one for which the marks hold. */
struct feedback *feedback_new(struct workspace *workspace, const char *kernel);
void feedback_delete(struct feedback *feedback);

void feedback_add_reach(struct feedback *feedback, const struct coverage *coverage,
			const struct marks *marks);
/* No other job can use the corpus in between. */
struct corpus *feedback_borrow_corpus(struct feedback *feedback);
void feedback_return_corpus(struct feedback *feedback);

/* The last kernel's corpus. It stays in the journal until each of its programs is done with. */
size_t feedback_inherited(const struct feedback *feedback);
bool feedback_take_inherited(struct feedback *feedback, struct program *program);
void feedback_finish_inherited(struct feedback *feedback);

bool feedback_load(struct feedback *feedback, struct error *error);
/* These four are for one thread. Nothing is added to the journal before its first rewrite. */
bool feedback_rewrite(struct feedback *feedback);
bool feedback_is_bloated(struct feedback *feedback);
void feedback_sync(struct feedback *feedback);
void feedback_export(struct feedback *feedback); /* corpus.txt and coverage.txt */
void feedback_sum_up(struct feedback *feedback, json_t *summary);
