/* What the engines share. */
#include "fuzzer/campaign/engine.h"

#include "fuzzer/campaign/job.h"

struct program engine_generate(const struct job *job, uint64_t number)
{
	const struct options *options = job->campaign->options;

	return generate_towards(&job->campaign->leads, session_features(job->repro.session),
				&options->areas, options->seed, number);
}

enum coverage_kind engine_coverage(const struct job *job)
{
	return offers(session_features(job->repro.session), FEATURE_KCOV) ? COVER_EDGES
									  : COVER_NOTHING;
}
