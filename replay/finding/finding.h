/* A failure, what has been learnt about it, and its folder. docs/campaigns.md has the format. */
#pragma once

#include "replay/reproduce/attempt.h"
#include "replay/reproduce/failure.h"

enum shrinking {
	SHRINKING_NOT_BEGUN,
	SHRINKING_CUT_SHORT,
	SHRINKING_DONE,
};

struct finding {
	struct failure original, best;
	struct rate rate;    /* of the best program, when it is run again */
	bool is_confirmed;   /* it came back on a fresh boot */
	struct log culprits; /* if it did not come back alone: the programs with which it did */
	bool needs_culprits; /* joined into one program, they did not show it */
	enum shrinking shrinking;
	struct rate single_try_rate;   /* of a repro.c that was then made to repeat itself */
	struct rate reproducer_rate;   /* no runs if repro.c was not tried */
	unsigned reproducer_undecided; /* runs in which it could not tell */
	struct rate other_passes;    /* of a difference: runs in which repro.c exits 0 on the other
					kernel */
	struct text annotated_crash; /* its report with source lines, once they are looked up */
	struct text reproducer_trouble; /* why it was not tried */
	size_t input_size;		/* in operations, if the original is only a part of it */
	struct text baseline; /* what that did, with no subject; empty if none was asked */
	bool is_fixed;	      /* `diff` met it on the other kernel, and the first lacks it */
	struct text origin;   /* where the original came from, in a line */
};

/* Takes over the failure. */
struct finding finding_new(struct failure *failure);
void finding_free(struct finding *finding);
size_t finding_original_size(const struct finding *finding); /* in operations */

/* In part of a line: the release, the architecture, the fault and what was appended. */
void kernel_describe(const struct features *features, const struct target *target,
		     struct text *out);

/* Looks up the source lines of a crash, which may take seconds. */
void finding_annotate(struct finding *finding, const struct target *target);
void finding_emit(const struct finding *finding, struct text *out);
void finding_report(const struct finding *finding, const struct target *target, struct text *out);
/* For a baseline that was asked after the report was saved. False if that is no report. */
bool finding_report_set_baseline(struct text *report, const char *words);
/* Creates the folder if need be, and replaces each file atomically. */
bool finding_save(const struct finding *finding, const struct target *target, const char *folder,
		  struct error *error);
