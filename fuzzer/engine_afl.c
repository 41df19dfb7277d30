/* Lets afl-fuzz keep the corpus and choose from it. The job still runs and judges each program. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/process.h"
#include "fuzzer/afl/channel.h"
#include "fuzzer/job.h"
#include "generators/mutate.h"

EMBED(mutator_library, AFL_MUTATOR_PATH);

enum {
	SEEDS = 4,
	GENERATED_PERCENT = 60, /* of what the mutator gives */
	LIBRARY_FD = AFL_CHANNEL_FD + 1,
	CHECK_MILLISECONDS = 100,
};

struct afl {
	struct process *process;
	char *folder;
	int channel;
	struct random random;
};

static bool is_available(struct error *error)
{
	return command_exists("afl-fuzz") ||
	       no_target(error, "--engine afl needs afl-fuzz: install the package afl++");
}

static bool write_seeds(struct job *job, const char *folder, struct error *error)
{
	struct afl *afl = job->engine_state;
	bool is_written = true;

	for (int i = 0; i < SEEDS && is_written; i++) {
		struct program program = engine_generate(job, random_next(&afl->random));
		char *name = format("seed-%d.txt", i);
		struct text text = { 0 };

		program_print(&program, &text);
		is_written = save_text(folder, name, &text, error);
		program_free(&program);
		free(name);
	}
	return is_written;
}

static struct process *launch(struct afl *afl, const char *seeds, const int files[LIBRARY_FD + 1],
			      struct error *error)
{
	char *library = format("AFL_CUSTOM_MUTATOR_LIBRARY=/proc/self/fd/%d", LIBRARY_FD);
	char *map_size = format("AFL_MAP_SIZE=%d", AFL_MAP_SIZE);
	char *self = format("/proc/%d/exe", getpid());
	char *seed = format("%u", (uint32_t)random_next(&afl->random));
	// clang-format off
	const char *const arguments[] = {
		"env", library, map_size,
		/* Its own mutators and its trimming would only break a program's text. */
		"AFL_CUSTOM_MUTATOR_ONLY=1", "AFL_DISABLE_TRIM=1", "AFL_FAST_CAL=1",
		"AFL_NO_AFFINITY=1", "AFL_NO_UI=1", "AFL_NO_COLOR=1", "AFL_SKIP_CPUFREQ=1",
		"AFL_SKIP_BIN_CHECK=1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
		"afl-fuzz", "-i", seeds, "-o", afl->folder, "-s", seed,
		/* The job has its own time limits, and keeps a run waiting while it minimizes. */
		"-t", "86400000",
		"--", self, AFL_TARGET_ARGUMENT, NULL,
	};
	// clang-format on
	struct process *process = process_start(arguments, files, LIBRARY_FD + 1, error);

	free(library);
	free(map_size);
	free(self);
	free(seed);
	return process;
}

static bool start_in(struct afl *afl, const char *seeds, const char *log_path, struct error *error)
{
	int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	int library = memfd_create("mutator", MFD_CLOEXEC), ends[2] = { -1, -1 };
	ssize_t size = (ssize_t)EMBEDDED_SIZE(mutator_library);

	if (log < 0 || write(library, mutator_library, (size_t)size) != size ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		error_set(error, STATUS_NO_TARGET, "cannot prepare for afl-fuzz in %s: %s",
			  afl->folder, strerror(errno));
	else
		afl->process =
			launch(afl, seeds, (const int[]){ -1, log, log, ends[1], library }, error);
	afl->channel = ends[0];
	close(ends[1]);
	close(library);
	close(log);
	return afl->process;
}

static bool start(struct job *job, struct error *error)
{
	struct afl *afl = job->engine_state = allocate(sizeof(*afl));

	afl->channel = -1;
	afl->folder = format("%s/afl/%u", job->campaign->folder, job->number);
	afl->random = random_new(~job->campaign->options->seed, job->number);

	char *seeds = format("%s/seeds", afl->folder), *log = format("%s/log.txt", afl->folder);
	bool has_started = write_seeds(job, seeds, error) && start_in(afl, seeds, log, error);
	free(seeds);
	free(log);
	return has_started;
}

static bool give_up(struct job *job)
{
	const struct afl *afl = job->engine_state;

	job->lab.has_failed = true;
	return no_target(&job->lab.error, "afl-fuzz has ended; see %s/log.txt", afl->folder);
}

static bool await_request(struct job *job, struct afl_header *header, struct text parts[2])
{
	const struct afl *afl = job->engine_state;

	while (poll(&(struct pollfd){ afl->channel, POLLIN, 0 }, 1, CHECK_MILLISECONDS) <= 0)
		if (job_is_over(job))
			return false;
	if (!channel_read(afl->channel, header, sizeof(*header)))
		return give_up(job);
	for (int i = 0; i < 2; i++) {
		text_truncate(&parts[i], 0);
		if (header->sizes[i] > AFL_LONGEST_TEXT ||
		    !channel_read(afl->channel, text_extend(&parts[i], header->sizes[i]),
				  header->sizes[i]))
			return give_up(job);
	}
	return true;
}

/* If afl-fuzz has gone, the next request will show that. */
static void answer(const struct afl *afl, const void *bytes, size_t size)
{
	channel_send(afl->channel, (struct afl_header){ .sizes = { (uint32_t)size } }, bytes, NULL);
}

/* Empty if the text is none, as when somebody has put a file into its queue. */
static struct program parse(const struct text *text)
{
	struct program program;
	struct error ignored;

	return program_parse(&program, "afl-fuzz", text, &ignored) ? program
								   : (struct program){ 0 };
}

static void answer_with_mutant(struct job *job, const struct text parts[2], uint64_t number)
{
	struct afl *afl = job->engine_state;
	struct program parent = { 0 }, donor = { 0 }, child;
	struct text text = { 0 };

	if (!random_percent(&afl->random, GENERATED_PERCENT)) {
		parent = parse(&parts[0]);
		donor = parse(&parts[1]);
	}
	child = parent.count
			? mutate(session_features(job->lab.session), &job->campaign->options->areas,
				 &(struct parents){ &parent, donor.count ? &donor : NULL, NULL },
				 &afl->random)
			: engine_generate(job, number);
	program_print(&child, &text);
	answer(afl, text.data, text.length);
	text_free(&text);
	program_free(&child);
	program_free(&parent);
	program_free(&donor);
}

static bool await_next(struct job *job, struct numbered_program *next)
{
	struct text parts[2] = { 0 };
	struct afl_header header;
	bool is_asked;

	while ((is_asked = await_request(job, &header, parts)) && header.kind == AFL_MUTATE)
		answer_with_mutant(job, parts, next->number);
	if (is_asked)
		next->program = parse(&parts[0]);
	next->covers = engine_coverage(job);
	text_free(&parts[0]);
	text_free(&parts[1]);
	return is_asked;
}

static void learn(struct job *job, const struct lesson *lesson)
{
	/* afl-fuzz gives up on a target whose map is empty. */
	uint8_t map[AFL_MAP_SIZE] = { 1 };

	if (lesson->is_fertile)
		for_each(mark, lesson->marks)
			map[*mark % AFL_MAP_SIZE] = 1;
	answer(job->engine_state, map, sizeof(map));
}

static void stop(struct job *job)
{
	struct afl *afl = job->engine_state;

	if (afl->process)
		kill(process_id(afl->process), SIGINT);
	close(afl->channel);
	if (afl->process) {
		process_wait(afl->process);
		process_finish(afl->process);
	}
	free(afl->folder);
	free(afl);
}

const struct engine engine_afl = { .name = "afl",
				   .most_ahead = 1,
				   .is_available = is_available,
				   .start = start,
				   .next = await_next,
				   .learn = learn,
				   .stop = stop };
