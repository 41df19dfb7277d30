/* Descriptors that go from one process to another over a socket. */
#pragma once

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The same in every process, and after an exec. The other end has the next number. */
#define SOCKET_FD 910

static inline int open_sockets(void)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends))
		return -1;
	return dup2(ends[0], SOCKET_FD) < 0 || dup2(ends[1], SOCKET_FD + 1) < 0
		       ? -1
		       : close(ends[0]) | close(ends[1]);
}

/* A cmsghdr with its data. */
struct rights {
	size_t cmsg_len;
	int cmsg_level, cmsg_type;
	int fd;
};

static inline int send_event(int event)
{
	struct rights rights = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS, event };
	struct msghdr message = { .msg_control = &rights, .msg_controllen = sizeof(rights) };

	return (int)sendmsg(SOCKET_FD, &message, 0);
}

static inline int receive_event(void)
{
	struct rights rights = { .fd = -1 };
	struct msghdr message = { .msg_control = &rights, .msg_controllen = sizeof(rights) };

	return recvmsg(SOCKET_FD + 1, &message, 0) < 0 ? -1 : rights.fd;
}
