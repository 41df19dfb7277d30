#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool raised;

static void raise_flag(int number)
{
	(void)number;
	raised = true;
}

void interrupt_catch(void)
{
	struct sigaction action = { .sa_handler = raise_flag, .sa_flags = SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
}

bool interrupted(void)
{
	return raised;
}
