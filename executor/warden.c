#include "executor/warden.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "executor/actor.h"
#include "executor/boot.h"
#include "executor/perform.h"
#include "executor/sandbox.h"
#include "program/fragments/tasks.h"

static pid_t warden; /* 0 while there is none */
static int orders[2], reports[2];

static _Noreturn void serve_orders(void)
{
	char byte = 0;

	close(orders[1]);
	close(reports[0]);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL);
	move_to_cpu(0);
	perform_start(NULL);
	if (!sandbox_enter())
		_exit(1);
	while (write(reports[1], &byte, 1) == 1 && read(orders[0], &byte, 1) == 1) {
		pid_t first = fork();

		if (first == 0)
			actor_run_first();
		if (first < 0)
			continue;
		waitpid(first, NULL, 0);
		kill(-first, SIGKILL);
		while (wait(NULL) > 0)
			;
	}
	_exit(0);
}

static bool await_report(void)
{
	char byte;

	return read(reports[0], &byte, 1) == 1;
}

bool warden_start(void)
{
	if (pipe2(orders, O_CLOEXEC) || pipe2(reports, O_CLOEXEC))
		return false;
	warden = fork();
	if (warden == 0)
		serve_orders();
	close(orders[0]);
	close(reports[1]);
	return await_report();
}

void warden_stop(void)
{
	if (!warden)
		return;
	close(orders[1]);
	close(reports[0]);
	waitpid(warden, NULL, 0);
	warden = 0;
}

void warden_run(uint64_t time_limit)
{
	struct pollfd report = { .fd = reports[0], .events = POLLIN };
	struct arena *arena = arena_get();

	if ((!warden && !warden_start()) || write(orders[1], "", 1) != 1)
		give_up("cannot start the process that runs programs");
	while (poll(&report, 1, (int)(time_limit / MILLISECOND)) <= 0) {
		if (!arena->first_actor)
			continue;
		kill(-arena->first_actor, SIGKILL);
		arena->header.ending = ENDING_TIME_LIMIT;
	}
	await_report();
}
