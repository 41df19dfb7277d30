/* A QEMU process, and the channels to its guest. It leaves no file behind. */
#pragma once

#include "base/process.h"
#include "vm/arch.h"
#include "vm/snapshot.h"
#include "vm/target.h"

struct qemu {
	struct process *process;
	void *link_memory;
	int console_output; /* never blocks; reaches its end when QEMU does */
	int console_input;
	int spare_reader;   /* of the input, so that writing to it never raises SIGPIPE */
	int complaints;	    /* QEMU's own standard error */
	int monitor_output; /* -1 unless it is to be saved: then the input is the monitor's */
};

/* `snapshot` may be NULL. */
struct qemu *qemu_start(const struct target *target, const struct arch *arch, bool use_kvm,
			const struct snapshot *snapshot, struct error *error);
void qemu_stop(struct qemu *qemu);

/* Halts a guest that was started with an unsaved snapshot for good, and fills its files. */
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
