/* A campaign's findings: its ledger, kept in step with their folders. */
#pragma once

#include <string.h>

#include "fuzzer/campaign/workspace.h"
#include "fuzzer/ledger/ledger.h"
#include "replay/json/paths.h"

struct goal {
	struct expected known;
	const char *hunted; /* the title of --until, or NULL */
	bool stops_on_finding;
	bool admits_all; /* each program was named by the user */
};

static inline bool goal_hunts(const struct goal *goal, const struct symptom *symptom)
{
	return goal->hunted && symptom->is_crash && strcmp(symptom->key, goal->hunted) == 0;
}

struct findings;

struct findings *findings_new(struct workspace *workspace, const struct goal *goal);
void findings_delete(struct findings *findings);
/* Whether it has what the campaign was to stop at. */
bool findings_are_enough(struct findings *findings);

/* As the ledger's functions of these names. */
bool findings_admit(struct findings *findings, const struct symptom *seen, uint64_t work_time);
void findings_readmit(struct findings *findings, const struct symptom *seen);
void findings_put_off(struct findings *findings, const struct symptom *seen, uint64_t time_spent);
/* The folder of a finding that is due for more minimizing, to be freed; or NULL. */
char *findings_take_unfinished(struct findings *findings, uint64_t work_time, size_t *index);
/* `better` is NULL if nothing came of it. */
void findings_restate(struct findings *findings, size_t index, const struct entry *better,
		      uint64_t time_spent);
bool findings_know(struct findings *findings, const struct finding *finding);

/* A failure that was admitted, and has been worked on. */
struct filing {
	struct finding *finding;
	const struct target *target;
	struct entry entry; /* without a name if the findings know it */
	json_t *baseline;   /* that gave the entry's answer */
	uint64_t time_spent;
};

/* Counts it, or saves it as a finding or a variant. False if its folder could not be put in place.
 */
bool findings_file(struct findings *findings, const struct filing *filing);
/* Moves a whole folder to its shelf, where its name may change. False if it adds nothing. */
bool findings_adopt(struct findings *findings, const char *folder, struct entry *entry,
		    json_t *baseline);

/* Whether a baseline would have to be asked about some. */
bool findings_have_questions(struct findings *findings);
void findings_ask(struct findings *findings, const struct session *model, json_t *baseline);

/* With the folders that were finished after the state was saved. It writes nothing. */
void findings_load(struct findings *findings, const json_t *state, struct field_reader *reader);
/* Before the jobs start, since --known and --baseline may differ from one run to the next. */
void findings_relabel(struct findings *findings, bool is_same_baseline,
		      const struct bug_set *expected);
void findings_save(struct findings *findings, json_t *state);
void findings_sum_up(struct findings *findings, json_t *summary);
