/* Keeps a crash that has its finding from eating a job's time. */
#include <stdlib.h>

#include "fuzzer/campaign/job.h"

/* With the lock held. NULL while the crash has no finding. */
static struct suppression *suppression_for(struct campaign *campaign, const char *title)
{
	for_each(entry, &campaign->ledger.entries) {
		if (!entry->is_confirmed || !entry->symptom.is_crash ||
		    strcmp(entry->symptom.key, title) != 0 ||
		    suppressions_find(&campaign->suppressions, title))
			continue;

		char *folder = entry_folder(campaign, entry);
		struct operand finding;
		struct error ignored; /* its owner may have moved it away */

		if (operand_load(&finding, folder, &ignored)) {
			suppressions_add(&campaign->suppressions, title,
					 &finding.recording.program);
			operand_free(&finding);
		}
		free(folder);
	}
	return suppressions_find(&campaign->suppressions, title);
}

static void charge(struct campaign *campaign, const struct crash *crash, uint64_t time)
{
	if (!crash->title[0])
		return;
	pthread_mutex_lock(&campaign->lock);

	struct suppression *suppression = suppression_for(campaign, crash->title);
	if (suppression)
		suppression->time_lost += time;
	pthread_mutex_unlock(&campaign->lock);
}

void job_charge_run(struct job *job, const struct run *run, uint64_t time)
{
	/* The run after a crash has had to wait for a new guest. */
	charge(job->campaign, run->outcome == RUN_CRASHED ? &run->crash : &job->last_crash, time);
	job->last_crash = run->outcome == RUN_CRASHED ? run->crash : (struct crash){ 0 };
}

void job_suppress_crashes(struct job *job, struct numbered_program *next)
{
	struct campaign *campaign = job->campaign;

	pthread_mutex_lock(&campaign->lock);

	size_t length =
		suppressions_safe_length(&campaign->suppressions, &next->program,
					 (clock_now() - campaign->started) * campaign->jobs);
	campaign->shortened_programs += length < next->program.count;
	pthread_mutex_unlock(&campaign->lock);
	next->program.count = length;
	next->tail_at = MIN(next->tail_at, length);
}
