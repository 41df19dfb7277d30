/* One pass of the model and the oracles over a run. */
#pragma once

#include "model/model.h"
#include "oracles/verdict.h"

struct run_to_check {
	const struct features *features;
	const struct program *program;
	const struct trace *trace;
};

struct pass {
	/* Set before the pass; each may be NULL. With no tally and no claims, it ends at a failure.
	 */
	const struct imitation *imitation;
	struct tally *tally;
	struct situations *situations;
	struct claims *claims; /* collected, and not evaluated */
	int only_oracle;       /* whose claims to collect, or NONE */

	bool has_failed;
	struct failure failure; /* the first */
	int64_t failed_event;	/* the operation that opened it, or NONE */
	VECTOR(struct occasion) occasions;
};

void pass_run(struct pass *pass, const struct run_to_check *run);
void pass_free(struct pass *pass);

/* The end of a key: the channel, the event's source and target, and its last change of state. */
void fact_locate(const struct fact *fact, char *place, size_t size);
