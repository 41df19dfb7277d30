/* What a campaign says while it runs. */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "fuzzer/campaign.h"
#include "fuzzer/terminal.h"

static void describe(const struct campaign *campaign, struct text *out)
{
	uint64_t now = clock_now(), seconds = (now - campaign->started) / SECOND;
	uint64_t programs = campaign->programs;
	size_t known = 0, unconfirmed = ledger_count(&campaign->ledger, false);

	text_add(out, "%" PRIu64 ":%02" PRIu64 "  ", seconds / 60, seconds % 60);
	if (!campaign->first_boot_ended) {
		text_add(out, "booting");
		return;
	}
	for_each_in_array(quirk, campaign->known)
		known += quirk->programs > 0;
	text_add(out, "%" PRIu64 " programs, %.0f/s  %zu new, %zu known", programs,
		 (double)programs * SECOND / (double)MAX(now - campaign->first_boot_ended, SECOND),
		 ledger_count(&campaign->ledger, true), known);
	if (unconfirmed)
		text_add(out, ", %zu unconfirmed", unconfirmed);
	if (campaign->triaging_jobs)
		text_add(out, "  minimizing a failure");
}

void status_show(struct campaign *campaign, bool is_terminal)
{
	struct text line = { 0 };

	describe(campaign, &line);
	terminal_show(stdout, text_string(&line), is_terminal);
	campaign->shows_status = is_terminal;
	text_free(&line);
}

void status_clear(struct campaign *campaign)
{
	if (campaign->shows_status)
		terminal_clear(stdout);
	campaign->shows_status = false;
}

void status_announce(struct campaign *campaign, const struct entry *entry)
{
	status_clear(campaign);
	printf("%s %s: %s\n", entry->is_confirmed ? "found" : "unconfirmed", entry->name,
	       entry->symptom.title);
	fflush(stdout);
}
