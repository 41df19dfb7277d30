/* A failure in pending/: saved as soon as it is seen, so that a later run can take it up. */
#pragma once

#include "fuzzer/campaign/campaign.h"

/* Where and when a failure was first seen. */
struct milestone {
	uint64_t number; /* of its program */
	uint64_t time, programs;
};

/*
 * Writes a finding's files into the scratch folder, with one more of the caller's, whose text it
 * empties. The path is to be freed; NULL has ended the campaign.
 */
char *finding_stage(struct campaign *campaign, const struct finding *finding,
		    const struct target *target, const char *name, struct text *text);

/* Returns when the disk has it. The path is to be freed; NULL has ended the campaign. */
char *pending_save(struct campaign *campaign, const struct finding *finding,
		   const struct target *target, const struct milestone *seen_at);

enum pending_state {
	PENDING_LOADED,
	PENDING_EXPLAINED, /* its trace is whole, and this perfidy finds nothing new in it */
	PENDING_DAMAGED,   /* the error says how; running its program did not make up for it */
};

enum pending_state pending_load(const char *folder, struct reproduction *repro,
				struct failure *failure, struct milestone *seen_at,
				struct error *error);
void pending_remove(struct campaign *campaign, const char *folder);
/* Moves it to lost/, and says so. */
void pending_set_aside(struct campaign *campaign, const char *folder, const char *reason);
/* Removes pending/ itself, if it is empty. */
void pending_tidy(struct campaign *campaign);
