/* Writes several programs, afresh or from those that reached something new, and runs the rarest. */
#include <stdlib.h>

#include "fuzzer/campaign/job.h"
#include "fuzzer/engines/aiming.h"
#include "fuzzer/engines/engines.h"
#include "fuzzer/engines/schedules.h"
#include "generators/mutate.h"

enum {
	CANDIDATES = 16,
	/* Half run as they are: choosing starves costly sequences, such as two execs. */
	UNCHOSEN_EVERY = 2,
	/* A held run costs two others, and most bugs are no races and fall to the first programs.
	 */
	FIRST_PROGRAMS = 2000,
	FIRST_HELD_EVERY = 13,
	HELD_EVERY = 3,
	LEAST_CORPUS = 30, /* worth mutating */
};

/* Apart from the generator's, which goes by the same numbers. */
#define MUTATION_SEED UINT64_C(0x6d75746174696f6e)

struct native {
	struct rarity rarity;
	struct schedules schedules;
	struct aiming aiming;
};

/* What is needed of the corpus, so that its lock is not held for long. */
struct family {
	struct program parent, donor;
	struct coverage compared;
};

static void family_free(struct family *family)
{
	program_free(&family->parent);
	program_free(&family->donor);
	coverage_free(&family->compared);
}

/* A parent that has lasted a while first runs for its comparisons, as `next` if that is not NULL.
 */
static bool choose_family(const struct job *job, struct random *random, struct family *family,
			  struct numbered_program *next)
{
	struct corpus *corpus = feedback_borrow_corpus(job->campaign->feedback);
	struct corpus_entry *parent =
		corpus->count < LEAST_CORPUS ? NULL : corpus_next(corpus, random);

	if (parent) {
		family->parent = log_program(&parent->packed, 0);
		family->donor = log_program(&corpus_any(corpus, random)->packed, 0);
		for_each(operands, &parent->compared.comparisons)
			*vector_add(&family->compared.comparisons) = *operands;
	}
	if (parent && next && !parent->has_been_compared &&
	    parent->spent > 2 * CANDIDATES * parent->cost &&
	    offers(session_features(job->repro.session), FEATURE_KCOV_COMPARISONS)) {
		parent->has_been_compared = true;
		next->entry = parent->id;
		next->covers = COVER_COMPARISONS;
	}
	feedback_return_corpus(job->campaign->feedback);
	return parent;
}

/* Every other one is a mutant. `next` is NULL unless this one is sure to run. */
static struct program write_candidate(struct job *job, uint64_t number, uint64_t nth,
				      struct numbered_program *next)
{
	const struct options *options = &job->campaign->options;
	const struct features *features = session_features(job->repro.session);
	uint64_t seed = options->seed ^ nth << 56;
	struct random random = random_new(seed ^ MUTATION_SEED, number);
	AUTO(family) family = { 0 };

	if (nth % 2 == 0 || !choose_family(job, &random, &family, next))
		return nth > 1 ? generate(features, &options->areas, seed, number)
			       : job_generate(job, number);
	if (next && next->entry)
		return program_copy(&family.parent);
	return mutate(features, &options->areas,
		      &(struct parents){ &family.parent, &family.donor, &family.compared },
		      &random);
}

static bool choose_next(struct job *job, struct numbered_program *next)
{
	struct native *native = job->engine_state;
	struct program candidates[CANDIDATES];
	uint32_t lot = hash_of(next->number);
	size_t count = job->campaign->goal.hunted || lot % UNCHOSEN_EVERY == 0 ? 1 : CANDIDATES;

	if (lot % (next->number < FIRST_PROGRAMS ? FIRST_HELD_EVERY : HELD_EVERY) == 0 &&
	    schedules_choose(&native->schedules, session_features(job->repro.session),
			     &job->campaign->options.areas, &next->program))
		return true;
	next->covers = job_coverage(job);
	if (job->campaign->focus && aiming_choose(&native->aiming, &native->rarity, job, next))
		return true;
	for (uint64_t nth = 0; nth < count; nth++)
		candidates[nth] = count == 1
					  ? write_candidate(job, next->number, lot % 5 == 0, next)
					  : write_candidate(job, next->number, nth, NULL);

	/* One that is alone is counted too, so that the next ones make up for what it lacks. */
	next->program = rarity_keep(&native->rarity, session_features(job->repro.session),
				    candidates, count, &(struct exemplars){ 0 });
	return true;
}

static void learn(struct job *job, const struct lesson *lesson)
{
	const struct numbered_program *ran = lesson->program;

	if (!lesson->coverage)
		return;
	if (job->campaign->focus)
		focus_learn(job->campaign->focus, &ran->program, lesson->coverage,
			    lesson->is_fertile, ran->is_mutant);
	if (!lesson->is_fertile)
		return;
	schedules_learn(&((struct native *)job->engine_state)->schedules, &ran->program,
			lesson->trace, lesson->cost);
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
	struct native *native = job->engine_state = allocate(sizeof(*native));

	(void)error;
	native->schedules.focus = job->campaign->focus;
	return true;
}

static void stop(struct job *job)
{
	struct native *native = job->engine_state;

	schedules_free(&native->schedules);
	aiming_free(&native->aiming);
	free(native);
}

const struct engine engine_native = {
	.name = "native", .start = start, .next = choose_next, .learn = learn, .stop = stop
};
