/*
 * The programs that are worth mutating. Each mark belongs to the quickest program that reached it,
 * and a program with none is dropped. It reads no clock and takes no lock.
 */
#pragma once

#include "base/random.h"
#include "fuzzer/feedback/reach.h"
#include "program/log.h"

enum {
	MAX_CORPUS_ENTRIES = 4000
};

struct corpus_entry {
	struct log packed; /* one program */
	uint64_t id;	   /* never given twice */
	uint64_t cost;	   /* of one run, in nanoseconds */
	uint64_t spent;	   /* on its mutants, by that measure */
	uint32_t marks;	   /* that it owns; 0 for an empty place */
	bool has_been_compared;
	struct coverage compared;
};

/* All zeroes is an empty one. */
struct corpus {
	VECTOR(struct corpus_entry) places;
	size_t count;
	uint16_t *owners; /* by mark: its place, plus one */
	uint64_t last_id;
	/* Optional. Hears of each program that an offer adds, and of all the marks that it owns. */
	void (*admitted)(void *context, const struct corpus_entry *entry,
			 const struct marks *owned);
	void *context;
};

/* Keeps a copy if the program reached something new, or reached something much sooner. */
bool corpus_offer(struct corpus *corpus, const struct program *program, const struct marks *marks,
		  uint64_t cost);

/* Adds a program as it was admitted before, with the id, the cost and the time spent of `traits`.
 */
void corpus_restore(struct corpus *corpus, const struct program *program, const struct marks *owned,
		    const struct corpus_entry *traits);
/* The marks of each place. The caller frees their items, and the array. */
struct marks *corpus_owned_marks(const struct corpus *corpus);
struct corpus corpus_copy(const struct corpus *corpus); /* without the comparisons */

/* These are good until the next offer; NULL if there is none. */
struct corpus_entry *corpus_any(struct corpus *corpus, struct random *random);
/* One that has had little time, which is charged for a run. */
struct corpus_entry *corpus_next(struct corpus *corpus, struct random *random);
struct corpus_entry *corpus_find(struct corpus *corpus, uint64_t id);

/* As a log of programs. */
void corpus_print(const struct corpus *corpus, struct text *out);
void corpus_free(struct corpus *corpus);
