#pragma once

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "program/fragments/workloads.h"

struct signals {
	long count, code, fd; /* of SIGIO; the code and descriptor are the last one's */
	long traps, trap_data, trap_address, trap_type, trap_flags;
};

static __thread volatile struct signals caught;

static __thread void (*volatile reaction)(int nth); /* to each SIGIO of a workload */

static __thread volatile int reactions;

static inline void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	(void)context;
	if (number == SIGTRAP) {
		const long *perf = (long *)&info->si_addr; /* the C library has no si_perf_data */

		caught.traps++;
		caught.trap_address = perf[0];
		caught.trap_data = perf[1];
		caught.trap_type = (int)perf[2];
		caught.trap_flags = perf[2] >> 32;
		return;
	}
	caught.count++;
	caught.code = info->si_code;
	caught.fd = info->si_fd;
	if (reaction && progress)
		reaction(++reactions);
	errno = saved_errno;
}

static inline void catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	sigaction(SIGIO, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
	sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
}

static inline void react_with(void (*function)(int nth))
{
	progress = reactions = 0;
	reaction = function;
}

/* Has the event send SIGIO to this thread. Returns the descriptor. */
static inline int signal_me(int fd)
{
	struct f_owner_ex owner = { F_OWNER_TID, gettid() };

	if (fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, SIGIO) || fcntl(fd, F_SETFL, 0))
		return -1;
	return fcntl(fd, F_SETFL, O_ASYNC) ? -1 : fd;
}

/* What has arrived since the last call. Any system call delivers what is pending. */
static inline struct signals take_signals(void)
{
	gettid();

	struct signals taken = caught;
	caught = (struct signals){ 0 };
	return taken;
}
