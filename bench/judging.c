/* What known failures add to the cost of judging a trace. Prints JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "replay/reproduce/failure.h"

enum {
	BLOCKS = 200,
	TURNS = 9,
};

/* Each block fails once with the first line, for one of four known bugs, and never with the second.
 */
static const struct {
	const char *before, *wrong, *right, *after;
} blocks[] = {
	{ "t0: open e0 breakpoint sample_period=50\nt0: mmap e0 1\n", "t0: period e0 10\n",
	  "t0: id e0\n", "t0: write 5\nt0: drain e0\nt0: munmap e0\nt0: close e0\n" },
	{ "t0: open e0 dummy disabled\nt0: open e1 breakpoint group=e0\n", "t0: id e0\n",
	  "t0: enable e0\n", "t0: close e0\nt0: write 5\nt0: read e1\nt0: close e1\n" },
	{ "t0: open e0 breakpoint\nt0: disable e0\n", "t0: modify e0 bp_len=9\n", "t0: id e0\n",
	  "t0: write 5\nt0: read e0\nt0: close e0\n" },
	{ "t0: open e0 dummy\n", "t0: open e1 breakpoint group=e0\n", "t0: open e1 breakpoint\n",
	  "t0: write 5\nt0: read e1\nt0: close e1\nt0: close e0\n" },
};

struct subject {
	size_t blocks, wrong_blocks;
	struct program program;
	struct run run;
	uint64_t fastest;
};

static void record(struct session *session, struct subject *subject)
{
	struct text text = { 0 };
	struct error error;

	text_add(&text, "perfidy program 1\n");
	for (size_t i = 0; i < subject->blocks; i++) {
		size_t kind = i % ARRAY_SIZE(blocks);

		text_add(&text, "%s%s%s", blocks[kind].before,
			 i >= subject->blocks - subject->wrong_blocks ? blocks[kind].wrong
								      : blocks[kind].right,
			 blocks[kind].after);
	}
	if (!program_parse(&subject->program, "the benchmark", &text, &error))
		exit(error_report(&error));
	error_set(&error, STATUS_NO_TARGET, "the program crashed the kernel");
	subject->run = session_run(session, &subject->program, &error);
	if (subject->run.outcome != RUN_TRACED)
		exit(error_report(&error));
	text_free(&text);
}

static size_t failed_operations(const struct features *features, const struct subject *subject)
{
	struct claims claims = claims_about(features, &subject->program, &subject->run.trace, NONE);
	size_t count = 0, last = 0;

	for_each(claim, &claims) {
		if (claim->op == last || claim_evaluate(claim, &subject->run.trace) != CLAIM_FAILS)
			continue;
		last = claim->op;
		count++;
	}
	free(claims.items);
	return count;
}

static void time_judging(const struct features *features, struct subject *subject)
{
	uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct verdict verdict = judge(features, &subject->program, &subject->run.trace);

	subject->fastest =
		MIN(subject->fastest ?: UINT64_MAX, clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
	if (first_new_violation(&verdict)) {
		fprintf(stderr, "a failure is new: %s\n", first_new_violation(&verdict)->key);
		exit(STATUS_FINDING);
	}
	verdict_free(&verdict);
}

int main(void)
{
	static struct subject subjects[] = {
		{ .blocks = BLOCKS },
		{ .blocks = BLOCKS, .wrong_blocks = BLOCKS / 10 },
		{ .blocks = BLOCKS, .wrong_blocks = BLOCKS },
		{ .blocks = BLOCKS / 10, .wrong_blocks = BLOCKS / 10 },
	};
	struct error error;
	struct target *target = target_new(&(struct target_options){ 0 }, &error);
	struct session *session = target ? session_new(target, &error) : NULL;

	if (!session)
		return error_report(&error);
	for_each_in_array(subject, subjects)
		record(session, subject);
	for (int turn = 0; turn < TURNS; turn++)
		for_each_in_array(subject, subjects)
			time_judging(session_features(session), subject);
	for_each_in_array(subject, subjects)
		printf("%c{\"operations\": %zu, \"failures\": %zu, \"milliseconds\": %.3f}",
		       subject == subjects ? '[' : ',', subject->program.count,
		       failed_operations(session_features(session), subject),
		       (double)subject->fastest / MILLISECOND);
	printf("]\n");
	session_delete(session);
	target_delete(target);
	return ferror(stdout);
}
