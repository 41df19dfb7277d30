/* The kernel of --baseline: does it show a failure too, and what does it show that has gone? */
#pragma once

#include "replay/finding/expected.h"
#include "replay/json/paths.h"
#include "replay/reproduce/reproduction.h"

enum answer_kind {
	ANSWER_UNASKED, /* or the asking was cut short */
	ANSWER_SHOWS,
	ANSWER_PASSES,
	ANSWER_CANNOT_TELL,
	ANSWERS,
};

extern const char *const answer_words[ANSWERS];

struct answer {
	enum answer_kind kind;
	struct rate rate;
	char reason[240]; /* why it cannot tell */
};

/*
 * Runs the programs on a guest like `model`, until they show the symptom or are unlikely to.
 * `rate` is how often they show it where they were found.
 */
struct answer baseline_ask(const struct session *model, const struct log *programs,
			   const struct symptom *symptom, struct rate rate);
/* The same for a finding's folder. */
struct answer baseline_ask_folder(const struct session *model, const char *folder,
				  const struct symptom *symptom, struct rate rate);

/*
 * Adds the expected findings and built-in tests that fail on the baseline alone, each as its `name`
 * and `title`. False if it was cut short.
 */
bool baseline_find_fixes(const struct session *baseline, const struct session *kernel,
			 const struct expected *expected, json_t *fixes);
/* A new list, in which those of known bugs are replaced by what the profile says. */
json_t *fixes_with_profile(const json_t *fixes, const struct features *kernel);
