/* What a kernel was probed to offer, and which of the emulator's bugs it runs under. */
#pragma once

#include "program/catalog.h"

enum feature {
	FEATURE_BREAKPOINTS,
	FEATURE_TRACEPOINTS,
	FEATURE_KPROBES,
	FEATURE_UPROBES,
	FEATURE_BPF,
	FEATURE_BPF_READ,
	FEATURE_CGROUPS,
	FEATURE_SECOND_CPU,
	FEATURE_HOTPLUG,
	FEATURE_OTHER_USERS,
	FEATURE_INHERITED_SAMPLE_READ,
	FEATURE_PARANOID_3,
	FEATURE_SHARED_BREAKPOINTS,
	FEATURE_COUNTERS,
	FEATURE_USER_READS,
	FEATURE_USER_TIME,
	FEATURE_ROTATION,
	FEATURE_STEADY_COUNTERS,
	FEATURE_KCOV,
	FEATURE_KCOV_COMPARISONS,
	FEATURE_FAIL_NTH,
	FEATURE_UNSHARED_PAGE,
	FEATURE_POLL_ERROR,
	FEATURE_GROUP_THROTTLE,
	FEATURE_DEFERRED_CALLCHAINS,
	FEATURE_FDINFO,
	FEATURE_THIRD_CPU,
	FEATURE_COMPAT,
	FEATURE_NAMESPACES,
	FEATURE_SOCKETS,
	FEATURE_OVERLAYFS,
	FEATURE_BPF_LINKS,
	FEATURE_TEXT_POKES,
	FEATURE_TEST_PMU,
	FEATURE_REPLUG,
	FEATURE_HOLDS,
	FEATURE_COUNT,
};

/* Without one of these a kernel only does otherwise, which is checked as well. */
#define FEATURE_WAYS                                                                               \
	(BIT(FEATURE_UNSHARED_PAGE) | BIT(FEATURE_POLL_ERROR) | BIT(FEATURE_GROUP_THROTTLE))

struct feature_spec {
	const char *name;
	const char *without;  /* what is skipped where it is missing */
	bool is_emulator_bug; /* its absence is not the kernel's doing */
};

extern const struct feature_spec feature_specs[FEATURE_COUNT];

uint64_t feature_bit(const char *name); /* 0 if there is none */

/* What is known of one known bug on one kernel, beside the record's releases. */
enum evidence {
	EVIDENCE_SHOWN,	    /* by a witness */
	EVIDENCE_NOT_SHOWN, /* every witness has passed */
	EVIDENCE_IN_BASELINE,
	EVIDENCE_NOT_IN_BASELINE,
	EVIDENCE_ACCEPTED, /* by --known */
	EVIDENCE_KINDS,
};

extern const char *const evidence_keys[EVIDENCE_KINDS];

/* Something that the kernel takes, and that perfidy has not heard of. */
struct novelty {
	enum {
		NEW_BITS,  /* of the attributes: `width` of them, from the bit `number` on */
		NEW_FIELD, /* likewise, but they are one number, or several */
		NEW_OPEN_FLAG,
		NEW_SOFTWARE_EVENT,
		NEW_IOCTL,
	} kind;
	uint32_t number, width;
};

enum {
	MAX_NOVELTIES = 32
};

/* A kernel's profile. */
struct features {
	char release[96], version[96], arch[16]; /* from uname */
	char pmus[256];				 /* what else sysfs lists, separated by spaces */
	char tracepoints[256];			 /* a few more that exist, separated by spaces */
	char old_ways[64]; /* likewise, or "none"; empty if they were not probed */
	uint64_t offered;  /* bits of enum feature */
	uint64_t broken;   /* those of them that are promised, and failed their probes */
	uint64_t cpus, page_size, breakpoint_slots, counters, software_events;
	uint64_t attr_size, attr_flags, sample_types, read_formats, open_flags;
	/* Bits of enum omission, and the sysctl; 0 in a guest. */
	uint64_t host_omits, host_paranoid;
	const struct catalog *catalog; /* the hardware events that have been asked about */
	const char
		*evidence[EVIDENCE_KINDS]; /* bugs' names, separated by spaces; interned, or NULL */
	/* For the generators alone, so no trace holds them. */
	struct {
		struct novelty items[MAX_NOVELTIES];
		size_t count;
	} novelties;
};

void features_note_bug(struct features *features, const char *name, enum evidence evidence);
bool features_say(const struct features *features, const char *name, enum evidence evidence);

static inline bool is_arm64(const struct features *features)
{
	return starts_with(features->arch, "aarch64");
}

static inline bool offers(const struct features *features, enum feature feature)
{
	return features->offered & BIT(feature);
}

/* What earlier kernels did on purpose: see struct ways. */
#define CONTEXT_PER_PMU "context-per-pmu"
#define FILTERED_SIGNALS "filtered-signals"

/* That feature came after both had gone. Nobody takes an old way forward, so it would be a bug. */
static inline bool may_have_old_ways(const struct features *features)
{
	return !offers(features, FEATURE_INHERITED_SAMPLE_READ);
}

/* A kernel that offers everything: what is assumed when none has been asked. */
struct features features_assumed(void);

/* Whether they are those. Such a kernel may have any of FEATURE_WAYS. */
bool is_any_kernel(const struct features *features);

enum {
	FEATURE_NAME_SIZE = 32,
	GUEST_CPUS = 3,
};

/* Two kernels can differ in so many aspects: each enum feature, and each other field. */
int features_aspects(void);
/* Takes over one aspect from `lender`. Returns its name, or NULL if nothing changed. */
const char *features_borrow(struct features *features, const struct features *lender, int aspect);

void features_print(const struct features *features, const char *prefix, struct text *out);
/* Takes one printed line, without its prefix. A key from a later release is ignored. */
bool features_parse_line(struct features *features, const char *line);
