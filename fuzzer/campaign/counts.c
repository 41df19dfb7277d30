/* Counts a campaign's programs, and keeps examples of some. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzzer/campaign/campaign.h"

bool campaign_take_number(struct campaign *campaign, uint64_t *number)
{
	pthread_mutex_lock(&campaign->lock);

	bool is_taken = numbers_take(&campaign->numbers, number);
	pthread_mutex_unlock(&campaign->lock);
	return is_taken;
}

void campaign_count_program(struct campaign *campaign, uint64_t *count,
			    const struct numbered_program *ran)
{
	pthread_mutex_lock(&campaign->lock);
	++*count;
	campaign->untuned_programs += ran->program.is_untuned;
	numbers_finish(&campaign->numbers, ran->number);
	pthread_mutex_unlock(&campaign->lock);
}

void campaign_keep(struct campaign *campaign, const char *shelf, const char *name,
		   struct text *text)
{
	char *folder = format("%s/%s", campaign->folder, shelf), *file = format("%s.txt", name);
	struct error error;

	if (!scratch_write(&campaign->scratch, folder, file, text, IN_DUE_COURSE, &error))
		campaign_fail_to_write(campaign, &error);
	free(folder);
	free(file);
}

void campaign_count_known(struct campaign *campaign, const struct program *program, int bug,
			  int oracle)
{
	struct known *known = &campaign->known[bug];
	struct program labelled = *program;
	struct text text = { 0 };

	if (known->programs++ && known->shortest <= program->count)
		return;
	known->shortest = program->count;
	snprintf(labelled.check, sizeof(labelled.check), "%s", oracle_promise(oracle)->name);
	program_print(&labelled, &text);
	campaign_keep(campaign, "known", known_bugs[bug]->name, &text);
}

void campaign_count_ending(struct campaign *campaign, const struct features *features,
			   const struct numbered_program *next, const struct trace *trace)
{
	uint32_t ending = trace->header.ending;

	if (campaign->endings[ending]++ >= KEPT_EXAMPLES || ending == ENDING_COMPLETE)
		return;

	struct recording recording = { *features, next->program, *trace };
	char *name = format("%s-%" PRIu64, ending_names[ending], next->number);
	struct text text = { 0 };

	recording_print(&recording, &text);
	campaign_keep(campaign, "unfinished", name, &text);
	free(name);
}
