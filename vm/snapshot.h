/*
 * A guest as it was just after its boot, kept in memory so that its successors need none. Its RAM
 * is a memfd, which each of them maps copy-on-write. QEMU saves only the CPUs and the devices.
 */
#pragma once

#include <pthread.h>

#include "program/link.h"
#include "vm/console.h"

enum snapshot_stage {
	SNAPSHOT_UNUSED, /* most commands need one guest, which should not pay for a snapshot */
	SNAPSHOT_DUE,
	SNAPSHOT_TAKEN,
	SNAPSHOT_FAILED,
};

struct snapshot {
	pthread_mutex_t lock; /* held while it is taken; from then on only the stage changes */
	_Atomic enum snapshot_stage stage;

	int ram, devices;
	bool is_saved; /* then QEMU resumes that guest, and leaves the files as they are */
	bool uses_kvm;
	struct link_bookmark link;
	struct console console;
	struct text greeting;
};

/* An empty one. Any thread may use it; guests that came from it outlive it. */
struct snapshot *snapshot_new(void);
void snapshot_close_files(struct snapshot *snapshot);
void snapshot_delete(struct snapshot *snapshot);
