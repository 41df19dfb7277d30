#include "fuzzer/commands/minimize_progress.h"

#include <stdio.h>

#include "fuzzer/campaign/status.h"

#define STEP (50 * MILLISECOND)
#define TERMINAL_EVERY (250 * MILLISECOND)
/* In a pipe: when the size has changed, and otherwise. */
#define NEWS_EVERY (2 * SECOND)
#define PLAIN_EVERY (30 * SECOND)

static void describe(const struct progress *progress, struct text *out)
{
	static const char *const doing[] = {
		[STAGE_SEARCHING] = "looking for the failure",
		[STAGE_CONFIRMING] = "running it again",
		[STAGE_FINDING_CULPRITS] = "finding the guilty programs",
		[STAGE_SHRINKING] = "shrinking",
		[STAGE_TRYING_REPRODUCER] = "trying repro.c",
	};
	const struct reproduction *repro = progress->repro;
	size_t programs = repro->best_programs;

	text_add(out,
		 "%s  %s: ", status_clock((double)(clock_now() - progress->started) / SECOND).text,
		 doing[repro->stage]);
	if (programs > 1)
		text_add(out, "%zu programs, ", programs);
	text_add(out, "%zu operations; %zu runs", (size_t)repro->best_operations,
		 (size_t)repro->runs);
}

static void *report(void *context)
{
	struct progress *progress = context;
	bool redraws = terminal_redraws(stderr);
	uint64_t said_at = clock_now();
	size_t said_size = 0;

	for (; !progress->is_over; clock_sleep(STEP)) {
		size_t size = progress->repro->best_operations;
		uint64_t every = size == said_size ? PLAIN_EVERY : NEWS_EVERY;
		AUTO(text) line = { 0 };

		if (clock_now() - said_at < (redraws ? TERMINAL_EVERY : every))
			continue;
		describe(progress, &line);
		if (!redraws)
			fprintf(stderr, "%s\n", line.data);
		else if (terminal_is_ours(stderr))
			terminal_draw(stderr, line.data, terminal_window(stderr));
		said_at = clock_now();
		said_size = size;
	}
	if (redraws && terminal_is_ours(stderr))
		terminal_erase(stderr);
	return NULL;
}

void progress_start(struct progress *progress)
{
	if (pthread_create(&progress->thread, NULL, report, progress) != 0)
		progress->is_over = true;
}

void progress_stop(struct progress *progress)
{
	if (!atomic_exchange(&progress->is_over, true))
		pthread_join(progress->thread, NULL);
}
