/* A failure, and what has been learnt about it so far. */
#pragma once

#include "replay/reproduce/failure.h"
#include "replay/reproduce/flaky.h"

enum shrinking {
	SHRINKING_NOT_BEGUN,
	SHRINKING_CUT_SHORT,
	SHRINKING_DONE,
};

/* How one repro.c has fared. */
struct reproducer_runs {
	struct rate rate;	  /* no runs if it was not tried */
	unsigned undecided;	  /* runs in which it could not tell */
	struct rate other_passes; /* runs in which it exits 0 on a diff's other kernel */
	struct text trouble;	  /* why it was not tried */
};

static inline void reproducer_runs_free(struct reproducer_runs *runs)
{
	text_free(&runs->trouble);
	*runs = (struct reproducer_runs){ 0 };
}

struct finding {
	struct failure original, best;
	struct rate rate;    /* of the best program, when it is run again */
	bool is_confirmed;   /* it came back on a fresh boot */
	struct log culprits; /* if it did not come back alone: the programs with which it did */
	bool needs_culprits; /* joined into one program, they did not show it */
	enum shrinking shrinking;
	unsigned longest_delay;	     /* of a repro.c that loops in place of holding, or 0 */
	struct rate single_try_rate; /* of a repro.c that was then made to repeat itself */
	struct reproducer_runs tried;
	struct text annotated_crash; /* its report with source lines, once they are looked up */
	size_t input_size;	     /* in operations, if the original is only a part of it */
	struct text origin;	     /* where the original came from, in a line */
};

/* Takes over the failure. */
struct finding finding_new(struct failure *failure);
void finding_free(struct finding *finding);

static inline const struct text *finding_console(const struct finding *finding)
{
	return finding->best.console.length ? &finding->best.console : &finding->original.console;
}

/* Looks up the source lines of a crash, which may take seconds. */
void finding_annotate(struct finding *finding, const struct target *target);
/* The kernel's report, with those lines if they are known. */
void finding_print_crash(const struct finding *finding, struct text *out);
void finding_emit(const struct finding *finding, struct text *out);
