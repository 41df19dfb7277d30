/*
 * afl-fuzz loads a mutator and starts a target. Ours only pass each request on to the job that
 * started it, through a socket that both inherit, and wait for the answer.
 */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

/* What `perfidy` is given to be the target. */
#define AFL_TARGET_ARGUMENT "--be-afl-target"

enum {
	AFL_CHANNEL_FD = 3,
	AFL_MAP_SIZE = 1 << 16,
	AFL_LONGEST_TEXT = 1 << 20,
};

enum afl_request_kind {
	AFL_MUTATE, /* a program and a donor; the answer is a program, or empty */
	AFL_RUN,    /* a program; the answer is the map */
};

/* Its parts follow. An answer is one part. */
struct afl_header {
	uint32_t kind, sizes[2];
};

static inline bool channel_write(int fd, const void *bytes, size_t size)
{
	for (ssize_t done; size; bytes = (const char *)bytes + done, size -= (size_t)done)
		while ((done = send(fd, bytes, size, MSG_NOSIGNAL)) < 0)
			if (errno != EINTR)
				return false;
	return true;
}

static inline bool channel_read(int fd, void *bytes, size_t size)
{
	for (ssize_t done; size; bytes = (char *)bytes + done, size -= (size_t)done)
		while ((done = recv(fd, bytes, size, 0)) <= 0)
			if (!done || errno != EINTR)
				return false;
	return true;
}

static inline bool channel_send(int fd, struct afl_header header, const void *first,
				const void *second)
{
	return channel_write(fd, &header, sizeof(header)) &&
	       channel_write(fd, first, header.sizes[0]) &&
	       channel_write(fd, second, header.sizes[1]);
}

/* Returns the answer's size, or 0 if the job is gone. */
static inline size_t channel_await_answer(void *answer, size_t room)
{
	struct afl_header header;

	return channel_read(AFL_CHANNEL_FD, &header, sizeof(header)) && header.sizes[0] <= room &&
			       channel_read(AFL_CHANNEL_FD, answer, header.sizes[0])
		       ? header.sizes[0]
		       : 0;
}
