/* What a campaign's programs have come to, with examples; and the numbers of those still to run. */
#pragma once

#include "fuzzer/campaign/numbers.h"
#include "fuzzer/campaign/workspace.h"
#include "fuzzer/profile/closing.h"
#include "fuzzer/store/counters.h"
#include "replay/json/paths.h"
#include "replay/reproduce/compare.h"

struct counts;

struct counts *counts_new(struct workspace *workspace, struct numbers plan);
void counts_delete(struct counts *counts);

bool counts_take_number(struct counts *counts, uint64_t *number);
void counts_owe_number(struct counts *counts, uint64_t number);
bool counts_have_numbers_left(struct counts *counts);

/* Returns the new value. */
uint64_t counts_add(struct counts *counts, enum counter counter, uint64_t amount);
/* Adds one, and in the same step sees to it that the number is never handed out again. */
uint64_t counts_add_program(struct counts *counts, enum counter counter, uint64_t number,
			    bool is_untuned);
void counts_add_tally(struct counts *counts, const struct tally *tally);
void counts_add_contrast(struct counts *counts, const struct contrast *contrast);
void counts_add_ending(struct counts *counts, const struct recording *recording, uint64_t number);
/* These two keep the shortest program for each known bug, and each feature that explains one. */
void counts_add_known(struct counts *counts, const struct program *program, int bug, int oracle);
void counts_add_explained(struct counts *counts, const struct program *program, uint64_t number,
			  const char *feature);
/* Crashes that both kernels of a diff have alike. The list is for when the jobs have ended. */
void counts_note_shared(struct counts *counts, const struct symptom *symptom);
const struct closing *counts_shared(const struct counts *counts);
/* The programs so far ran on another kernel. */
void counts_change_kernel(struct counts *counts);

enum {
	KEPT_EXAMPLES = 5 /* of each kind of program that is no finding */
};

void counts_load(struct counts *counts, const json_t *state, struct field_reader *reader);
void counts_save(struct counts *counts, json_t *state);
/* It comes last, since the history takes this moment from the rest of the summary. */
void counts_sum_up(struct counts *counts, const struct features *features, json_t *summary);
