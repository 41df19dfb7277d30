/*
 * Known kernel bugs. Where one's precondition holds, the model asks whether to imitate it, and
 * then predicts the wrong value. oracles/quirks.c describes each.
 */
#pragma once

#include "base/util.h"

/* Where either of two would account for a failure, the earlier is named. */
enum quirk {
	QUIRK_PERIOD_FIRES_EARLY,
	QUIRK_PERIOD_SKIPS_CHILDREN,
	QUIRK_FREQUENCY_AS_PERIOD,
	QUIRK_RESET_KEEPS_DEAD_CHILDREN,
	QUIRK_ORPHAN_GAINS_TIME,
	QUIRK_ORPHAN_STARTS_LATE,
	QUIRK_MEMBER_STARTS_LATE,
	QUIRK_FAILED_MODIFY_SWITCHES,
	QUIRK_BPF_SKIPS_CHILDREN,
	QUIRK_NO_READ_AT_EXIT,
	QUIRK_CGROUP_CLOCK_STARTS_STALE,
	QUIRK_CGROUP_CLOCK_LEFT_RUNNING,
	QUIRK_UNTHROTTLE_RECOUNTS,
	QUIRK_STAT_SWAPS_STRANGERS,
	QUIRK_GROUP_READ_FORGETS_LOST,
	QUIRK_SAMPLE_DATA_SHARED,
	QUIRK_CPU_CONTEXT_ASLEEP,
	QUIRK_CGROUP_TIMESTAMP_MOVED,
	QUIRK_EMPTY_STACK_OVERRUNS,
	QUIRK_UPROBE_IGNORES_EXCLUDE_USER,
	QUIRK_UPROBE_WAITS_FOR_EXEC,
	QUIRK_READ_MISSES_SWITCH_OUT,
	QUIRK_PERIOD_AFTER_REMOVAL_WARNS,
	QUIRK_READ_RACES_STAT_SWAP,
	QUIRK_UPROBE_LOST_IN_SWAP,
	QUIRK_WAKEUPS_COUNT_WHILE_OFF,
	QUIRK_PAGE_RUNS_AHEAD,
	QUIRK_COUNTER_OFFSET_WRAPS,
	QUIRK_MOVED_GROUP_FORGETS_STATE,
	QUIRK_WAITING_MEMBER_PAGE_STALE,
	QUIRK_MISFIT_BLOCKS_ROTATION,
	QUIRK_CGROUP_SWITCH_IGNORES_PINNING,
	QUIRK_CGROUP_SWITCH_STOPS_PMU,
	QUIRK_SLEEPING_CONTEXT_WARNS,
	QUIRK_CHILD_DETACHES_BPF,
	QUIRK_RESET_RACES_STAT_SWAP,
	QUIRK_CALLCHAIN_NEEDS_NO_PRIVILEGE,
	QUIRK_SIGTRAP_OUTLIVES_EXEC,
	QUIRK_PAGE_UPDATE_RACES,
	QUIRK_ROTATION_STOPS_CGROUP_CLOCK,
	QUIRK_FAILED_MODIFY_SETS_SIG_DATA,
	QUIRK_READ_TEARS_TIMES,
	QUIRK_BREAKPOINT_SLOT_LOST_IN_SWAP,
	QUIRK_RACING_MOVES_DEADLOCK,
	QUIRKS,
};

/* One place where a quirk could show. */
struct occasion {
	enum quirk quirk;
	uint32_t op, event; /* the event goes by the operation that opened it */
};

static inline bool is_same_occasion(const struct occasion *a, const struct occasion *b)
{
	return a->quirk == b->quirk && a->op == b->op && a->event == b->event;
}

/* Which occasions to imitate: those of the `quirks` bits, but for the exceptions. */
struct imitation {
	uint64_t quirks;
	size_t exception_count;
	struct occasion exceptions[128];
};
