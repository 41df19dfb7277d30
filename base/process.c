#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"

#define POLL_MILLISECONDS 20
#define MILLISECONDS_TO_END 1000

struct process {
	const char *const *arguments;
	const int *files;
	int file_count;

	pthread_t keeper;
	sem_t started;
	pid_t id;
	int failure; /* an errno */
	siginfo_t end;
	atomic_bool ended;
};

static bool arrange_files(const struct process *process)
{
	int copies[PROCESS_MAX_FILES];

	/* By way of higher numbers, since one file's place may be another's source. */
	for (int i = 0; i < process->file_count; i++) {
		int file = process->files[i];

		if (file < 0)
			file = open("/dev/null", O_RDWR | O_CLOEXEC);
		copies[i] = fcntl(file, F_DUPFD_CLOEXEC, PROCESS_MAX_FILES);
	}
	for (int i = 0; i < process->file_count; i++)
		if (dup2(copies[i], i) < 0)
			return false;
	close_range((unsigned)process->file_count, ~0U, CLOSE_RANGE_CLOEXEC);
	return true;
}

static _Noreturn void become_child(const struct process *process, pid_t parent, int report)
{
	sigset_t none;

	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGTTOU, SIG_IGN); /* a background group may still write to the terminal */
	report = fcntl(report, F_DUPFD_CLOEXEC, PROCESS_MAX_FILES);
	if (getppid() == parent && arrange_files(process))
		execvp(process->arguments[0], (char *const *)process->arguments);

	int failure = errno;
	_exit(write(report, &failure, sizeof(failure)) < 0 ? 126 : 127);
}

static void spawn(struct process *process)
{
	pid_t parent = getpid();
	int report[2];

	if (pipe2(report, O_CLOEXEC) != 0) {
		process->failure = errno;
		return;
	}
	process->id = fork();
	if (process->id == 0)
		become_child(process, parent, report[1]);
	if (process->id < 0)
		process->failure = errno;
	close(report[1]);
	/* A successful exec closes the pipe with nothing in it. */
	if (TEMP_FAILURE_RETRY(read(report[0], &process->failure, sizeof(process->failure))) < 0)
		process->failure = errno;
	close(report[0]);
}

/* The parent-death signal fires when the forking thread ends, so that thread outlives the child. */
static void *keep(void *argument)
{
	struct process *process = argument;

	spawn(process);
	sem_post(&process->started);
	/* The child stays unreaped, so that its id is no stranger's when we signal it. */
	if (process->id > 0)
		TEMP_FAILURE_RETRY(
			waitid(P_PID, (id_t)process->id, &process->end, WEXITED | WNOWAIT));
	process->ended = true;
	return NULL;
}

struct process *process_start(const char *const *arguments, const int *files, int file_count,
			      struct error *error)
{
	struct process *process = allocate(sizeof(*process));

	process->arguments = arguments;
	process->files = files;
	process->file_count = MIN(file_count, PROCESS_MAX_FILES);
	sem_init(&process->started, 0, 0);

	int failure = pthread_create(&process->keeper, NULL, keep, process);
	if (failure) {
		free(process);
	} else {
		TEMP_FAILURE_RETRY(sem_wait(&process->started));
		failure = process->failure;
		if (!failure)
			return process;
		process_finish(process);
	}
	error_set(error, STATUS_NO_TARGET, "cannot run %s: %s", arguments[0], strerror(failure));
	return NULL;
}

pid_t process_id(const struct process *process)
{
	return process->id;
}

int process_wait(const struct process *process)
{
	for (int i = 0; i < MILLISECONDS_TO_END && !process->ended; i++)
		clock_sleep(MILLISECOND);
	if (!process->ended)
		return PROCESS_TIMED_OUT;
	return process->end.si_status + (process->end.si_code == CLD_EXITED ? 0 : 128);
}

int process_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int process_finish(struct process *process)
{
	int status = 0;

	if (process->id > 0) {
		kill(-process->id, SIGKILL);
		kill(process->id, SIGKILL); /* it may have left its group */
	}
	pthread_join(process->keeper, NULL);
	if (process->id > 0)
		TEMP_FAILURE_RETRY(waitpid(process->id, &status, 0));
	sem_destroy(&process->started);
	free(process);
	return process_status(status);
}

bool pipes_read(struct pollfd pipes[2], int milliseconds,
		void (*take)(void *context, int pipe, const char *block, size_t size),
		void *context)
{
	char block[65536];

	if (pipes[0].fd < 0 && pipes[1].fd < 0)
		milliseconds = MIN(milliseconds, 1); /* the exit is about to follow */
	if (poll(pipes, 2, milliseconds) <= 0)
		return false;
	for (int i = 0; i < 2; i++) {
		if (!pipes[i].revents)
			continue;

		ssize_t size = read(pipes[i].fd, block, sizeof(block));
		if (size > 0)
			take(context, i, block, (size_t)size);
		else
			pipes[i].fd = -1;
	}
	return true;
}

static void capture(void *context, int pipe, const char *block, size_t size)
{
	struct command *command = context;
	struct text *text = pipe ? &command->errors : &command->output;

	if (text->length < PROCESS_MAX_OUTPUT)
		text_add_bytes(text, block, size);
}

static bool supervise(struct command *command, struct process *process, struct pollfd pipes[2])
{
	uint64_t start = clock_now();
	bool late = false;

	while (!process->ended && !late && (command->outlasts_interrupt || !interrupted())) {
		pipes_read(pipes, POLL_MILLISECONDS, capture, command);
		late = command->time_limit && clock_now() - start > command->time_limit;
	}

	bool ended = process->ended;
	if (!ended) {
		/* SIGTERM first, so that a script can remove its temporary files. */
		kill(-process->id, SIGTERM);
		process_wait(process);
	}
	command->status = process_finish(process);
	if (!ended && late)
		command->status = PROCESS_TIMED_OUT;
	/* Bounded, since a daemon that left the group could write for ever. */
	for (int blocks = 0; blocks < 256 && pipes_read(pipes, 0, capture, command); blocks++)
		continue;
	return ended || late;
}

bool command_run(struct command *command, struct error *error)
{
	int output[2] = { -1, -1 }, errors[2] = { -1, -1 };
	struct process *process = NULL;
	bool done = false;

	if (pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0) {
		int files[] = { -1, output[1], command->show_errors ? STDERR_FILENO : errors[1] };

		process = process_start(command->arguments, files, ARRAY_SIZE(files), error);
	} else {
		error_set(error, STATUS_NO_TARGET, "cannot create a pipe: %s", strerror(errno));
	}
	close(output[1]);
	close(errors[1]);
	if (process) {
		struct pollfd pipes[] = { { output[0], POLLIN, 0 }, { errors[0], POLLIN, 0 } };

		done = supervise(command, process, pipes) || no_target(error, "interrupted");
	}
	close(output[0]);
	close(errors[0]);
	return done;
}

void command_free(struct command *command)
{
	text_free(&command->output);
	text_free(&command->errors);
}

bool command_exists(const char *name)
{
	for_each_part(folder, getenv("PATH") ?: "/bin:/usr/bin", ":") {
		AUTO_FREE char *path = format("%s/%s", *folder ? folder : ".", name);

		if (access(path, X_OK) == 0)
			return true;
	}
	return false;
}
