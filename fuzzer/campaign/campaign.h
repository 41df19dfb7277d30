/* A campaign: what it was asked to do, and its parts. Each of those guards its own state. */
#pragma once

#include "fuzzer/campaign/budget.h"
#include "fuzzer/campaign/counts.h"
#include "fuzzer/campaign/feedback.h"
#include "fuzzer/campaign/findings.h"
#include "fuzzer/campaign/guests.h"
#include "fuzzer/campaign/pending.h"
#include "fuzzer/campaign/suppression.h"
#include "fuzzer/feedback/focus.h"
#include "generators/leads.h"
#include "replay/operand.h"

enum {
	STATE_VERSION = 1
};

/* None of it changes once the jobs have started. */
struct campaign {
	struct options options;
	const struct operand *given; /* one for each operand; NULL to generate programs */
	struct goal goal;
	struct leads leads;
	struct focus *focus; /* or NULL */
	struct kernels kernels;
	char *command; /* the arguments, less --new-kernel */
	unsigned jobs;
	bool is_resumed;
	bool is_a_part;		 /* of a command that sums up by itself */
	uint64_t numbers_before; /* that earlier runs began */

	struct workspace *workspace;
	struct budget *budget;
	struct counts *counts;
	struct feedback *feedback;
	struct guests *guests;
	struct findings *findings;
	struct pending *pending;
	struct suppressions *suppressions;
};

static inline bool campaign_can_resume(const struct campaign *campaign)
{
	return !campaign->kernels.other;
}

/* Makes the parts, in a folder whose path it takes over. */
void campaign_wire(struct campaign *campaign, char *folder);
void campaign_free(struct campaign *campaign); /* wired or not */

/* The flags that have to stay the same from run to run, each as it is written, or null. */
json_t *campaign_flags(const struct campaign *campaign);
void campaign_load_state(struct campaign *campaign, const json_t *state,
			 struct field_reader *reader);
bool campaign_save_state(const struct campaign *campaign, bool has_ended);
/* summary.json. The status line, the screen and the closing summary are views of it. */
json_t *campaign_summary(const struct campaign *campaign, bool is_final);
