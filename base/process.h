/* Other programs. Each runs without a shell, in a process group of its own, and dies with us. */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

#define PROCESS_TIMED_OUT 124
#define PROCESS_MAX_FILES 9
#define PROCESS_MAX_OUTPUT (16 << 20)

struct command {
	const char *const *arguments; /* from the program's name on; NULL-terminated */
	uint64_t time_limit;	      /* 0 for none */
	bool outlasts_interrupt;      /* it is a part of saving what Ctrl-C leaves */
	bool show_errors;	      /* leave it our standard error, and capture none */

	int status; /* as a shell gives it: 128 + the signal, or PROCESS_TIMED_OUT */
	struct text output, errors; /* each ends soon after PROCESS_MAX_OUTPUT */
};

/* False if it could not be started, or interrupted() ended it. A failing status is no error. */
bool command_run(struct command *command, struct error *error);
void command_free(struct command *command);

/* Whether PATH holds the program. */
bool command_exists(const char *name);

struct process;

/* The child's descriptor i is our files[i], or /dev/null for -1, and it gets no others. */
struct process *process_start(const char *const *arguments, const int *files, int file_count,
			      struct error *error);
pid_t process_id(const struct process *process);
/* Gives it a second to end. Returns its status, or PROCESS_TIMED_OUT. */
int process_wait(const struct process *process);
/* Kills what is left of its group, frees it, and returns its status. */
int process_finish(struct process *process);

/* Hands on one block from each pipe that is ready, and sets an ended one to -1. False if none was.
 */
bool pipes_read(struct pollfd pipes[2], int milliseconds,
		void (*take)(void *context, int pipe, const char *block, size_t size),
		void *context);

/* A status from wait(), as a shell gives it. */
int process_status(int wait_status);
