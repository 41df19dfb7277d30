/* Completes what a guest says of itself to a kernel profile. docs/profile.md has the rules. */
#pragma once

#include "replay/finding/expected.h"
#include "replay/reproduce/failure.h"

struct profiling {
	const struct expected *known;	 /* what --known names, or NULL */
	const struct features *baseline; /* its complete profile, or NULL */
	bool is_baseline;		 /* it is judged as the other kernel will be */
	bool is_compared;		 /* with another kernel: harmful witnesses run too */
	bool only_recalls;		 /* no witness runs; a later call may run them */
	struct failures *findings;	 /* gets the witnesses' new failures, unless it is NULL */
};

/*
 * Runs the witnesses, or recalls what they showed, and leaves the result in session_features().
 * The session must be idle. False if it was interrupted, or no guest could be had.
 */
bool kernel_profile_complete(struct session *session, struct profiling how, struct error *error);

/* All that a stored trace's profile gets. */
void kernel_profile_accept(struct features *features, const struct expected *known);
/* Notes which known bugs the baseline has, and which it lacks. */
void kernel_profile_compare(struct features *features, const struct features *baseline);
/* For a stored trace that is run again: the kernel should lack what its baseline lacked. */
void kernel_profile_inherit(struct features *features, const struct features *stored);
/* By its release and this baseline, which may be NULL, whatever it was told before. */
bool kernel_should_lack(const struct features *kernel, const struct features *baseline, int bug);

enum bug_change {
	CHANGE_NONE, /* neither kernel shows it; without a baseline, the kernel does not */
	CHANGE_NOT_CHECKED,
	CHANGE_ALREADY_THERE,
	CHANGE_FIXED,
	CHANGE_BACK,
};

/* What the witnesses say of a known bug. Without a baseline, the record stands in for it. */
enum bug_change kernel_profile_change(const struct features *kernel, int bug);
