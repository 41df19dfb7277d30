/* A campaign's folder, read back. It may be running, damaged, or a stranger's. */
#pragma once

#include "replay/finding/privacy.h"
#include "replay/finding/remains.h"
#include "replay/finding/shelves.h"
#include "replay/json/paths.h"

/* In the order in which they are shown. */
enum standing {
	STANDING_NEW,
	STANDING_ALREADY_THERE,
	STANDING_KNOWN,
	STANDING_FIXED,
	STANDING_ALLOWED,
	STANDING_UNCONFIRMED,
	STANDING_PENDING,
	STANDINGS,
};

struct standing_spec {
	const char *label, *shelf;
	const char *heading, *meaning;
};

extern const struct standing_spec standing_specs[STANDINGS];

struct saved_finding {
	json_t *entry;	 /* as summary.json has it, or would have */
	json_t *details; /* the rest of its finding.json, or NULL */
	enum standing standing;
	char *folder;	    /* NULL if its name could lead out of the campaign */
	struct text report; /* empty if it cannot be read */
	json_t *variants;   /* a list of their entries */
	struct text damage; /* what is wrong with the folder */
};

static inline bool saved_is_private(const struct saved_finding *finding)
{
	return json_flag_at(finding->entry, "private");
}

struct results {
	char *folder;
	json_t *summary;     /* an empty object if it cannot be read */
	struct text trouble; /* why it cannot */
	bool summary_is_damaged, is_running;
	VECTOR(struct saved_finding) findings; /* by standing */
};

/* False only if the folder is no campaign's. Then nothing is left to free. */
bool results_load(struct results *results, const char *folder, struct error *error);
void results_free(struct results *results);
size_t results_count(const struct results *results, enum standing standing);
void results_load_findings(struct results *results);

/* Passes on what was read from that path, if it is a campaign's. Else NULL sets the error. */
json_t *summary_check(json_t *summary, const char *path, struct error *error);
