#include "executor/supervisor.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "executor/actor.h"
#include "executor/boot.h"
#include "executor/holds.h"
#include "executor/perform.h"
#include "executor/sandbox.h"
#include "program/fragments/tasks.h"

enum {
	CHECK_MILLISECONDS = 200
};

static pid_t supervisor; /* 0 while there is none */
static int orders[2], reports[2];

/* Says that the last order is carried out, and waits for the next. */
static bool await_order(void)
{
	char byte = 0;

	return write(reports[1], &byte, 1) == 1 && read(orders[0], &byte, 1) == 1;
}

/* While the first actor stays, it takes the orders itself. */
static _Noreturn void be_first_actor(void)
{
	actor_become_first();
	while (!arena->awaits_new_actor && actor_run_first() && await_order())
		arena->awaits_new_actor = !arena->manner.reuses_first_actor;
	_exit(0);
}

static void run_programs(void)
{
	struct trace_header *header = &arena->header;
	int status = -1;

	arena->awaits_new_actor = false;

	pid_t first = fork();
	if (first == 0)
		be_first_actor();
	if (first > 0) {
		waitpid(first, &status, 0);
		kill(-first, SIGKILL);
	}
	while (wait(NULL) > 0)
		;
	if (status != 0 && header->ending == ENDING_COMPLETE)
		header->ending = ENDING_ABANDONED;
}

static _Noreturn void serve_orders(void)
{
	close(orders[1]);
	close(reports[0]);
	holds_close_probes();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL);
	move_to_cpu(0);
	perform_start(NULL);
	if (!sandbox_enter())
		_exit(1);
	while (arena->awaits_new_actor || await_order())
		run_programs();
	_exit(0);
}

static bool await_report(void)
{
	char byte;

	return read(reports[0], &byte, 1) == 1;
}

bool supervisor_start(void)
{
	if (supervisor)
		return true;
	if (pipe2(orders, O_CLOEXEC) || pipe2(reports, O_CLOEXEC))
		return false;
	supervisor = fork();
	if (supervisor == 0)
		serve_orders();
	close(orders[0]);
	close(reports[1]);
	return await_report();
}

void supervisor_stop(void)
{
	if (!supervisor)
		return;
	close(orders[1]);
	close(reports[0]);
	waitpid(supervisor, NULL, 0);
	supervisor = 0;
}

bool supervisor_run(uint64_t time_limit)
{
	struct pollfd report = { .fd = reports[0], .events = POLLIN };
	uint64_t start = clock_now();
	bool has_killed = false;

	if (write(orders[1], "", 1) != 1)
		give_up("the process that runs programs is gone");
	while (poll(&report, 1, CHECK_MILLISECONDS) <= 0) {
		if (arena->header.ending == ENDING_COMPLETE && clock_now() - start > time_limit)
			arena->header.ending = ENDING_TIME_LIMIT;
		if (arena->header.ending != ENDING_COMPLETE && arena->first_actor) {
			kill(-arena->first_actor, SIGKILL);
			has_killed = true;
		}
	}
	if (!await_report())
		give_up("the process that runs programs has died");
	/* The first actor may have reported just before it died, and then the supervisor does so
	 * too.
	 */
	return !has_killed || !arena->manner.reuses_first_actor;
}
