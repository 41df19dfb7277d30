/*
 * Messages between the host and the executor: two rings in memory that both of them map. Each
 * side keeps its own positions and checks whatever it reads, since a sick guest may write anything.
 */
#pragma once

#include "base/clock.h"
#include "base/text.h"

#define LINK_MEMORY_SIZE ((size_t)8 << 20)
#define LINK_MAX_REQUEST ((size_t)84 << 20)
#define LINK_MAX_REPLY ((size_t)16 << 20)
/* A longer message travels in pieces of this size, and a last one. */
#define LINK_PIECE ((size_t)1 << 20)

/* A side that waits sleeps on the serial console, and the other wakes it with this byte. */
#define LINK_BELL '\006'
/* Begins the console line in which the executor says why it gives up. */
#define LINK_FAREWELL "executor gives up: "
/* Ends the greeting of a guest whose emulator has the int3 bug. */
#define LINK_STALE_CODE "stale_code 1\n"
/* In PID 1's environment: the machine is a disposable guest. */
#define LINK_GUEST_VARIABLE "PERFIDY_GUEST"
#define LINK_NO_HOLDS_VARIABLE "PERFIDY_NO_HOLDS"
#define LINK_TUNED_VARIABLE "PERFIDY_TUNED" /* unless the guest has the kernel's own settings */

/* Under --host the executor gets this argument, and the link's memory as this descriptor. */
#define LINK_HOST_ARGUMENT "--on-this-machine"
#define LINK_HOST_FD 3
/* If it cannot end all its tasks in this time, it exits with this status. */
#define LINK_CLEARING_TIME (10 * SECOND)
#define LINK_TASKS_ARE_LEFT 5

enum link_kind {
	/* Requests. Each gets one LINK_REPLY. */
	LINK_PROGRAM, /* for the runner, which writes the reply */
	LINK_FILE,    /* struct link_file and bytes; the reply is empty, or says what failed */
	LINK_EXEC,    /* a 64-bit time limit and NUL-terminated arguments; the reply is an int */
	LINK_FAULT,   /* a planted fault's name; the reply is empty, or says what failed */
	LINK_SURVEY,  /* names of hardware events, or none for all; the reply is catalog lines */
	LINK_MUTANTS, /* the reply has 32 bits for each: how often it was reached */
	LINK_PING,    /* the reply is empty */

	/* From the guest. */
	LINK_GREETING,
	LINK_REPLY,
	LINK_KERNEL_LOG, /* what the kernel logged during the request whose reply comes next */
	LINK_COVERAGE,	 /* and what KCOV saw of it, if that was asked for */
	LINK_OUTPUT,	 /* a piece of an executed binary's standard output */
	LINK_ERRORS,	 /* and of its standard error */

	LINK_KIND_COUNT,
};

struct link_file {
	uint64_t offset; /* of the bytes that follow; 0 replaces the file */
	char path[248];
};

enum link_side {
	LINK_HOST,
	LINK_GUEST,
};

enum link_result {
	LINK_RECEIVED,
	LINK_EMPTY, /* or a message has not come whole yet */
	LINK_CORRUPT,
};

struct link_ring {
	struct link_counters *counters;
	uint64_t *words;
	uint64_t capacity, position; /* in words */
	size_t max_message;
};

struct link {
	struct link_ring incoming, outgoing;
	struct text arriving; /* the pieces so far */
	enum link_kind arriving_kind;
};

/* How far a link with empty rings has come. */
struct link_bookmark {
	uint64_t sent, received;
};

/* `memory` is LINK_MEMORY_SIZE bytes, all zero before either side attaches. */
struct link link_attach(void *memory, enum link_side side);
void link_detach(struct link *link);

struct link_bookmark link_bookmark(const struct link *link);
/* Makes a new link carry on from there, for a peer that was saved and has not yet resumed. */
void link_resume(struct link *link, const struct link_bookmark *bookmark);

/*
 * Sends the pieces that there is room for, from `*sent` on, and counts them in. True once the last
 * is out; no other message may begin before that. Sends nothing of one above this side's limit.
 */
bool link_send(struct link *link, enum link_kind kind, const void *bytes, size_t size,
	       size_t *sent);
/* Replaces `message` with the oldest one. */
enum link_result link_receive(struct link *link, enum link_kind *kind, struct text *message);
/* Or a piece of one. */
bool link_has_message(const struct link *link);

/* Ask for the bell, then look for a message once more, and only then sleep. */
void link_want_bell(struct link *link, bool wanted);
bool link_peer_wants_bell(const struct link *link);
