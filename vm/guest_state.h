/* A guest's QEMU, link and console, which only vm/ sees. */
#pragma once

#include "program/link.h"
#include "vm/console.h"
#include "vm/qemu.h"
#include "vm/stopwatch.h"

/* A request that the link had room for only a part of. */
struct backlog {
	enum link_kind kind;
	struct text bytes; /* empty if there is none */
	size_t sent;
};

struct guest {
	const struct arch *arch;
	bool uses_kvm, is_host;
	struct qemu *qemu;
	bool has_ended; /* QEMU has, and all of the console is read */
	struct stopwatch watch;

	struct link link;
	struct backlog backlog;
	size_t unanswered;	 /* requests */
	struct guest_exec *exec; /* takes the output while a binary runs */
	struct text greeting, coverage;

	struct console console;
	bool excused_a_hang; /* on the console; the executor's copy of it is still to come */
	struct crash crash;
	struct text loss;
};

/* Starts QEMU. `snapshot` may be NULL. */
bool guest_launch(struct guest *guest, const struct target *target, const struct snapshot *snapshot,
		  struct error *error);
/* Ends QEMU, and forgets all about it. */
void guest_reset(struct guest *guest);

/* Reads the console, first waiting up to `timeout` for text or the bell. */
void guest_listen(struct guest *guest, uint64_t timeout);
/* The same, but returns at once if the link holds a message. */
void guest_await_message(struct guest *guest);
/* Appends the executor's own reason for ending, or else this one and the last words that came. */
void guest_explain(const struct guest *guest, const char *reason, struct text *text);
