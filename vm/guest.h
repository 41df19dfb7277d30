/* One running QEMU guest, whose PID 1 is the executor. A guest belongs to one thread. */
#pragma once

#include "base/text.h"
#include "program/link.h"
#include "vm/crash.h"
#include "vm/target.h"

struct guest;

enum guest_outcome {
	GUEST_REPLIED,
	GUEST_CRASHED, /* the kernel reported a crash, or went silent: see guest_crash() */
	GUEST_LOST,    /* QEMU ended, through no fault of the kernel */
	GUEST_INTERRUPTED,
};

/* Boots, and waits for the executor's greeting. */
struct guest *guest_start(const struct target *target, struct error *error);
void guest_stop(struct guest *guest);

/* The text that the executor sent when it started. */
const char *guest_greeting(const struct guest *guest);

/* Queues a request. Several may wait; replies come in order. False if there is no room now. */
bool guest_send(struct guest *guest, enum link_kind kind, const void *bytes, size_t size);

/*
 * Replaces `reply` with the answer to the oldest request. GUEST_CRASHED blames that request.
 * After any outcome but GUEST_REPLIED the guest must be stopped.
 */
enum guest_outcome guest_receive(struct guest *guest, uint64_t patience, struct text *reply);

const struct crash *guest_crash(const struct guest *guest);
const char *guest_console(struct guest *guest);

struct guest_exec {
	const char *binary; /* a path on the host */
	char *const *arguments; /* after the program's name; NULL-terminated, or NULL */
	uint64_t time_limit;

	int status; /* as a shell gives it: 128 + the signal, 124 past the time limit */
	struct text output, errors;
};

/* Copies a binary, with its shared libraries, into an idle guest and runs it there. */
enum guest_outcome guest_exec(struct guest *guest, struct guest_exec *exec, struct error *error);

/* Switches an idle guest of the fault kernel to another planted fault, or to "none". */
bool guest_set_fault(struct guest *guest, const char *fault, struct error *error);
