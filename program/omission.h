/* What is left out on a machine that is not a disposable guest. */
#pragma once

#include "program/op.h"

enum omission {
	OMIT_HOTPLUG,
	OMIT_SYSCTLS,
	OMIT_CPU_WIDE,
	OMIT_CGROUPS,
	OMIT_BPF_FILTERS,
	OMIT_RESOURCES,
	OMIT_USER_CHANGES,
	OMIT_KNOWN_CRASHES,
	OMIT_FREE_COUNTERS,
	/* These depend on the machine, and on the user. */
	OMIT_PRIVILEGE,
	OMIT_CALL_TRACEPOINTS,
	OMIT_KERNEL_LOG,
	/* On every host again. Traces hold these numbers, so a new one comes last. */
	OMIT_RAW,
	OMISSIONS,
};

#define OMITTED_ON_EVERY_HOST ((BIT(OMIT_PRIVILEGE) - 1) | BIT(OMIT_RAW))

struct omission_spec {
	const char *name;
	const char *reason; /* what is left out, and why */
	uint64_t features;  /* that are not offered, whatever the kernel has */
};

extern const struct omission_spec omission_specs[OMISSIONS];

/* Whether others use the kernel too, and its settings are theirs. */
static inline bool is_host(const struct features *features)
{
	return features->host_omits;
}

static inline bool omits(const struct features *features, enum omission omission)
{
	return features->host_omits & BIT(omission);
}

uint64_t features_withheld(const struct features *features); /* by an omission */
uint64_t features_lacking(const struct features *features);  /* the others that are not offered */
/* Why the operation must not run there, or NONE. */
int op_omission(const struct features *features, const struct op *op);
