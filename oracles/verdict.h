/* Judges a run: follows it with the model, gathers the oracles' claims, and evaluates them. */
#pragma once

#include "model/quirk.h"
#include "model/situation.h"
#include "program/claim.h"

enum {
	MAX_ORACLES = 64
};

/* One promise, as users see it. */
struct promise {
	const char *name, *promise, *source;
	uint64_t needs; /* bits of enum feature */
};

/* Oracles are numbered from 0. kernel.crash and kernel.hang are among them. */
int oracle_count(void);
const struct promise *oracle_promise(int oracle);
bool oracle_applies(int oracle, const struct features *features);
int oracle_named(const char *name); /* NONE if there is none */

struct quirk_spec {
	const char *name, *effect;
	const char *cause;	 /* in the kernel's source */
	bool is_erratic;	 /* on one kernel, it predicts rightly on some occasions only */
	const char *crash;	 /* its title, if the bug is one */
	const char *arm64_crash; /* if it has another there */
};

extern const struct quirk_spec quirk_specs[QUIRKS];

struct failure {
	/* The most general claim that fails. Its `oracle` and `complaint` stay while minimizing. */
	struct claim claim;
	int oracle; /* the most specific oracle that fails with it, which names the finding */
	int quirk;  /* the known bug that explains it, or NONE if it is new */
	/* Oracle, claim, channel, source, target and last change of state: equal for duplicates. */
	char key[320];
};

struct tally {
	uint64_t claims[MAX_ORACLES]; /* that could be evaluated */
	uint64_t undecided;	      /* claims whose premises did not hold */
	uint64_t calls, failed_calls;
	uint64_t perf_calls; /* successful system calls that open or act on events */
	/* Counts read from exact events in lockstep, and how many had one exact right answer. */
	uint64_t exact_reads, exact_reads_checked;
};

struct verdict {
	VECTOR(struct failure) failures; /* in the order of the program */
	struct tally tally;
	struct situations situations;
};

/* Pure, and safe in any thread. A trace that returned counts one claim for each kernel.* oracle. */
struct verdict judge(const struct features *features, const struct program *program,
		     const struct trace *trace);
/* The known bug that has this title (any, for NULL) and whose precondition may be met, or NONE. */
int judge_crash(const struct features *features, const struct program *program, const char *title);
void verdict_free(struct verdict *verdict);
void tally_add(struct tally *total, const struct tally *more);

struct claims {
	struct claim *items;
	size_t count, capacity;
};

/* All that a sound kernel promises of a run, or what one oracle does. The caller frees `items`. */
struct claims claims_about(const struct features *features, const struct program *program,
			   const struct trace *trace, int oracle_or_none);
