/* The ways of waiting for an event, which only a wakeup ends. */
#pragma once

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "program/fragments/channels.h"
#include "program/fragments/machine.h"
#include "program/fragments/tasks.h"

/* As poll_now(), but from the second time on it sees only what the kernel has woken it for. */
static inline long epoll_now(int fd, short events)
{
#ifdef ONE_EVENT
	static int epoll;
	struct epoll_event seen = { .events = EPOLLIN | EPOLLRDNORM };
	long wanted = events | POLLHUP | POLLERR, first = epoll ? 0 : poll_now(fd, events);

	if (epoll)
		return epoll_wait(epoll, &seen, 1, 0) > 0 ? seen.events & wanted : 0;
	epoll = epoll_create1(0);
	epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &seen);
	return first;
#else
	static struct set {
		long id;
		int fd, pid; /* a fork copies descriptors and memory at different times */
	} sets[16];
	struct epoll_event seen = { .events = EPOLLIN | EPOLLRDNORM };
	long id = 0, first;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return poll_now(fd, events);

	struct set *set = &sets[id % 16];
	if (__atomic_load_n(&set->id, __ATOMIC_ACQUIRE) == id && set->pid == getpid())
		return epoll_wait(set->fd, &seen, 1, 0) > 0
			       ? seen.events & ((unsigned short)events | EPOLLHUP | EPOLLERR)
			       : 0;
	first = poll_now(fd, events);
	if (set->id && set->id != id && set->pid == getpid())
		close(set->fd);

	int epoll = epoll_create1(0);
	epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &seen);
	set->fd = epoll;
	set->pid = getpid();
	__atomic_store_n(&set->id, id, __ATOMIC_RELEASE);
	return first;
#endif
}

static inline void await_event(int fd)
{
	struct pollfd request = { .fd = fd, .events = POLLIN };

	syscall(SYS_ppoll, &request, 1, &(struct timespec){ .tv_nsec = 100000000 }, NULL, 0);
}

/* Whether the task is asleep in await_event(), at once or within so many looks. */
static inline long is_asleep(pid_t tid, int looks)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	/* In this order, since one that is being woken is still in its call. */
	while (!proc_file_has(tid, "stat", ") S ") || read_number(path, "") != SYS_ppoll)
		if (--looks <= 0 || usleep(200))
			return 0;
	return 1;
}
