/* The list of engines, what they share, and the one that learns nothing. */
#include "fuzzer/engine.h"

#include "fuzzer/job.h"

const struct engine *engine_named(const char *name, struct error *error)
{
	static const struct engine *const engines[] = { &engine_native, &engine_blind,
							&engine_afl };

	for_each_in_array(engine, engines)
		if (strcmp((*engine)->name, name) == 0)
			return *engine;
	error_set(error, STATUS_BAD_INPUT, "unknown engine \"%.60s\": use native, blind or afl",
		  name);
	return NULL;
}

struct program engine_generate(const struct job *job, uint64_t number)
{
	const struct options *options = job->campaign->options;

	return generate_towards(&job->campaign->leads, session_features(job->lab.session),
				&options->areas, options->seed, number);
}

enum coverage_kind engine_coverage(const struct job *job)
{
	return offers(session_features(job->lab.session), FEATURE_KCOV) ? COVER_EDGES
									: COVER_NOTHING;
}

static bool generate_next(struct job *job, struct numbered_program *next)
{
	next->program = engine_generate(job, next->number);
	return true;
}

const struct engine engine_blind = { .name = "blind", .next = generate_next };
