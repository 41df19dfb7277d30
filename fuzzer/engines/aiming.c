#include "fuzzer/engines/aiming.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/campaign/job.h"
#include "generators/mutate.h"
#include "model/bug.h"
#include "program/omission.h"
#include "replay/builtin.h"

enum {
	CANDIDATES = 32,
	/* Built-in programs reach much between them, but are slow. */
	SEED_EVERY = 8,
	SEED_EVERY_WHILE_SEEKING = 2,
	UNAIMED_EVERY = 6, /* to find other ways to the focus */
	MUTANT_EVERY = 4,  /* for ways that the generators seldom take */
};

/* Apart from the generator's, which goes by the same numbers. */
#define AIMING_SEED UINT64_C(0x61696d696e67)

static bool is_harmless(const struct builtin *builtin)
{
	int bug = bug_of_witness(builtin->name);

	return (bug == NONE || !known_bugs[bug]->is_harmful) &&
	       !strstr(builtin->text, "regress: harmful");
}

static void load_seeds(struct aiming *aiming, const struct job *job)
{
	uint64_t lacking = features_lacking(session_features(job->repro.session));

	aiming->has_loaded = true;
	for (size_t i = job->number - 1; i < builtin_programs()->count; i += job->campaign->jobs) {
		const struct builtin *builtin = &builtin_programs()->items[i];
		AUTO(program) seed = { 0 };

		if (is_harmless(builtin) && builtin_parse(builtin->folder, builtin->name, &seed) &&
		    !(program_needs(&seed) & lacking))
			*vector_add(&aiming->seeds) = program_copy(&seed);
	}
}

static size_t write_candidates(const struct job *job, const struct exemplars *examples,
			       struct random *random, struct program *candidates)
{
	const struct features *features = session_features(job->repro.session);
	const struct areas *areas = &job->campaign->options.areas;

	if (random_below(random, MUTANT_EVERY)) {
		for (size_t i = 0; i < CANDIDATES; i++)
			candidates[i] = generate(features, areas, random_next(random), i);
		return CANDIDATES;
	}

	AUTO(program) donor = generate(features, areas, random_next(random), 0);
	const struct program *parent = &examples->items[random_below(random, examples->count)];
	candidates[0] = mutate(features, areas, &(struct parents){ parent, &donor, NULL }, random);
	return 1;
}

bool aiming_choose(struct aiming *aiming, struct rarity *rarity, const struct job *job,
		   struct numbered_program *next)
{
	const struct features *features = session_features(job->repro.session);
	struct random random = random_new(job->campaign->options.seed ^ AIMING_SEED, next->number);
	struct focus *focus = job->campaign->focus;
	struct program candidates[CANDIDATES];

	if (!aiming->has_loaded)
		load_seeds(aiming, job);

	bool is_seed =
		aiming->seeds.count &&
		!random_below(&random, focus_seeks(focus) ? SEED_EVERY_WHILE_SEEKING : SEED_EVERY);
	if (!is_seed && !random_below(&random, UNAIMED_EVERY))
		return false;

	AUTO(exemplars) examples = focus_choose_examples(focus, &random);
	if (is_seed) {
		struct program *seed =
			aiming->seeds.items + rarity_choose(rarity, features, aiming->seeds.items,
							    aiming->seeds.count, &examples);

		next->program = *seed;
		*seed = aiming->seeds.items[--aiming->seeds.count];
	} else if (examples.count) {
		size_t count = write_candidates(job, &examples, &random, candidates);

		next->is_mutant = count == 1;
		next->program = rarity_keep(rarity, features, candidates, count, &examples);
	}
	return is_seed || examples.count;
}

void aiming_free(struct aiming *aiming)
{
	for_each(seed, &aiming->seeds)
		program_free(seed);
	free(aiming->seeds.items);
}
