/* The themes: for each part of the contract, what leads to the states that it speaks of. */
#pragma once

#include "generators/areas.h"

/* Each has a chance, in percent, of being followed where it could be. */
enum habit {
	/* Where an event is opened. */
	ON_OTHER_TASK,
	ON_ONE_CPU,
	ON_WHOLE_CPU,
	IN_CGROUP,
	IN_GROUP,
	BESIDE_RING, /* where it could share another event's ring */
	/* What it asks for. */
	STARTS_DISABLED,
	INHERITS,
	REPORTS_SHARES,
	HEEDS_EXEC,
	EXCLUDES,
	SAMPLES,
	SAMPLES_COUNTS,
	SAMPLES_ANYTHING,
	USES_FREQUENCY,
	NAMES_CLOCK,
	TRAPS,
	WANTS_SIDEBAND,
	WANTS_NEWS, /* of namespaces, cgroups and the kernel's code */
	WANTS_WAKEUPS,
	DEFERS_CALLCHAINS,
	WRITES_BACKWARD,
	SETS_RARE_FIELDS,
	PINS,
	WANTS_PMU_ALONE,
	/* What is done with it. */
	MAPS,
	FILLS_RING,
	KEEPS_DRAINING,
	SIGNALS,
	HANDLES_SIGNALS,
	USES_EPOLL,
	READS_BY_BPF,
	READS_COUNTER,
	/* What the program does. */
	STARTS_CHILD_FIRST,
	STARTS_HEIR,	/* a child, straight after the first events are open */
	CONFINES_CHILD, /* in a pid namespace */
	LIMITS_MEMORY,
	LIMITS_STACKS,
	SPINS,
	CROWDS_PMU, /* opens about as many events as there are counters, or more */
	AWAITS_TURNS,
	RACES,
	AIMS_RACE, /* a pair of operations race on one event, before the last looks */
	ERRS,
	DROPS_PRIVILEGE,
	RELEASES_ALL,
	INJECTS_FAULTS, /* has an allocation fail */
	HABITS,
};

struct theme {
	const char *topics; /* the oracles that it feeds, as `--only` names them */
	unsigned weight;
	uint64_t sources; /* bits of enum source */
	uint64_t needs;	  /* bits of enum feature */
	unsigned least_events;
	uint8_t habits[HABITS];
	uint8_t changes[OP_KINDS]; /* weights */
};

extern const struct theme themes[];
extern const size_t theme_count;
