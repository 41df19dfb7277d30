/* Generates some programs, and mutates those that reached something new. */
#include <stdlib.h>

#include "fuzzer/campaign/job.h"
#include "fuzzer/engines/engines.h"
#include "generators/mutate.h"
#include "generators/rarity.h"

enum {
	MUTANT_PERCENT = 40,
	/* Until the corpus is this large, generated programs are new often enough. */
	YOUNG_CORPUS = 3000,
	CANDIDATES = 16,
	/* Some run as they are, so that what no model state describes still comes up. */
	UNCHOSEN_EVERY = 5,
};

/* Apart from the generator's, which goes by the same numbers. */
#define MUTATION_SEED UINT64_C(0x6d75746174696f6e)

/* What is needed of the corpus, so that its lock is not held for long. */
struct family {
	struct program parent, donor;
	struct coverage compared;
};

/* A corpus entry that has lasted a while first runs for its comparisons. */
static bool choose_family(const struct job *job, struct corpus *corpus, struct random *random,
			  struct family *family, struct numbered_program *next)
{
	uint64_t age = MIN(corpus->count, YOUNG_CORPUS);

	if (random_below(random, 100 * (uint64_t)YOUNG_CORPUS * YOUNG_CORPUS) >=
	    MUTANT_PERCENT * age * age)
		return false;

	struct corpus_entry *parent = corpus_next(corpus, random);
	family->parent = log_program(&parent->packed, 0);
	family->donor = log_program(&corpus_any(corpus, random)->packed, 0);
	for_each(operands, &parent->compared.comparisons)
		*vector_add(&family->compared.comparisons) = *operands;
	if (!parent->has_been_compared && parent->spent > 4 * parent->cost &&
	    offers(session_features(job->repro.session), FEATURE_KCOV_COMPARISONS)) {
		parent->has_been_compared = true;
		next->entry = parent->id;
		next->covers = COVER_COMPARISONS;
	}
	return true;
}

static struct program generate_rare(struct job *job, uint64_t number)
{
	const struct options *options = &job->campaign->options;
	const struct features *features = session_features(job->repro.session);
	struct program candidates[CANDIDATES] = { job_generate(job, number) };

	if (job->campaign->goal.hunted || hash_of(number) % UNCHOSEN_EVERY == 0)
		return candidates[0];
	for (uint64_t draw = 1; draw < CANDIDATES; draw++)
		candidates[draw] =
			generate(features, &options->areas, options->seed ^ draw << 56, number);

	size_t chosen = rarity_choose(job->engine_state, features, candidates, CANDIDATES);
	for (size_t i = 0; i < CANDIDATES; i++)
		if (i != chosen)
			program_free(&candidates[i]);
	return candidates[chosen];
}

static bool choose_next(struct job *job, struct numbered_program *next)
{
	const struct campaign *campaign = job->campaign;
	struct random random = random_new(campaign->options.seed ^ MUTATION_SEED, next->number);
	struct family family = { 0 };

	next->covers = job_coverage(job);

	bool is_mutant = choose_family(job, feedback_borrow_corpus(campaign->feedback), &random,
				       &family, next);
	feedback_return_corpus(campaign->feedback);
	if (!is_mutant) {
		next->program = generate_rare(job, next->number);
		return true;
	}
	next->program =
		next->entry ? program_copy(&family.parent)
			    : mutate(session_features(job->repro.session), &campaign->options.areas,
				     &(struct parents){ &family.parent, &family.donor,
							&family.compared },
				     &random);
	program_free(&family.parent);
	program_free(&family.donor);
	coverage_free(&family.compared);
	return true;
}

static void learn(struct job *job, const struct lesson *lesson)
{
	const struct numbered_program *ran = lesson->program;

	if (!lesson->is_fertile)
		return;
	if (ran->entry)
		keep_own_comparisons(lesson->coverage, &ran->program);

	struct corpus *corpus = feedback_borrow_corpus(job->campaign->feedback);
	struct corpus_entry *entry = ran->entry ? corpus_find(corpus, ran->entry) : NULL;
	if (entry)
		for_each(operands, &lesson->coverage->comparisons)
			*vector_add(&entry->compared.comparisons) = *operands;
	else if (!ran->entry)
		corpus_offer(corpus, &ran->program, lesson->marks, lesson->cost);
	feedback_return_corpus(job->campaign->feedback);
}

static bool start(struct job *job, struct error *error)
{
	(void)error;
	job->engine_state = allocate(sizeof(struct rarity));
	return true;
}

static void stop(struct job *job)
{
	free(job->engine_state);
}

const struct engine engine_native = {
	.name = "native", .start = start, .next = choose_next, .learn = learn, .stop = stop
};
