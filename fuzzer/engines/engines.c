/* The list of engines, and the one that learns nothing. */
#include "fuzzer/engines/engines.h"

#include <string.h>

#include "fuzzer/campaign/job.h"

static bool generate_next(struct job *job, struct numbered_program *next)
{
	next->program = job_generate(job, next->number);
	return true;
}

const struct engine engine_blind = { .name = "blind", .next = generate_next };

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
