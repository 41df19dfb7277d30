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

static void catch_signal(int number)
{
	struct sigaction action = { .sa_handler = raise_flag, .sa_flags = SA_RESTART };

	sigaction(number, &action, NULL);
}

void interrupt_catch(void)
{
	struct sigaction hangup;

	catch_signal(SIGINT);
	catch_signal(SIGTERM);
	/* nohup means that the work should outlive the terminal. */
	if (sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler != SIG_IGN)
		catch_signal(SIGHUP);
}

void interrupt_catch_broken_pipe(void)
{
	catch_signal(SIGPIPE);
}

void interrupt_at(uint64_t time)
{
	raised_from = time;
}

bool interrupted(void)
{
	return raised || (raised_from && clock_now() >= raised_from);
}
