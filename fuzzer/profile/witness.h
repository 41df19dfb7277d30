/* Runs the built-in programs that tell what a kernel does. */
#pragma once

#include "replay/reproduce/failure.h"

enum testimony {
	TESTIMONY_NONE, /* it cannot run here, or has not told */
	TESTIMONY_SHOWN,
	TESTIMONY_NOT_SHOWN,
};

/* All zeroes but for the first three. */
struct hearing {
	struct session *session;
	struct failures *findings; /* may be NULL */
	struct error *error;
	unsigned new_failures, new_crashes;
	bool has_hung;	   /* which takes half a minute each time */
	bool has_given_up; /* interrupted, or no guest can be had: see the error */
};

/* `is_mended`: the kernel's release is known to lack the bug. */
enum testimony hear_witnesses(struct hearing *hearing, int bug, bool is_mended);
/* Runs the program of a broken feature, for the sake of its failure. */
void hear_feature(struct hearing *hearing, enum feature feature);
