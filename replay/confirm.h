/* The steps from a failure that was seen once to one that can be reported. */
#pragma once

#include "base/clock.h"
#include "replay/finding.h"

/* A session with nothing queued, and what turned up in it along the way. */
struct lab {
	struct session *session;
	struct session *other;		/* the kernel that it is compared with, or NULL */
	VECTOR(struct sighting) strays; /* crashes other than the one that was looked for */
	uint64_t deadline;		/* for all work in it, on clock_now(); 0 for none */
	bool has_failed;		/* no guest could be had: see the error */
	struct error error;
};

void lab_free(struct lab *lab); /* but not its sessions */
/* When a step must end that starts now and may take this long. */
uint64_t lab_allow(const struct lab *lab, uint64_t budget);
/* Runs the program once. If it shows the symptom, that run replaces `*seen`. */
enum showing lab_look(struct lab *lab, const struct program *program, const struct symptom *symptom,
		      struct sighting *seen);
/* Gives a sighting that has no console the present guest's. */
void lab_keep_console(struct lab *lab, struct sighting *sighting);
#define WIDE_MARGIN (25 * MILLISECOND)

/* By how much the claim fails; UINT64_MAX unless it rests on the clock. */
uint64_t margin_of(const struct sighting *sighting);
/* Tries to make a timing failure larger, with one long delay. */
void lab_widen(struct lab *lab, struct sighting *sighting);

/*
 * Runs the best program again, from a fresh boot on, and measures its rate. A difference has to
 * come back every time.
 */
void finding_confirm(struct finding *finding, struct lab *lab);
/* Of a confirmed finding. */
void finding_minimize(struct finding *finding, struct lab *lab);
/* Confirms and minimizes a timing failure, keeping half of its margin throughout. */
void finding_minimize_widely(struct finding *finding, struct lab *lab);
/* Compiles repro.c, if there is a compiler, and measures its rate in the guest. */
void finding_try_reproducer(struct finding *finding, struct lab *lab);
