/* The places where the model claims less than a perfect one would. Each is counted. */
#pragma once

#include "base/util.h"

// clang-format off
#define BLIND_SPOTS(X) \
	X(WILD_RACE, "run.wild-race", "a race opens, closes or forks, and its orders cannot be tried: only a crash counts from there on") \
	X(NAME_REUSED, "run.name-reused", "an actor's name is given again: only a crash counts from there on") \
	X(INJECTED_FAULT, "run.starved", "an allocation may fail in a call that can stop half-way: only a crash counts from there on") \
	X(FORK_SURVIVED, "run.fork-survived", "a fork that was to fail made a child: only a crash counts from there on") \
	X(TASK_OP_FAILED, "run.task-call-failed", "a call on a task or the machine failed: only a crash counts from there on") \
	X(ODD_SUCCESS, "run.odd-success", "a call that is not judged succeeded, where the model sees no way: only a crash counts from there on") \
	X(NAMELESS_EXEC, "run.nameless-descriptor", "an exec may close a descriptor that has lost its name: only a crash counts from there on") \
	X(SIGNAL_POINT, "run.signal-point", "a handler may run at any point of its workload: only a crash counts from there on") \
	X(NESTED_SIGNAL, "run.nested-signal", "a handler may set off the next one: only a crash counts from there on") \
	X(UNKNOWN_EVENT, "event.unknown", "an event with attributes or a PMU beyond the model: next to nothing is claimed of it") \
	X(RAW_FIELD, "event.raw-field", "an event has a field by its offset: nothing is claimed of it, and next to nothing of its group") \
	X(RAW_IOCTL, "event.raw-ioctl", "an ioctl by its number is known to the kernel: nothing is claimed of the groups of the events that it names") \
	X(LARGE_GROUP, "event.large-group", "a group of more than 16: next to nothing is claimed of the group") \
	X(FOREIGN_GROUP, "event.foreign-group", "a group with an unknown event in it: next to nothing is claimed of the group") \
	X(LINGERING, "event.lingers", "a BPF map may hold a closed event, and so its group: next to nothing is claimed of the group") \
	X(UNKNOWN_MODIFY, "event.unknown-modify", "a breakpoint is changed to an unknown kind: next to nothing is claimed of the group") \
	X(MOVED_CHILDREN, "event.moved-children", "an inherited group moves to the hardware PMU: next to nothing is claimed of the group") \
	X(REMOVED_ON_EXEC, "event.removed-on-exec", "an exec removes a group's member, or what may be the original: next to nothing is claimed of the group") \
	X(OFFLINE_CPU, "event.offline-cpu", "an event's CPU goes offline: next to nothing is claimed of the group") \
	X(UNKNOWN_AUX, "event.unknown-aux", "an AUX area may be full, or is shared or another PMU's: next to nothing is claimed of the group") \
	X(REVOKED, "event.revoked", "an event's PMU goes away: only the errnos of its calls are claimed, and next to nothing of its group") \
	X(UNKNOWN_RESULT, "call.unknown", "a call may end in any way") \
	X(MANY_ERRNOS, "call.many-errnos", "a call has more right errnos than a claim holds") \
	X(BUSY_SLOTS, "call.busy-slots", "free breakpoint slots are counted while some may be taken") \
	X(UNREADABLE, "read.unknown-layout", "a read of an unknown group or format is not taken apart") \
	X(PARTIAL_VALUE, "read.leaves-out-children", "a page or a sample of an inherited event has no lower bound") \
	X(SHARED_PAGE, "read.shared-page", "the user page of a shared or unknown ring is not judged") \
	X(PAGE_OFFSET, "read.page-offset", "the page holds an offset to a counter, and no count") \
	X(COUNTER_TIMES, "read.counter-times", "a user_read's times are not judged while the event may be off") \
	X(RACED_LOST, "read.raced-lost", "PERF_FORMAT_LOST is read in a race, or of an unknown event") \
	X(NOISY_COUNT, "count.noisy", "no program controls what the event counts: there is no upper bound") \
	X(ACROSS_RESET, "count.across-reset", "two counts are not compared, as a RESET may lie between them") \
	X(SHARED_ADDRESS, "count.shared-address", "the emulator may miss one of two breakpoints on an address") \
	X(ECHO, "count.echo", "the emulator may report a racer's breakpoint hit again") \
	X(BORDER, "count.syscall-border", "a system call's tracepoint may count as user space or as kernel") \
	X(LEAPING_CYCLES, "count.leaping-cycles", "the emulator's sampling cycle counter may leap") \
	X(THROTTLED_CLOCK, "count.throttled-clock", "a clock that may be throttled has no lower bound") \
	X(MAY_WAIT, "time.may-wait", "running is not tied to enabled while the event may wait") \
	X(UNKNOWN_PERIOD, "period.unknown", "a frequency, a race or a swap leaves the period unknown") \
	X(UNKNOWN_LIMIT, "period.unknown-limit", "any overflow may spend REFRESH, and disable the event") \
	X(UNCHECKED_RATE, "period.rate", "a timer's rate is not checked in a ring that is shared or may be overwritten") \
	X(UNCHECKED_THROTTLE, "period.throttle", "throttling is checked only for a lone timer under a lowered rate") \
	X(UNKNOWN_RING, "ring.unknown", "a drain or poll of a ring that is beyond the model is not judged") \
	X(TWO_MAPPINGS, "ring.two-mappings", "a ring is mapped both writable and read-only, which puts it beyond the model") \
	X(DYING_RING, "ring.owner-ends", "a ring's last mapping goes with its process, which puts it beyond the model") \
	X(LOOSE_SAMPLES, "ring.loose-samples", "samples cannot be matched with their hits: four are looked at") \
	X(INNER_SAMPLES, "ring.inner-samples", "of a workload's samples, only the first and the last are looked at") \
	X(REGROUPED, "ring.regrouped", "a record is not taken apart, as its group has changed") \
	X(RECORD_SIZE, "ring.record-size", "a record's size has no upper bound") \
	X(MIXED_RECORDS, "ring.mixed-records", "lost samples are not added up in a ring that has other records") \
	X(UNPAIRED_COOKIES, "ring.cookies", "cookies are not paired with deferred callchains, as the ring may miss some, or its samples differ") \
	X(UNKNOWN_WAKEUP, "ring.wakeup", "poll may or may not find the ring ready") \
	X(MIXED_SIGNALS, "signal.mixed", "a SIGIO's code, and which descriptor it names, are not judged, as it may have several causes") \
	X(LATE_SIGNALS, "signal.late", "a SIGIO need not have come yet, as PREEMPT_RT leaves it to a thread") \
	X(MIXED_TRAPS, "signal.mixed-traps", "a SIGTRAP's sig_data is not judged, as it may have several causes") \
	X(ANY_SIGNALS, "signal.unbounded", "any number of SIGIOs may come") \
	X(NO_TURN, "pmu.no-turn", "a multiplexed event is not sure to get a turn") \
	X(LONG_CLAIM, "claim.too-long", "a claim has more terms or premises than it can hold") \
	X(UNDECIDED, "claim.undecided", "a claim's premises did not hold, or a value was missing")
// clang-format on

#define NUMBER_BLIND_SPOT(spot, name, effect) BLIND_##spot,
enum blind_spot {
	BLIND_SPOTS(NUMBER_BLIND_SPOT) BLIND_SPOT_COUNT
};

struct blind_spot_spec {
	const char *name, *effect;
};

extern const struct blind_spot_spec blind_spots[BLIND_SPOT_COUNT];
