/* What a campaign learns of its kernels by booting them: their profiles, and what has been fixed.
 */
#pragma once

#include "fuzzer/campaign/hole.h"
#include "fuzzer/campaign/kernels.h"
#include "fuzzer/profile/profile.h"
#include "replay/reproduce/pair.h"

struct guests;

struct guests *guests_new(const struct kernels *kernels, const struct expected *known);
void guests_delete(struct guests *guests);

/* A session whose catalog has all of the guest's hardware events. NULL sets the error. */
struct session *guests_boot(const struct target *target, struct error *error);
/* Before the jobs start. Takes the baseline's profile, and leaves no guest running. */
bool guests_try_baseline(struct guests *guests, struct error *error);
/* Without a guest: the jobs make theirs like it. NULL if there is none. */
const struct session *guests_baseline(const struct guests *guests);
/* For a finding's details: the kernel that answers for one met on that side, or null. */
json_t *guests_describe_baseline(struct guests *guests, enum side side);

/* Gives a job's sessions their profiles. The first to ask gets the witnesses' failures, unless that
 * is NULL. */
bool guests_profile(struct guests *guests, struct reproduction *repro, struct failures *failures);
/* A job is ready to run programs. True for the first. */
bool guests_note_ready(struct guests *guests);
/* Of this run or an earlier one. Without a release if there has been none. */
struct features guests_features(struct guests *guests);
/* The known bugs that the kernel is not, or no longer, expected to lack. A baseline that boots is
 * asked instead. */
struct bug_set guests_expected_bugs(const struct guests *guests);

bool guests_lack_hole(struct guests *guests);
void guests_note_hole(struct guests *guests, struct hole hole);

/* Whether fixes have yet to be sought, for these kernels and flags. */
bool guests_owe_fixes(struct guests *guests);
void guests_seek_fixes(struct guests *guests, const struct session *kernel,
		       struct workspace *workspace);

/* It drops what held only for other kernels. */
void guests_load(struct guests *guests, const json_t *state, struct field_reader *reader);
void guests_save(struct guests *guests, json_t *state);
void guests_sum_up(struct guests *guests, json_t *summary);
