/* The steps from a failure that was seen once to one that can be reported. */
#pragma once

#include "replay/finding.h"

/* A session with nothing queued, and what turned up in it along the way. */
struct lab {
	struct session *session;
	VECTOR(struct sighting) strays; /* crashes other than the one that was looked for */
	bool has_failed;		/* no guest could be had: see the error */
	struct error error;
};

void lab_free(struct lab *lab); /* but not its session */
/* Runs the program once. If it shows the symptom, that run replaces `*seen`. */
enum showing lab_look(struct lab *lab, const struct program *program, const struct symptom *symptom,
		      struct sighting *seen);
/* Gives a sighting that has no console the present guest's. */
void lab_keep_console(struct lab *lab, struct sighting *sighting);
/* Tries to make a timing failure larger, with one long delay. */
void lab_widen(struct lab *lab, struct sighting *sighting);

/* Runs the best program again, from a fresh boot on, and measures its rate. */
void finding_confirm(struct finding *finding, struct lab *lab);
/* Of a confirmed finding. */
void finding_minimize(struct finding *finding, struct lab *lab);
/* Compiles repro.c, if there is a compiler, and measures its rate in the guest. */
void finding_try_reproducer(struct finding *finding, struct lab *lab);
