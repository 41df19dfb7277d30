/* A QEMU process, and the channels to its guest. It leaves no file behind. */
#pragma once

#include "base/process.h"
#include "vm/arch.h"
#include "vm/target.h"

struct qemu {
	struct process *process;
	void *link_memory;
	int console_output; /* never blocks; reaches its end when QEMU does */
	int console_input;
	int spare_reader;   /* of the input, so that writing to it never raises SIGPIPE */
	int complaints;	    /* QEMU's own standard error */
	int monitor_output; /* -1 unless the guest is to be saved: then the input is the monitor's
			     */
};

/* The files that hold a saved guest, or will. */
struct qemu_state {
	int ram, devices;
	bool is_saved; /* then QEMU resumes that guest, and leaves the files as they are */
};

/* `choice` is what --qemu says, or NULL. The caller frees the result. */
char *qemu_program(const char *choice, const struct arch *arch);
/* Whether QEMU and the executor for this architecture are both at hand. */
bool qemu_can_start(const char *choice, const struct arch *arch, struct error *error);
/* Appends what `qemu --version` prints. */
bool qemu_add_version(const char *choice, const struct arch *arch, struct text *out);

/* `state` may be NULL. */
struct qemu *qemu_start(const struct target *target, const struct arch *arch, bool use_kvm,
			const struct qemu_state *state, struct error *error);
void qemu_stop(struct qemu *qemu);

/* Halts a guest that was started with an unsaved state for good, and fills that state's files. */
bool qemu_save(const struct qemu *qemu, struct error *error);

/* Wakes an executor that waits for a request. */
void qemu_ring_bell(const struct qemu *qemu);
bool qemu_took_all_bells(const struct qemu *qemu);
/* Whether a signal from outside has ended it. Waits a second if it still runs. */
bool qemu_was_killed(const struct qemu *qemu);
/* QEMU does not exit then, but halts the guest for good. */
bool qemu_kvm_has_failed(const struct qemu *qemu);
/* Appends the start of what QEMU itself has printed. */
void qemu_add_complaints(const struct qemu *qemu, struct text *text);
