/* A guest as it was just after its boot, kept in memory so that its successors need none. */
#pragma once

#include "base/error.h"

struct guest;
struct snapshot;
struct target;

/* An empty one. Any thread may use it; guests that came from it outlive it. */
struct snapshot *snapshot_new(void);
void snapshot_delete(struct snapshot *snapshot);

/*
 * Starts `guest` from the target's snapshot, which is first taken if it is due. False if there is
 * none to be had: the guest is then as it was, and has to boot.
 */
bool snapshot_start_guest(struct guest *guest, const struct target *target);
