#include "fuzzer/engines/afl_process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzzer/engines/afl_channel.h"

enum {
	LIBRARY_FD = AFL_CHANNEL_FD + 1,
	LONGEST_LOG = 1 << 20,
};

struct afl_process afl_process_new(char *folder)
{
	return (struct afl_process){ .folder = folder, .channel = -1, .log = -1 };
}

static bool holds_entries(const struct afl_process *afl, const char *name)
{
	AUTO_FREE char *folder = format("%s/default/%s", afl->folder, name);
	AUTO(paths) paths = folder_paths(folder);

	for_each(path, &paths)
		if (starts_with(basename(*path), "id"))
			return true;
	return false;
}

/* The queue has the second name while afl-fuzz takes it up again. */
bool afl_process_has_queue(const struct afl_process *afl)
{
	return holds_entries(afl, "queue") || holds_entries(afl, "_resume");
}

/*
 * afl-fuzz refuses to start if it was killed while it wrote the first. From the second it would
 * take its old map, which may be another kernel's, and not run its queue again.
 */
static void remove_statistics(const struct afl_process *afl)
{
	static const char *const names[] = { "fuzzer_stats", "fastresume.bin" };

	for_each_in_array(name, names) {
		AUTO_FREE char *path = format("%s/default/%s", afl->folder, *name);

		unlink(path);
	}
}

static struct process *launch(const struct afl_process *afl, uint32_t seed,
			      const int files[LIBRARY_FD + 1], struct error *error)
{
	AUTO_FREE char *library = format("AFL_CUSTOM_MUTATOR_LIBRARY=/proc/self/fd/%d", LIBRARY_FD);
	AUTO_FREE char *map_size = format("AFL_MAP_SIZE=%d", AFL_MAP_SIZE);
	AUTO_FREE char *input =
		afl_process_has_queue(afl) ? format("-") : format("%s/seeds", afl->folder);
	AUTO_FREE char *self = format("/proc/%d/exe", getpid());
	AUTO_FREE char *number = format("%u", seed);
	// clang-format off
	const char *const arguments[] = {
		/* It refuses most values of these, though they mean nothing to our target. */
		"env", "-u", "ASAN_OPTIONS", "-u", "LSAN_OPTIONS", "-u", "MSAN_OPTIONS",
		library, map_size,
		/* Its own mutators and its trimming would only break a program's text. */
		"AFL_CUSTOM_MUTATOR_ONLY=1", "AFL_DISABLE_TRIM=1", "AFL_FAST_CAL=1",
		"AFL_NO_AFFINITY=1", "AFL_NO_UI=1", "AFL_SKIP_CPUFREQ=1",
		"AFL_SKIP_BIN_CHECK=1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
		/* With a seed it also pays no heed to run times, which are not the guest's. */
		"afl-fuzz", "-i", input, "-o", afl->folder, "-s", number,
		/* The job has its own time limits, and keeps a run waiting while it minimizes. */
		"-t", "86400000",
		"--", self, AFL_TARGET_ARGUMENT, NULL,
	};
	// clang-format on
	return process_start(arguments, files, LIBRARY_FD + 1, error);
}

bool afl_process_start(struct afl_process *afl, const void *library, size_t library_size,
		       uint32_t seed, struct error *error)
{
	AUTO_FREE char *log_path = format("%s/log.txt", afl->folder);
	AUTO_CLOSE int file = memfd_create("mutator", MFD_CLOEXEC);
	int ends[2] = { -1, -1 };

	remove_statistics(afl);
	afl->log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (afl->log < 0 || write(file, library, library_size) != (ssize_t)library_size ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		error_set(error, STATUS_NO_TARGET, "cannot prepare for afl-fuzz in %s: %s",
			  afl->folder, strerror(errno));
	else
		afl->process = launch(
			afl, seed, (const int[]){ -1, afl->log, afl->log, ends[1], file }, error);
	afl->channel = ends[0];
	close(ends[1]);
	return afl->process;
}

void afl_process_limit_log(const struct afl_process *afl)
{
	if (lseek(afl->log, 0, SEEK_END) > LONGEST_LOG && ftruncate(afl->log, 0) != 0)
		return; /* a long log is no reason to stop */
}

void afl_process_free(struct afl_process *afl)
{
	if (afl->process)
		kill(process_id(afl->process), SIGINT);
	close(afl->channel);
	if (afl->process) {
		process_wait(afl->process);
		process_finish(afl->process);
	}
	close(afl->log);
	free(afl->folder);
}
