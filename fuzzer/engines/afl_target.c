#include "fuzzer/engines/afl_target.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <unistd.h>

#include "fuzzer/engines/afl_channel.h"

enum {
	ORDERS_FD = 198,
	REPORTS_FD = 199,
};

static bool report(int32_t word)
{
	return write(REPORTS_FD, &word, sizeof(word)) == sizeof(word);
}

/* afl-fuzz wants a process for each run, and kills it when it pleases. */
static pid_t start_decoy(void)
{
	pid_t parent = getpid(), decoy = fork();

	if (decoy != 0)
		return decoy;
	close_range(0, ~0U, 0);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
		pause();
	_exit(0);
}

/* No run is reported as a crash: afl-fuzz would drop one that brings no new coverage. */
static bool pass_on_run(void *map, pid_t decoy)
{
	static char text[AFL_LONGEST_TEXT];
	int32_t order;

	if (read(ORDERS_FD, &order, sizeof(order)) != sizeof(order) || !report(decoy))
		return false;

	ssize_t size = pread(STDIN_FILENO, text, sizeof(text), 0);
	return size >= 0 &&
	       channel_send(AFL_CHANNEL_FD, (struct afl_header){ AFL_RUN, { (uint32_t)size } },
			    text, NULL) &&
	       channel_await_answer(map, AFL_MAP_SIZE) && report(0);
}

enum exit_status afl_be_target(void)
{
	const char *name = getenv("__AFL_SHM_ID");
	int id = name ? (int)strtol(name, NULL, 10) : -1;
	void *map = shmat(id, NULL, 0);

	if ((intptr_t)map == -1) {
		fputs("perfidy: only `perfidy fuzz --engine afl` starts it this way\n", stderr);
		return STATUS_BAD_INPUT;
	}
	/* Or the map would stay behind when afl-fuzz is killed. */
	shmctl(id, IPC_RMID, NULL);

	pid_t decoy = start_decoy();
	if (decoy > 0 && report(0))
		while (pass_on_run(map, decoy))
			;
	return STATUS_CLEAN;
}
