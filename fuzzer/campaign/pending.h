/* The failures in pending/: each is saved as soon as it is seen, so that a later run can take it
 * up. */
#pragma once

#include "fuzzer/campaign/workspace.h"
#include "replay/finding/finding.h"
#include "replay/reproduce/reproduction.h"

/* Where and when a failure was first seen. */
struct milestone {
	uint64_t number; /* of its program */
	uint64_t time, programs;
};

struct pending;

struct pending *pending_new(struct workspace *workspace);
void pending_delete(struct pending *pending);
/* The folder of one that an earlier run left, to be freed; or NULL. */
char *pending_take_leftover(struct pending *pending);

/* Returns when the disk has it. The path is to be freed; NULL has ended the campaign. */
char *pending_save(struct pending *pending, const struct finding *finding,
		   const struct target *target, const struct milestone *seen_at);
/* Saves that it is confirmed. */
void pending_update(struct pending *pending, const char *folder, const struct finding *finding,
		    const struct target *target, const struct milestone *seen_at);
void pending_remove(struct pending *pending, const char *folder);
/* Moves it to lost/, and says so. */
void pending_set_aside(struct pending *pending, const char *folder, const char *reason);

enum pending_state {
	PENDING_LOADED,
	PENDING_EXPLAINED, /* its trace is whole, and this perfidy finds nothing new in it */
	PENDING_DAMAGED,   /* the error says how; running its program did not make up for it */
};

enum pending_state pending_load(const char *folder, struct reproduction *repro,
				struct failure *failure, struct milestone *seen_at,
				struct error *error);
