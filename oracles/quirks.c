/* The known bugs of stock kernels. Each has a program in corpus/known/, under its name. */
#include "oracles/verdict.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct quirk_spec quirk_specs[QUIRKS] = {
	[QUIRK_PERIOD_FIRES_EARLY] = {
		"period-fires-early",
		"after IOC_PERIOD on a running software event, the next hit overflows, and the old period is used once more",
		"__perf_event_period() zeroes period_left and leaves last_period; perf_swevent_start() does not set a new period, as perf_swevent_add() does",
		.is_erratic = true,
	},
	[QUIRK_PERIOD_SKIPS_CHILDREN] = {
		"period-skips-children",
		"IOC_PERIOD leaves existing children at the old period",
		"_perf_ioctl() calls _perf_event_period() on the parent alone, not through perf_event_for_each_child()",
	},
	[QUIRK_FREQUENCY_AS_PERIOD] = {
		"frequency-as-period",
		"a clock event opened with a frequency takes the value of IOC_PERIOD as nanoseconds",
		"perf_swevent_init_hrtimer() clears attr.freq",
	},
	[QUIRK_RESET_KEEPS_DEAD_CHILDREN] = {
		"reset-keeps-dead-children",
		"RESET leaves the counts of children that have exited",
		"_perf_event_reset() clears count and not child_count",
	},
	[QUIRK_ORPHAN_GAINS_TIME] = {
		"orphan-gains-time",
		"closing a disabled leader credits its members with the time for which they were held back",
		"perf_group_detach() promotes the members without bringing their timestamps up to date",
	},
	[QUIRK_ORPHAN_STARTS_LATE] = {
		"orphan-starts-late",
		"a member whose disabled leader is closed is enabled, but counts nothing until it is next scheduled",
		"__perf_remove_from_context() does not reschedule the members that perf_group_detach() promotes",
	},
	[QUIRK_MEMBER_STARTS_LATE] = {
		"member-starts-late",
		"a member of another PMU than its running leader's counts nothing until the group is next scheduled",
		"__perf_event_enable() and __perf_install_in_context() reschedule the member's PMU, not the group's",
	},
	[QUIRK_FAILED_MODIFY_SWITCHES] = {
		"failed-modify-switches",
		"a MODIFY_ATTRIBUTES that fails turns a breakpoint on or off",
		"perf_event_modify_breakpoint() disables it first, and then goes by attr.disabled, which ENABLE and DISABLE do not update",
	},
	[QUIRK_BPF_SKIPS_CHILDREN] = {
		"bpf-skips-children",
		"SET_BPF does not filter the samples of existing children",
		"perf_event_set_bpf_handler() sets the parent's program alone",
	},
	[QUIRK_NO_READ_AT_EXIT] = {
		"no-read-at-exit",
		"with inherit_stat, an exiting child writes no PERF_RECORD_READ",
		"perf_event_exit_task_context() sets ctx->task to TASK_TOMBSTONE before sync_child_event() looks at it",
	},
	[QUIRK_CGROUP_CLOCK_STARTS_STALE] = {
		"cgroup-clock-starts-stale",
		"the first cgroup event to be enabled on a CPU, while that cgroup runs there, gains all the time since the cgroup's clock was last used, or since boot",
		"perf_cgroup_event_enable() sets cpuctx->cgrp in a context whose time is already running, so ctx_sched_in() skips perf_cgroup_set_timestamp()",
	},
	[QUIRK_CGROUP_CLOCK_LEFT_RUNNING] = {
		"cgroup-clock-left-running",
		"after the last cgroup event on a CPU is disabled or closed while that cgroup runs there, later events gain time while it does not",
		"perf_cgroup_event_disable() clears cpuctx->cgrp and leaves the cgroup's info->active set",
	},
	[QUIRK_UNTHROTTLE_RECOUNTS] = {
		"unthrottle-recounts",
		"a task-clock event that has been throttled counts more time than has passed",
		"the tick calls task_clock_event_start() on an event that was never stopped, which sets prev_count back to a stale ctx->time",
	},
	[QUIRK_STAT_SWAPS_STRANGERS] = {
		"stat-swaps-strangers",
		"with inherit_stat, a switch between parent and child swaps counts and times between different events",
		"perf_event_sync_stat() pairs the two contexts' events by their places in event_list, and a child's list is in another order",
	},
	[QUIRK_GROUP_READ_FORGETS_LOST] = {
		"group-read-forgets-lost",
		"a group read gives PERF_FORMAT_LOST as zero while the event has a child",
		"__perf_read_group_add() overwrites the parent's lost_samples with each child's, which is always zero",
		.is_erratic = true,
	},
	[QUIRK_SAMPLE_DATA_SHARED] = {
		"sample-data-shared",
		"when two software events overflow on one hit, the second's sample has the first's id and time, and a size that includes the first's fields",
		"do_perf_sw_event() hands every event the same perf_sample_data, and perf_prepare_sample() keeps what is already in it",
	},
	[QUIRK_CPU_CONTEXT_ASLEEP] = {
		"cpu-context-asleep",
		"if the first event on a CPU is for a cgroup that is not running there, events on that CPU that are enabled later do not start",
		"__perf_install_in_context() leaves the CPU's context inactive, and __perf_event_enable() takes that to mean that there is nothing to schedule",
	},
	[QUIRK_CGROUP_TIMESTAMP_MOVED] = {
		"cgroup-timestamp-moved",
		"a cgroup event counts time twice, or loses some, when a task of that cgroup has events of its own",
		"ctx_sched_in() of a task's context calls perf_cgroup_set_timestamp(), which moves the cgroup's timestamp to that of the CPU's context",
	},
	[QUIRK_EMPTY_STACK_OVERRUNS] = {
		"empty-stack-overruns",
		"a sample with PERF_SAMPLE_STACK_USER and a stack size of 0 is written a word longer than its header says, which in a backward ring destroys the record before it",
		"perf_output_sample_ustack() writes dyn_size for an empty dump, and perf_prepare_sample() leaves no room for it",
	},
	[QUIRK_UPROBE_IGNORES_EXCLUDE_USER] = {
		"uprobe-ignores-exclude-user",
		"a uprobe event counts its hits, which are all in user space, in spite of exclude_user",
		"perf_tp_event_match() looks at exclude_kernel alone",
	},
	[QUIRK_UPROBE_WAITS_FOR_EXEC] = {
		"uprobe-waits-for-exec",
		"a uprobe event with enable_on_exec counts nothing before an exec, even if it is enabled",
		"trace_uprobe_filter_add() leaves it to the exec to insert the probe",
	},
	[QUIRK_READ_MISSES_SWITCH_OUT] = {
		"read-misses-switch-out",
		"a read that meets the event's task leaving another CPU gives the times as they were before it last ran",
		"event_sched_out() clears oncpu before it updates the times, and perf_event_read() takes that to mean that they are up to date",
	},
	[QUIRK_PERIOD_AFTER_REMOVAL_WARNS] = {
		"period-after-removal-warns",
		"IOC_PERIOD on an event that remove_on_exec has taken from its task makes the kernel warn, if the task has no other event",
		"_perf_event_period() does not check for PERF_EVENT_STATE_EXIT, and event_function() finds the context inactive",
		.crash = "WARNING in event_function",
	},
	[QUIRK_READ_RACES_STAT_SWAP] = {
		"read-races-stat-swap",
		"with inherit_stat, a read misses or doubles a count that a context switch on another CPU moves between two copies",
		"__perf_event_sync_stat() swaps the values without child_mutex, under which a read adds them up",
	},
	[QUIRK_UPROBE_LOST_IN_SWAP] = {
		"uprobe-lost-in-swap",
		"an inherited uprobe event misses hits after parent and child have swapped contexts",
		"__uprobe_perf_filter() goes by hw.target, which stays the task that the copy was made for",
	},
	[QUIRK_WAKEUPS_COUNT_WHILE_OFF] = {
		"wakeups-count-while-off",
		"a disabled sched_wakeup event on one CPU counts the wakeups of its task",
		"__perf_tp_event_target_task() does not look at the event's state",
	},
	[QUIRK_PAGE_RUNS_AHEAD] = {
		"page-runs-ahead",
		"once a hardware event has left its counter, its user page shows more time than read does",
		"armpmu_del() updates the page by the clock, and event_sched_out() then stops the event at the context's time, which was taken earlier",
	},
	[QUIRK_COUNTER_OFFSET_WRAPS] = {
		"counter-offset-wraps",
		"after RESET, or an mmap that follows a read, the user page's offset plus the counter is short by the counter's whole range",
		"armpmu_event_update() stores prev_count without its sign, and perf_event_update_userpage() subtracts that from the count",
	},
	[QUIRK_MOVED_GROUP_FORGETS_STATE] = {
		"moved-group-forgets-state",
		"when a hardware event joins a software group, each member is on or off again as it was opened",
		"perf_event_open() moves the group with perf_event__state_init(), which goes by attr.disabled",
	},
	[QUIRK_WAITING_MEMBER_PAGE_STALE] = {
		"waiting-member-page-stale",
		"the user page of a member that waits for a counter is not updated unless its leader is mapped too",
		"group_update_userpage() returns early when the leader has no mapping",
	},
	[QUIRK_MISFIT_BLOCKS_ROTATION] = {
		"misfit-blocks-rotation",
		"a group on one CPU that does not fit beside the pinned ones keeps the task's other groups waiting for good",
		"with no group running, ctx_event_to_rotate() prefers one with cpu -1 to the one that is first in line",
	},
	[QUIRK_CGROUP_SWITCH_IGNORES_PINNING] = {
		"cgroup-switch-ignores-pinning",
		"a task that joins a cgroup keeps its counters, and puts that cgroup's pinned event in the error state",
		"perf_cgroup_switch() reschedules the CPU's events without taking the task's off first",
	},
	[QUIRK_CGROUP_SWITCH_STOPS_PMU] = {
		"cgroup-switch-stops-pmu",
		"when a PMU's last cgroup event goes off during a cgroup switch, that PMU counts nothing on that CPU until the next boot",
		"perf_cgroup_switch() disables the PMUs that have cgroup events, and afterwards enables only those that still have one",
	},
	[QUIRK_SLEEPING_CONTEXT_WARNS] = {
		"sleeping-context-warns",
		"after cpu-context-asleep, the next switch to a task that has events of its own makes the kernel warn",
		"perf_event_context_sched_in() disables only the task's PMUs, and perf_event_sched_in() then schedules the CPU's inactive context too",
		.crash = "WARNING in visit_groups_merge",
	},
	[QUIRK_CHILD_DETACHES_BPF] = {
		"child-detaches-bpf",
		"when a child that inherited a tracepoint event exits, the event's BPF program stops running",
		"perf_event_alloc() gives the child its parent's program, and perf_event_free_bpf_prog() detaches that from the tracepoint",
	},
	[QUIRK_RESET_RACES_STAT_SWAP] = {
		"reset-races-stat-swap",
		"with inherit_stat, a count survives RESET if a context switch on another CPU moves it between two copies",
		"perf_event_for_each_child() clears one copy after another, while __perf_event_sync_stat() may swap a count into one that is already clear",
	},
	[QUIRK_CALLCHAIN_NEEDS_NO_PRIVILEGE] = {
		"callchain-needs-no-privilege",
		"at perf_event_paranoid 2, an unprivileged task may ask for the kernel's call chains",
		"perf_event_open() asks perf_allow_kernel() about exclude_kernel, and not about exclude_callchain_kernel",
	},
	[QUIRK_SIGTRAP_OUTLIVES_EXEC] = {
		"sigtrap-outlives-exec",
		"a sigtrap event that overflows during an exec sends its SIGTRAP to the new program",
		"__perf_pending_irq() sends the signal at once, before the exec has removed the event, so the check for that in perf_sigtrap() passes",
	},
	[QUIRK_PAGE_UPDATE_RACES] = {
		"page-update-races",
		"after an mmap or a RESET that an interrupt or another CPU met, the user page mixes older and newer values",
		"perf_mmap() and _perf_event_reset() call perf_event_update_userpage() with interrupts on and without the context's lock, so it can nest, and can read times that another CPU is changing",
	},
	[QUIRK_ROTATION_STOPS_CGROUP_CLOCK] = {
		"rotation-stops-cgroup-clock",
		"after a CPU's hardware events have rotated, a cgroup event's times stand still until something reschedules them",
		"ctx_sched_out() of the flexible events marks the cgroup's clock inactive, and ctx_sched_in() marks it active only if the context's time had stopped",
	},
	[QUIRK_FAILED_MODIFY_SETS_SIG_DATA] = {
		"failed-modify-sets-sig-data",
		"a MODIFY_ATTRIBUTES that fails changes a breakpoint's sig_data all the same",
		"perf_event_modify_attr() copies sig_data before it checks the rest, and does not put it back",
	},
	[QUIRK_READ_TEARS_TIMES] = {
		"read-tears-times",
		"a read that meets a context switch on another CPU gives time_enabled from before it and time_running from after it",
		"__perf_event_read_value() loads the two times without the context's lock",
	},
	[QUIRK_BREAKPOINT_SLOT_LOST_IN_SWAP] = {
		"breakpoint-slot-lost-in-swap",
		"after parent and child have swapped contexts, a task can be given one breakpoint too many, and the kernel warns",
		"task_bp_pinned() counts a task's breakpoints by hw.target, which stays the task that the copy was made for",
		.crash = "WARNING in arch_install_hw_breakpoint",
		.arm64_crash = "WARNING in hw_breakpoint_control",
	},
	[QUIRK_RACING_MOVES_DEADLOCK] = {
		"racing-moves-deadlock",
		"of two opens that add a hardware event to one software group at once, the later never returns",
		"__perf_event_ctx_lock_double() takes one mutex twice when the group has just been moved to the new event's context",
		.crash = "task hung in __do_sys_perf_event_open",
	},
};
