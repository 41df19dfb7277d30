/* One run in which something went wrong, and what makes another run's failure the same. */
#pragma once

#include "oracles/verdict.h"
#include "replay/reproduce/session.h"

/* Which kernel breaks a promise, where two differ. */
enum blame {
	BLAME_THIS,
	BLAME_OTHER,
	BLAME_OLD, /* a known bug, or a failure of both, came first */
	BLAME_NEITHER,
};

struct symptom {
	bool is_crash, is_hang; /* a hang is a crash too */
	int oracle;		/* that names it; NONE for a difference between two kernels */
	int bug;		/* NONE if it is new */
	const struct known_bug *returned; /* that explains a new one, but should be gone; or NULL */
	enum blame blame;		  /* of a difference */
	/* The same while it is minimized: the claim's oracle and complaint, or a crash's title. */
	char kind[320];
	char title[320];
	char key[320]; /* equal for duplicates */
};

struct failure {
	struct symptom symptom;
	struct recording recording; /* a crash leaves its trace empty */
	struct claim claim;	    /* unless it is a crash */
	struct text console;
	size_t crash_offset; /* in the console */
	struct log history;  /* what the guest had run, this program last; may be empty */
	struct {
		const struct target *target;
		struct features features;
		struct trace trace;
		const struct promise *broken; /* what it keeps and this one does not, or NULL */
	} other;			      /* of a difference: the other kernel's run */
};

struct failures {
	struct failure *items;
	size_t count, capacity;
};

static inline bool symptom_is_difference(const struct symptom *symptom)
{
	return symptom->oracle == NONE;
}

/* The known bug that it is, excused or not; or NONE. */
static inline int symptom_bug(const struct symptom *symptom)
{
	return symptom->returned ? bug_named(symptom->returned->name) : symptom->bug;
}

const struct promise *symptom_promise(const struct symptom *symptom);

struct symptom symptom_of_violation(const struct violation *violation, const struct trace *trace);
/* As crash_read_file(), for which the name of a known crash may stand. That has no report. */
bool crash_read_operand(const char *operand, struct crash *crash, struct text *report,
			struct error *error);
struct symptom symptom_of_crash(const struct crash *crash);
/* Says whether a crash is a known bug, or one that is back. Its key stays the crash's title. */
void symptom_judge_crash(struct symptom *symptom, const struct features *features,
			 const struct program *program);
bool symptom_same(const struct symptom *a, const struct symptom *b);
/* Whether the kernel that showed it is of no further use. */
bool symptom_spoils_guest(const struct symptom *symptom);
bool verdict_spoils_guest(const struct verdict *verdict);
/* For a folder: the oracle, and a short hash of the key. The caller frees it. */
char *symptom_name(const struct symptom *symptom);

/* These copy what they are given, and make the program's `check` the oracle, if any. */
struct failure failure_of_violation(const struct features *features, const struct program *program,
				    const struct trace *trace, const struct violation *violation);
struct failure failure_of_crash(const struct session *session, const struct program *program,
				const struct run *run);
struct failure failure_copy(const struct failure *failure);
void failure_free(struct failure *failure);
void failures_free(struct failures *failures);
/* Frees `*old`, and moves `*fresh` there. */
void failure_replace(struct failure *old, struct failure *fresh);

/* The first that no bug explains, or NULL. */
const struct violation *first_new_violation(const struct verdict *verdict);

/* That one, or else the first of all, or NULL. */
static inline const struct violation *chief_violation(const struct verdict *verdict)
{
	return first_new_violation(verdict)
		       ?: verdict->violations.count ? verdict->violations.items
						    : NULL;
}

#define KEY_JOINT " | "
#define BROKEN_KEY "feature" KEY_JOINT "%s" KEY_JOINT "broken"

/* Whether two keys have the same oracle and complaint, or are the same crash's title. */
bool keys_agree(const char *a, const char *b);
bool key_is_crash(const char *key);
/* Of the key of a wrong result by which a bug is back; NONE for any other. */
int bug_of_key(const char *key);
