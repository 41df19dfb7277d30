/* One running QEMU guest, whose PID 1 is the executor. Any thread may use it, one at a time. */
#pragma once

#include "base/text.h"
#include "program/link.h"
#include "vm/crash.h"
#include "vm/target.h"

struct guest;

enum {
	MAX_KILLS_IN_A_ROW = 10 /* then it is taken for a lack of memory, and no accident */
};

enum guest_outcome {
	GUEST_REPLIED,
	GUEST_CRASHED, /* the kernel reported a crash, or went silent: see guest_crash() */
	GUEST_LOST,    /* QEMU ended, through no fault of the kernel */
	GUEST_INTERRUPTED,
};

void guest_stop(struct guest *guest);

/* The text that the executor sent when it started. */
const char *guest_greeting(const struct guest *guest);

/*
 * Queues a request of at most LINK_MAX_REQUEST bytes. Several may wait; replies come in order.
 * False if there is no room now; an idle guest has room for any.
 */
bool guest_send(struct guest *guest, enum link_kind kind, const void *bytes, size_t size);

/*
 * Replaces `reply` with the answer to the oldest request. GUEST_CRASHED blames that request.
 * After any outcome but GUEST_REPLIED the guest must be stopped. `patience` counts only the time
 * in which the host let the guest run. Given 15 s or more, the kernel usually names a hang itself.
 */
enum guest_outcome guest_receive(struct guest *guest, uint64_t patience, struct text *reply);

/* One request to an idle guest, and its reply. Any outcome but GUEST_REPLIED sets `error`. */
enum guest_outcome guest_ask(struct guest *guest, enum link_kind kind, const struct text *request,
			     uint64_t patience, struct text *reply, struct error *error);

/* What KCOV saw of the request that was answered last; empty unless that asked for it. */
const struct text *guest_coverage(const struct guest *guest);

const struct crash *guest_crash(const struct guest *guest);
/* At most a megabyte of plain text, from the boot on. A crash's offsets are places in it. */
const char *guest_console(struct guest *guest);
/* After GUEST_LOST: why, with the console's last lines. */
const char *guest_loss(const struct guest *guest);

/* Whether its QEMU has been seen to end by a signal from outside. */
bool guest_was_killed(const struct guest *guest);

bool guest_is_emulated(const struct guest *guest); /* as opposed to run by KVM */
/* For a guest that has no counters: why, and what to do about it. */
const char *guest_explain_no_pmu(const struct guest *guest);

/* Since it started: the time in which it ran, or slept of its own accord. */
uint64_t guest_usable_time(struct guest *guest);
/* Whether it had under a fifth of a core in the last seconds, while its clocks went on. */
bool guest_was_starved(struct guest *guest);

struct guest_exec {
	const char *binary;	/* a path on the host */
	char *const *arguments; /* after the program's name; NULL-terminated, or NULL */
	uint64_t time_limit;	/* 0 for none */
	bool is_in_cargo;	/* so the guest has it, and all that it needs */
	bool passes_output_on;	/* to our own streams as it comes, and collects none */

	int status; /* as a shell gives it: 128 + the signal, 124 past the time limit */
	struct text output, errors; /* appended to, up to 64 MiB; the caller frees them */
};
