/* What an oracle promises, and what comes of holding a run to that. */
#pragma once

#include "model/blind.h"
#include "model/bug.h"
#include "program/claim.h"

enum {
	MAX_ORACLES = 64,
	MAX_CLAIMS = 4000, /* that are collected: each takes kilobytes, and lines of C */
};

/* One promise, as users see it. */
struct promise {
	const char *name, *promise, *source;
	uint64_t needs; /* bits of enum feature */
};

struct violation {
	/* The most general claim that fails. Its `oracle` and `complaint` stay while minimizing. */
	struct claim claim;
	int oracle; /* the most specific oracle that fails with it, which names the finding */
	int bug;    /* the known bug that excuses it, or NONE if it is new */
	const struct known_bug *returned;  /* that would, but the kernel should lack it; or NULL */
	const char *return_title;	   /* then */
	const struct feature_spec *broken; /* for want of which the call failed, or NULL */
	int64_t event; /* the operation that opened the one that it is about, or NONE */
	/* Oracle, claim, channel, source, target and last change of state: equal for duplicates. */
	char key[320];
	uint64_t grounds; /* of an `expect` line, which must stay while minimizing too; or 0 */
};

struct tally {
	uint64_t claims[MAX_ORACLES]; /* that could be evaluated */
	uint64_t undecided;	      /* claims whose premises did not hold */
	const char *untold;	      /* why an `expect` line has no answer, or NULL */
	uint64_t blind[BLIND_SPOT_COUNT];
	uint64_t calls, failed_calls;
	uint64_t perf_calls; /* successful system calls that open or act on events */
	/* Counts read from exact events in lockstep, and how many had one exact right answer. */
	uint64_t exact_reads, exact_reads_checked;
};
