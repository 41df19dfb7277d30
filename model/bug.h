/*
 * Known kernel bugs. Each is one record, in a file of model/bugs/ that bears its name. Its hooks
 * make the model predict what a kernel with the bug may do.
 */
#pragma once

#include "base/text.h"
#include "program/features.h"

#include BUG_LIST_PATH

/* The points at which the model calls a bug that it imitates. model/hook.h has the details. */
enum hook {
	BEFORE_OP,
	AFTER_OP,
	ON_SETTLE,
	ON_SWITCH_ON,
	ON_PROMOTE,
	ON_RESET,
	ON_CLONE,
	ON_CHILD_END,
	ON_HIT,
	ON_QUESTION,
	ON_FACT,
	HOOKS,
};

struct scene;

struct known_bug {
	const char *name, *symptom;
	const char *cause; /* in the kernel's source */
	bool is_gap;	   /* the kernel is consistent, and the manual may be what should change */

	/* Programs in corpus/known/, less ".txt". That of the bug's name is implied. */
	const char *other_witnesses[3];
	bool is_erratic; /* no number of runs is sure to show it */
	bool is_harmful; /* a witness may crash the kernel, or leave it broken */
	bool lingers;	 /* from earlier programs, so it needs no precondition */

	struct {
		const char *has, *lacks; /* stable releases that were tried, separated by spaces */
		const char *fixed_in;	 /* the first mainline release that surely lacks it */
	} releases;
	struct {
		const char *commit, *subject;
	} fix;		       /* upstream's; either may be NULL */
	const char *trial_fix; /* what kernel/fixes/NAME.fix does, and how it fared */
	const char *notes;     /* in Markdown */

	/* Its titles, if it is a crash. The first is NULL if its witness shows a wrong value. */
	const char *crashes[3];
	const struct known_bug *follows; /* whose precondition is that of this crash */
	uint64_t withholds;		 /* bits of enum feature, if it is that they do not work */
	/* Each says whether the bug's precondition held. With none, the bug excuses no value. */
	bool (*on[HOOKS])(struct scene *scene);
};

/* model/bugs.mk lists the files of model/bugs/ in KNOWN_BUGS. */
#define DECLARE_BUG(name) extern const struct known_bug name;
#define NUMBER_BUG(name) name##_index,
KNOWN_BUGS(DECLARE_BUG)
enum {
	KNOWN_BUGS(NUMBER_BUG) KNOWN_BUG_COUNT
};

extern const struct known_bug *const known_bugs[KNOWN_BUG_COUNT];

#define for_each_bug(bug) for (int bug = 0; (bug) < KNOWN_BUG_COUNT; (bug)++)

struct bug_set {
	bool has[KNOWN_BUG_COUNT];
};

int bug_named(const char *name);	 /* NONE if there is none */
int bug_of_witness(const char *witness); /* likewise */
/* NULL past the last. */
const char *bug_witness(const struct known_bug *bug, size_t nth);

enum bug_standing {
	BUG_EXPECTED, /* only such a bug excuses anything */
	BUG_ABSENT,   /* its witnesses pass */
	/* The kernel should lack it. */
	BUG_MENDED,
	BUG_NOT_IN_BASELINE,
};

/* What the profile's evidence and the record's releases come to. */
enum bug_standing bug_standing(const struct features *features, const struct known_bug *bug);

static inline bool should_lack(const struct features *features, const struct known_bug *bug)
{
	return bug_standing(features, bug) >= BUG_MENDED;
}

/* For a bug that the kernel should lack: "NAME is back", or "the baseline lacks NAME". */
const char *bug_return_title(const struct features *features, const struct known_bug *bug);
/* Why the kernel should lack it, and the fix that was lost: one sentence, with no line end. */
void bug_print_return(const struct features *features, const struct known_bug *bug,
		      struct text *out);
/* Upstream's fix, if the record has one. */
bool bug_print_fix(const struct known_bug *bug, struct text *out);
