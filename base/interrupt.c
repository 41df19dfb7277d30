#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/clock.h"

static atomic_bool raised;
static atomic_uint_fast64_t raised_from;

static void raise_flag(int number)
{
	(void)number;
	raised = true;
}

void interrupt_catch(void)
{
	struct sigaction hangup;

	signal(SIGINT, raise_flag);
	signal(SIGTERM, raise_flag);
	/* nohup means that the work should outlive the terminal. */
	if (sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler != SIG_IGN)
		signal(SIGHUP, raise_flag);
}

void interrupt_catch_broken_pipe(void)
{
	signal(SIGPIPE, raise_flag);
}

void interrupt_at(uint64_t time)
{
	raised_from = time;
}

bool interrupted(void)
{
	return raised || (raised_from && clock_now() >= raised_from);
}
