/*
 * Lets afl-fuzz keep the corpus and choose from it. The job still runs and judges each program.
 *
 * afl-fuzz waits for each run, and repeats every new one several times. So that the guest neither
 * idles nor repeats, a request for a mutant puts a child of that parent into the job's pipeline,
 * and is answered with the program that has just left it, whose map is known.
 */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "base/file.h"
#include "fuzzer/campaign/job.h"
#include "fuzzer/engines/afl_channel.h"
#include "fuzzer/engines/afl_process.h"
#include "fuzzer/engines/engines.h"
#include "generators/mutate.h"

EMBED(mutator_library, AFL_MUTATOR_PATH);

enum {
	SEEDS = 4,
	GENERATED_PERCENT = 60, /* of what the mutator gives */
	CHECK_MILLISECONDS = 100,
};

struct outcome {
	struct text text; /* the program */
	uint8_t map[AFL_MAP_SIZE];
};

struct afl {
	struct afl_process fuzz;
	struct random random;
	struct text parts[2]; /* of the latest request */
	struct outcome outcomes[2];
	struct outcome *known;	/* what afl-fuzz has been given, or has had run */
	struct outcome *latest; /* what it gets next; its text is empty if there is nothing */
	bool is_run_owed;	/* it waits for a run of a seed, or of an earlier queue's entry */
	uint64_t owed_number;
};

static bool is_available(struct error *error)
{
	return command_exists("afl-fuzz") ||
	       no_target(error, "--engine afl needs afl-fuzz: install the package afl++");
}

static bool write_seeds(struct job *job, struct error *error)
{
	struct afl *afl = job->engine_state;
	AUTO_FREE char *folder = format("%s/seeds", afl->fuzz.folder);

	for (int i = 0; i < SEEDS; i++) {
		AUTO(program) program = job_generate(job, random_next(&afl->random));
		AUTO_FREE char *name = format("seed-%d.txt", i);
		struct text text = { 0 };

		program_print(&program, &text);
		if (!save_text(folder, name, &text, error))
			return false;
	}
	return true;
}

/* afl-fuzz gives up on a target whose map is empty. */
static void draw_map(struct outcome *outcome, const struct marks *marks)
{
	memset(outcome->map, 0, sizeof(outcome->map));
	outcome->map[0] = 1;
	if (marks)
		for_each(mark, marks)
			outcome->map[*mark % AFL_MAP_SIZE] = 1;
}

static bool start(struct job *job, struct error *error)
{
	struct afl *afl = job->engine_state = allocate(sizeof(*afl));
	const struct campaign *campaign = job->campaign;

	afl->fuzz = afl_process_new(
		format("%s/afl/%u", workspace_folder(campaign->workspace), job->number));
	/* A resumed campaign must not make the same choices again. */
	afl->random = random_new(~campaign->options.seed, campaign->numbers_before + job->number);
	afl->known = &afl->outcomes[0];
	afl->latest = &afl->outcomes[1];
	draw_map(afl->known, NULL);
	return (afl_process_has_queue(&afl->fuzz) || write_seeds(job, error)) &&
	       afl_process_start(&afl->fuzz, mutator_library, EMBEDDED_SIZE(mutator_library),
				 (uint32_t)random_next(&afl->random), error);
}

static bool give_up(struct job *job)
{
	const struct afl *afl = job->engine_state;

	job->repro.has_failed = true;
	return no_target(&job->repro.error, "afl-fuzz has ended; see %s/log.txt", afl->fuzz.folder);
}

static bool await_request(struct job *job, struct afl_header *header)
{
	struct afl *afl = job->engine_state;
	int channel = afl->fuzz.channel;

	while (poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, CHECK_MILLISECONDS) <= 0)
		if (job_is_over(job))
			return false;
	if (!channel_read(channel, header, sizeof(*header)))
		return give_up(job);
	for (int i = 0; i < 2; i++) {
		uint32_t size = header->sizes[i];

		text_truncate(&afl->parts[i], 0);
		if (size > AFL_LONGEST_TEXT ||
		    !channel_read(channel, text_extend(&afl->parts[i], size), size))
			return give_up(job);
	}
	return true;
}

/* If afl-fuzz has gone, the next request will show that. */
static void answer(const struct afl *afl, const void *bytes, size_t size)
{
	channel_send(afl->fuzz.channel, (struct afl_header){ .sizes = { (uint32_t)size } }, bytes,
		     NULL);
}

/* Empty if the text is none, as when somebody has put a file into its queue. */
static struct program parse(const struct text *text)
{
	struct program program;
	struct error ignored;

	return program_parse(&program, "afl-fuzz", text, &ignored) ? program
								   : (struct program){ 0 };
}

static struct program breed(struct job *job, uint64_t number)
{
	struct afl *afl = job->engine_state;
	AUTO(program) parent = { 0 }, donor = { 0 };

	if (!random_percent(&afl->random, GENERATED_PERCENT)) {
		parent = parse(&afl->parts[0]);
		donor = parse(&afl->parts[1]);
	}
	if (!parent.count)
		return job_generate(job, number);
	return mutate(session_features(job->repro.session), &job->campaign->options.areas,
		      &(struct parents){ &parent, donor.count ? &donor : NULL, NULL },
		      &afl->random);
}

/* afl-fuzz skips an empty mutant. */
static void answer_with_latest(struct afl *afl)
{
	struct outcome *given = afl->latest;

	afl->latest = afl->known;
	afl->known = given;
	text_truncate(&afl->latest->text, 0);
	answer(afl, given->text.data, given->text.length);
}

/* False, with the program, if only the guest can tell. */
static bool answer_with_map(struct afl *afl, struct program *unknown)
{
	const struct text *asked = &afl->parts[0];
	struct text *known = &afl->known->text;

	if (asked->length != known->length ||
	    memcmp(text_string(asked), text_string(known), asked->length) != 0) {
		text_truncate(known, 0);
		text_add_bytes(known, asked->data, asked->length);
		draw_map(afl->known, NULL);
		*unknown = parse(asked);
		if (unknown->count)
			return false;
		program_free(unknown);
	}
	answer(afl, afl->known->map, AFL_MAP_SIZE);
	return true;
}

static bool await_next(struct job *job, struct numbered_program *next)
{
	struct afl *afl = job->engine_state;
	struct afl_header header;

	next->covers = job_coverage(job);
	afl_process_limit_log(&afl->fuzz);
	while (await_request(job, &header)) {
		if (header.kind == AFL_MUTATE) {
			answer_with_latest(afl);
			next->program = breed(job, next->number);
			return true;
		}
		if (!answer_with_map(afl, &next->program)) {
			afl->is_run_owed = true;
			afl->owed_number = next->number;
			return true;
		}
	}
	return false;
}

static bool must_learn_first(const struct job *job)
{
	return ((const struct afl *)job->engine_state)->is_run_owed;
}

static void learn(struct job *job, const struct lesson *lesson)
{
	struct afl *afl = job->engine_state;

	if (afl->is_run_owed && lesson->program->number == afl->owed_number) {
		afl->is_run_owed = false;
		draw_map(afl->known, lesson->is_fertile ? lesson->marks : NULL);
		answer(afl, afl->known->map, AFL_MAP_SIZE);
	} else if (lesson->is_fertile) {
		text_truncate(&afl->latest->text, 0);
		program_print(&lesson->program->program, &afl->latest->text);
		draw_map(afl->latest, lesson->marks);
	}
}

static void stop(struct job *job)
{
	struct afl *afl = job->engine_state;

	afl_process_free(&afl->fuzz);
	for (int i = 0; i < 2; i++) {
		text_free(&afl->parts[i]);
		text_free(&afl->outcomes[i].text);
	}
	free(afl);
}

const struct engine engine_afl = { .name = "afl",
				   .is_available = is_available,
				   .start = start,
				   .next = await_next,
				   .must_learn_first = must_learn_first,
				   .learn = learn,
				   .stop = stop };
