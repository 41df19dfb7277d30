#include "generators/themes.h"

#define ANY (BIT(SOURCES) - 1)
#define HARDWARE BIT(SOURCE_HARDWARE)
#define CLOCKS (BIT(SOURCE_CPU_CLOCK) | BIT(SOURCE_TASK_CLOCK) | HARDWARE)
#define FAULTS (BIT(SOURCE_PAGE_FAULTS) | BIT(SOURCE_MINOR_FAULTS))
#define TRACING (BIT(SOURCE_TRACEPOINT) | BIT(SOURCE_KPROBE) | BIT(SOURCE_UPROBE))
#define AUX BIT(SOURCE_TEST_AUX)
#define EXACT (BIT(SOURCE_BREAKPOINT) | FAULTS | TRACING)
#define TIMED (SOFTWARE_SOURCES | BIT(SOURCE_BREAKPOINT) | BIT(SOURCE_PMU) | HARDWARE)

/* In `changes`, ENABLE stands for DISABLE too, and ENABLE_OWN for DISABLE_OWN. */
// clang-format off
const struct theme themes[] = {
	/* Anything, on any source. */
	{ "time.order,time.monotonic,count.monotonic,read.layout,call.result,kernel", 8, ANY, 0, 1,
	  { [SPINS] = 30, [SETS_RARE_FIELDS] = 30 },
	  { [OP_ENABLE] = 10, [OP_RESET] = 3, [OP_OPEN] = 3 } },
	/* Time, as an event is switched and its task comes and goes. */
	{ "time.order,time.monotonic,time.stands,time.ceiling,time.advances,time.running,time.clock",
	  8, TIMED, 0, 1,
	  { [SPINS] = 80, [ON_OTHER_TASK] = 30, [ON_ONE_CPU] = 30, [MAPS] = 30 },
	  { [OP_ENABLE] = 12, [OP_RESET] = 3, [OP_MOVE] = 6, [OP_NAP] = 3 } },
	/* Stopped and dead targets. */
	{ "time.stands,time.ceiling,time.monotonic,time.order", 7, TIMED, 0, 1,
	  { [STARTS_CHILD_FIRST] = 100, [ON_OTHER_TASK] = 90, [SPINS] = 60 },
	  { [OP_STOP] = 25, [OP_CONTINUE] = 3, [OP_ENABLE] = 16, [OP_RESET] = 2, [OP_KILL] = 1 } },
	/* Time of children, alive and dead. */
	{ "time.advances,time.ceiling,time.clock,time.monotonic", 4, TIMED, 0, 1,
	  { [INHERITS] = 90, [STARTS_HEIR] = 50, [SPINS] = 90, [ON_ONE_CPU] = 35 },
	  { [OP_FORK] = 6, [OP_THREAD] = 4, [OP_EXIT] = 5, [OP_ENABLE] = 6, [OP_KILL] = 1,
	    [OP_MOVE] = 3 } },
	/* Cgroups. */
	{ "time.cgroup,count.exact", 6, CLOCKS | EXACT | BIT(SOURCE_CGROUP_SWITCHES),
	  BIT(FEATURE_CGROUPS), 1,
	  { [IN_CGROUP] = 90, [SPINS] = 70, [STARTS_CHILD_FIRST] = 50 },
	  { [OP_JOIN] = 10, [OP_MOVE] = 4, [OP_ENABLE] = 6, [OP_OPEN] = 2, [OP_NAP] = 2,
	    [OP_MAKE_CGROUP] = 1 } },
	/* Every channel, one after another. */
	{ "read.agree,count.reset,count.monotonic,time.order,time.monotonic,time.advances", 9,
	  CLOCKS | EXACT, 0, 1,
	  { [MAPS] = 90, [SAMPLES] = 70, [SAMPLES_COUNTS] = 90, [READS_BY_BPF] = 50, [SPINS] = 40,
	    [ON_ONE_CPU] = 15 },
	  { [OP_ENABLE] = 8, [OP_RESET] = 6, [OP_NAP] = 4, [OP_MOVE] = 3 } },
	/* Whose work counts: targets, CPUs and exclusions. */
	{ "count.exact,count.monotonic,time.running", 6, EXACT, 0, 1,
	  { [STARTS_CHILD_FIRST] = 70, [ON_OTHER_TASK] = 40, [ON_ONE_CPU] = 40,
	    [ON_WHOLE_CPU] = 20, [EXCLUDES] = 25 },
	  { [OP_MOVE] = 8, [OP_ENABLE] = 8, [OP_RESET] = 3, [OP_THREAD] = 2, [OP_EXIT] = 1 } },
	/* Inheritance. */
	{ "count.inherit,count.reset,control.scope", 10, EXACT, 0, 1,
	  { [INHERITS] = 90, [STARTS_HEIR] = 50 },
	  { [OP_FORK] = 7, [OP_THREAD] = 4, [OP_EXIT] = 4, [OP_KILL] = 1, [OP_ENABLE] = 8,
	    [OP_RESET] = 4, [OP_ENABLE_OWN] = 2 } },
	/* Children's samples and shares. */
	{ "count.inherit,period.spacing,period.update,read.identity,ring.content", 5, EXACT, 0, 1,
	  { [INHERITS] = 95, [MAPS] = 95, [SAMPLES] = 75, [REPORTS_SHARES] = 60,
	    [STARTS_HEIR] = 60 },
	  { [OP_FORK] = 6, [OP_THREAD] = 5, [OP_EXIT] = 5, [OP_ENABLE] = 3, [OP_PERIOD] = 2 } },
	/* Neighbours that come and go. */
	{ "count.bystander,period.spacing,read.identity", 5, EXACT | CLOCKS, 0, 2,
	  { [SAMPLES] = 50, [MAPS] = 50, [ON_WHOLE_CPU] = 25, [STARTS_DISABLED] = 35 },
	  { [OP_OPEN] = 8, [OP_CLOSE] = 6, [OP_ENABLE] = 6, [OP_DUP] = 2, [OP_ID] = 3,
	    [OP_FDINFO] = 3 } },
	/* Groups. */
	{ "read.group,read.layout,read.identity,control.scope,time.stands", 10, EXACT | CLOCKS, 0, 2,
	  { [IN_GROUP] = 90, [STARTS_DISABLED] = 35, [SPINS] = 30, [SAMPLES_COUNTS] = 70 },
	  { [OP_ENABLE] = 14, [OP_RESET] = 5, [OP_CLOSE] = 4, [OP_OPEN] = 3, [OP_ID] = 2 } },
	/* Groups that lose their leader or a member. */
	{ "control.scope,read.group,count.bystander,time.ceiling", 4, EXACT | CLOCKS, 0, 3,
	  { [IN_GROUP] = 100, [STARTS_DISABLED] = 20, [SPINS] = 30 },
	  { [OP_CLOSE] = 8, [OP_ENABLE] = 5, [OP_OPEN] = 3, [OP_NAP] = 2 } },
	/* prctl, with events of several owners. */
	{ "control.scope", 4, EXACT, 0, 2,
	  { [INHERITS] = 60, [ON_OTHER_TASK] = 30, [IN_GROUP] = 25, [STARTS_CHILD_FIRST] = 30,
	    [STARTS_HEIR] = 50 },
	  { [OP_ENABLE_OWN] = 14, [OP_FORK] = 4, [OP_THREAD] = 3, [OP_OPEN] = 2, [OP_ENABLE] = 2 } },
	/* exec. */
	{ "control.exec", 4, EXACT | CLOCKS, 0, 1,
	  { [HEEDS_EXEC] = 85, [STARTS_CHILD_FIRST] = 40, [ON_OTHER_TASK] = 80 },
	  { [OP_EXEC] = 12, [OP_ENABLE] = 9 } },
	/* exec, where other tasks have child events of the event. */
	{ "control.exec", 4, EXACT, 0, 1,
	  { [HEEDS_EXEC] = 90, [INHERITS] = 100, [STARTS_HEIR] = 90 },
	  { [OP_EXEC] = 10, [OP_FORK] = 4, [OP_ENABLE] = 4 } },
	/* exec, while overflows are being signalled. */
	{ "control.exec,overflow.signal", 2, EXACT | CLOCKS, 0, 1,
	  { [SAMPLES] = 100, [TRAPS] = 60, [SIGNALS] = 40, [MAPS] = 30, [STARTS_CHILD_FIRST] = 40,
	    [ON_OTHER_TASK] = 80 },
	  { [OP_EXEC] = 12, [OP_ENABLE] = 3, [OP_REFRESH] = 2 } },
	/* Likewise exit. */
	{ "overflow.signal,kernel", 2, BIT(SOURCE_TRACEPOINT) | CLOCKS, 0, 1,
	  { [SAMPLES] = 100, [TRAPS] = 60, [SIGNALS] = 40, [MAPS] = 30, [STARTS_CHILD_FIRST] = 100,
	    [ON_OTHER_TASK] = 80 },
	  { [OP_EXIT] = 12, [OP_ENABLE] = 3, [OP_REFRESH] = 2 } },
	/* Periods. */
	{ "period.spacing,period.update,ring.content", 10, EXACT, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 95, [SAMPLES_COUNTS] = 40 },
	  { [OP_PERIOD] = 9, [OP_ENABLE] = 8, [OP_MOVE] = 3, [OP_NAP] = 3, [OP_RESET] = 1 } },
	/* Timers, and the limit on their rate. */
	{ "period.throttle,period.update,time.clock", 3, CLOCKS, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [SPINS] = 100, [USES_FREQUENCY] = 25,
	    [SAMPLES_COUNTS] = 40 },
	  { [OP_PERIOD] = 6, [OP_ENABLE] = 5, [OP_SAMPLE_RATE] = 5, [OP_NAP] = 2, [OP_TICKS] = 4 } },
	/* Timers that may overflow only so often. */
	{ "overflow.refresh", 2, CLOCKS, 0, 1,
	  { [SAMPLES] = 100, [SIGNALS] = 100, [STARTS_DISABLED] = 100, [MAPS] = 30, [SPINS] = 60 },
	  { [OP_REFRESH] = 40 } },
	/* Periods that adapt. */
	{ "period.frequency", 3, EXACT, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [USES_FREQUENCY] = 100, [KEEPS_DRAINING] = 60 },
	  { [OP_ENABLE] = 2, [OP_NAP] = 2, [OP_MOVE] = 1 } },
	/* The scheduler's tracepoints, which count for the task that they are about. */
	{ "count.exact", 1, BIT(SOURCE_TRACEPOINT), 0, 1,
	  { [ON_ONE_CPU] = 80, [SAMPLES] = 30, [MAPS] = 30 },
	  { [OP_NAP] = 10, [OP_ENABLE] = 3, [OP_MOVE] = 1 } },
	/* Groups that a member has throttled. */
	{ "period.throttle,time.clock,count.exact", 3, CLOCKS | BIT(SOURCE_BREAKPOINT),
	  BIT(FEATURE_GROUP_THROTTLE), 2,
	  { [IN_GROUP] = 100, [SAMPLES] = 70, [MAPS] = 100, [BESIDE_RING] = 50, [SPINS] = 100,
	    [STARTS_DISABLED] = 20 },
	  { [OP_SAMPLE_RATE] = 6, [OP_ENABLE] = 6, [OP_PERIOD] = 3, [OP_NAP] = 4, [OP_CLOSE] = 1,
	    [OP_SET_OUTPUT] = 3, [OP_OPEN] = 1 } },
	/* Signals, event limits and handlers. */
	{ "overflow,period.update", 10, EXACT, 0, 1,
	  { [SAMPLES] = 100, [SIGNALS] = 90, [HANDLES_SIGNALS] = 55, [MAPS] = 40,
	    [STARTS_DISABLED] = 40 },
	  { [OP_REFRESH] = 10, [OP_PERIOD] = 3, [OP_ENABLE] = 4 } },
	/* sigtrap. */
	{ "overflow.signal", 3, EXACT, 0, 1,
	  { [SAMPLES] = 100, [TRAPS] = 90, [INHERITS] = 50, [ON_OTHER_TASK] = 20 },
	  { [OP_THREAD] = 5, [OP_FORK] = 2, [OP_MODIFY] = 4, [OP_ENABLE] = 4, [OP_PERIOD] = 2 } },
	/* What a sample holds. */
	{ "ring.framing,ring.content,read.identity", 6, EXACT, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [SAMPLES_ANYTHING] = 70, [NAMES_CLOCK] = 60,
	    [WRITES_BACKWARD] = 20, [ON_WHOLE_CPU] = 20, [STARTS_CHILD_FIRST] = 40 },
	  { [OP_MOVE] = 6, [OP_ENABLE] = 2, [OP_PERIOD] = 2, [OP_ID] = 2, [OP_MUNMAP] = 1,
	    [OP_MMAP] = 3 } },
	/* The state of the task that was hit. */
	{ "ring.state", 5, BIT(SOURCE_BREAKPOINT), 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [SAMPLES_ANYTHING] = 100, [LIMITS_STACKS] = 15,
	    [KEEPS_DRAINING] = 50 },
	  { [OP_ENABLE] = 1, [OP_FORK] = 1, [OP_MOVE] = 1, [OP_SYSCTL] = 1 } },
	/* Samples that a BPF program writes. */
	{ "ring.state,ring.conservation", 1, BIT(SOURCE_BPF_OUTPUT), BIT(FEATURE_BPF), 1,
	  { [SAMPLES] = 100, [MAPS] = 95, [ON_WHOLE_CPU] = 50, [WANTS_WAKEUPS] = 50 },
	  { [OP_BPF_OUTPUT] = 4, [OP_ENABLE] = 3, [OP_PAUSE] = 1, [OP_MOVE] = 1 } },
	/* Tasks as a pid namespace sees them. */
	{ "ring.content,ring.bodies", 1, EXACT, BIT(FEATURE_NAMESPACES), 1,
	  { [STARTS_CHILD_FIRST] = 100, [CONFINES_CHILD] = 100, [SAMPLES] = 100, [MAPS] = 100,
	    [WANTS_SIDEBAND] = 50, [ON_WHOLE_CPU] = 50 },
	  { [OP_RENAME] = 4, [OP_MAP_CODE] = 2, [OP_FORK] = 1, [OP_SEND] = 2 } },
	/* Events that outlive their owners, or serve another user. */
	{ "control.scope,call.result", 2, EXACT, BIT(FEATURE_SOCKETS), 2,
	  { [STARTS_CHILD_FIRST] = 100, [ON_OTHER_TASK] = 40, [DROPS_PRIVILEGE] = 25, [MAPS] = 30,
	    [SAMPLES] = 30, [IN_GROUP] = 30 },
	  { [OP_SEND] = 10, [OP_OPEN] = 4, [OP_EXIT] = 3, [OP_ENABLE_OWN] = 4, [OP_ENABLE] = 3 } },
	/* Full, paused and backward rings. */
	{ "ring.conservation,ring.framing", 7, EXACT, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [FILLS_RING] = 60, [WRITES_BACKWARD] = 20 },
	  { [OP_PAUSE] = 8, [OP_DRAIN] = 8, [OP_ENABLE] = 2 } },
	/* Rings that go round and round. */
	{ "ring.framing,ring.conservation,ring.content", 3, EXACT, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [FILLS_RING] = 95, [KEEPS_DRAINING] = 85,
	    [SAMPLES_COUNTS] = 50 },
	  { [OP_ENABLE] = 1, [OP_NAP] = 2, [OP_MOVE] = 2 } },
	/* Side-band records. */
	{ "ring.sideband,ring.bodies,ring.framing", 7, BIT(SOURCE_DUMMY) | EXACT, 0, 1,
	  { [WANTS_SIDEBAND] = 100, [MAPS] = 100, [INHERITS] = 40, [ON_OTHER_TASK] = 30,
	    [STARTS_CHILD_FIRST] = 30, [IN_GROUP] = 20 },
	  { [OP_RENAME] = 5, [OP_MAP_CODE] = 3, [OP_MAP_FILE] = 6,
	    [OP_FORK] = 4, [OP_THREAD] = 3, [OP_EXIT] = 4,
	    [OP_NAP] = 4, [OP_ENABLE] = 4, [OP_MOVE] = 2, [OP_EXEC] = 1, [OP_MAKE_CGROUP] = 1 } },
	{ "ring.sideband,ring.bodies", 5, BIT(SOURCE_DUMMY), 0, 1,
	  { [WANTS_SIDEBAND] = 100, [WANTS_NEWS] = 100, [MAPS] = 100, [ON_WHOLE_CPU] = 20,
	    [INHERITS] = 15 },
	  { [OP_UNSHARE] = 4, [OP_MAKE_CGROUP] = 3, [OP_LOAD_BPF] = 4, [OP_PATCH_TEXT] = 2,
	    [OP_THREAD] = 1, [OP_ENABLE] = 2 } },
	/* Records that wake a reader. */
	{ "ring.poll", 2, BIT(SOURCE_DUMMY), 0, 1,
	  { [WANTS_SIDEBAND] = 100, [MAPS] = 100, [WANTS_WAKEUPS] = 100, [SIGNALS] = 70,
	    [USES_EPOLL] = 50 },
	  { [OP_RENAME] = 5, [OP_MAP_CODE] = 5, [OP_NAP] = 5, [OP_POLL] = 3 } },
	/* Deferred callchains, of every kind of target. */
	{ "ring.callchain", 5, EXACT | CLOCKS | BIT(SOURCE_CONTEXT_SWITCHES),
	  BIT(FEATURE_DEFERRED_CALLCHAINS), 1,
	  { [DEFERS_CALLCHAINS] = 95, [SAMPLES] = 90, [MAPS] = 95, [STARTS_CHILD_FIRST] = 40,
	    [ON_OTHER_TASK] = 35, [INHERITS] = 30, [ON_ONE_CPU] = 15, [ON_WHOLE_CPU] = 15,
	    [IN_CGROUP] = 8, [STARTS_HEIR] = 20 },
	  { [OP_ENABLE] = 5, [OP_MOVE] = 3, [OP_NAP] = 2, [OP_FORK] = 1, [OP_THREAD] = 1,
	    [OP_EXIT] = 2, [OP_OPEN] = 2, [OP_DRAIN] = 2 } },
	/* Those that another event takes, or that are lost. */
	{ "ring.callchain,ring.conservation", 4, EXACT | BIT(SOURCE_DUMMY),
	  BIT(FEATURE_DEFERRED_CALLCHAINS), 2,
	  { [DEFERS_CALLCHAINS] = 95, [SAMPLES] = 65, [MAPS] = 100, [BESIDE_RING] = 60,
	    [FILLS_RING] = 25, [WRITES_BACKWARD] = 8 },
	  { [OP_SET_OUTPUT] = 6, [OP_PAUSE] = 4, [OP_DRAIN] = 5, [OP_ENABLE] = 4, [OP_REFRESH] = 1,
	    [OP_CLOSE] = 1 } },
	/* Redirection. */
	{ "ring.redirect", 7, EXACT, 0, 2,
	  { [SAMPLES] = 95, [MAPS] = 100, [BESIDE_RING] = 95 },
	  { [OP_SET_OUTPUT] = 12, [OP_MUNMAP] = 2, [OP_MMAP] = 2, [OP_OPEN] = 2, [OP_CLOSE] = 1 } },
	/* Wakeups and hang-ups. */
	{ "ring.poll", 5, EXACT, 0, 1,
	  { [SAMPLES] = 100, [MAPS] = 95, [WANTS_WAKEUPS] = 85, [FILLS_RING] = 15,
	    [STARTS_CHILD_FIRST] = 40, [ON_OTHER_TASK] = 70, [INHERITS] = 20, [USES_EPOLL] = 60 },
	  { [OP_POLL] = 14, [OP_AWAIT] = 2, [OP_DRAIN] = 3, [OP_EXIT] = 2, [OP_FORK] = 1 } },
	/* A watched task that leaves children behind. */
	{ "ring.poll,count.inherit,time.advances", 3, EXACT, 0, 1,
	  { [STARTS_CHILD_FIRST] = 100, [ON_OTHER_TASK] = 100, [INHERITS] = 100,
	    [STARTS_HEIR] = 100, [MAPS] = 80, [SAMPLES] = 50, [WANTS_WAKEUPS] = 70, [SPINS] = 20,
	    [USES_EPOLL] = 70 },
	  { [OP_EXIT] = 9, [OP_KILL] = 1, [OP_POLL] = 8, [OP_ENABLE] = 3, [OP_RESET] = 1 } },
	/* Breakpoints that move. */
	{ "control.modify,call.atomic", 4, BIT(SOURCE_BREAKPOINT), 0, 1,
	  { [INHERITS] = 35, [STARTS_HEIR] = 30, [ERRS] = 15 },
	  { [OP_MODIFY] = 12, [OP_ENABLE] = 4, [OP_FORK] = 2, [OP_THREAD] = 1, [OP_FDINFO] = 3 } },
	/* Probes in user space, whose code each mapping of the file has a copy of. */
	{ "count.exact,count.inherit,call.returns", 6, BIT(SOURCE_UPROBE), BIT(FEATURE_UPROBES), 1,
	  { [INHERITS] = 40, [STARTS_CHILD_FIRST] = 30, [ON_OTHER_TASK] = 30, [ON_WHOLE_CPU] = 15,
	    [INJECTS_FAULTS] = 5 },
	  { [OP_OPEN] = 4, [OP_CLOSE] = 4, [OP_FORK] = 3, [OP_THREAD] = 2, [OP_EXIT] = 2,
	    [OP_EXEC] = 1, [OP_ENABLE] = 2 } },
	/* Filters. */
	{ "control.modify,count.exact", 3, BIT(SOURCE_TRACEPOINT), 0, 1,
	  { [INHERITS] = 35 },
	  { [OP_SET_FILTER] = 12, [OP_ENABLE] = 3, [OP_FORK] = 2, [OP_OPEN] = 2 } },
	/* BPF programs. */
	{ "control.modify", 5, EXACT, BIT(FEATURE_BPF), 1,
	  { [SAMPLES] = 70, [MAPS] = 70, [INHERITS] = 20 },
	  { [OP_SET_BPF] = 10, [OP_UNLINK_BPF] = 3, [OP_QUERY_BPF] = 4,
	    [OP_FORK] = 1, [OP_CLOSE] = 1, [OP_OPEN] = 2 } },
	/* Calls that must fail. */
	{ "call.result,call.atomic,read.layout", 6, EXACT | CLOCKS, 0, 1,
	  { [ERRS] = 50, [SAMPLES] = 50, [MAPS] = 60, [STARTS_DISABLED] = 40, [IN_GROUP] = 50,
	    [STARTS_CHILD_FIRST] = 30 },
	  { [OP_ENABLE] = 6, [OP_OPEN] = 3, [OP_CLOSE] = 1 } },
	/* Privilege. */
	{ "call.privilege", 4, TIMED | TRACING, BIT(FEATURE_OTHER_USERS), 2,
	  { [DROPS_PRIVILEGE] = 100, [ON_WHOLE_CPU] = 25, [ON_OTHER_TASK] = 20,
	    [SETS_RARE_FIELDS] = 20 },
	  { [OP_OPEN] = 12, [OP_PARANOID] = 6, [OP_CLOSE] = 4, [OP_ENABLE] = 2,
	    [OP_SET_FILTER] = 3, [OP_QUERY_BPF] = 1, [OP_MODIFY] = 1, [OP_MMAP] = 1 } },
	/* Giving everything back. */
	{ "call.release", 3, BIT(SOURCE_BREAKPOINT) | FAULTS, 0, 2,
	  { [RELEASES_ALL] = 100, [MAPS] = 60, [INHERITS] = 30, [IN_GROUP] = 25,
	    [ON_WHOLE_CPU] = 20, [ERRS] = 15 },
	  { [OP_OPEN] = 8, [OP_CLOSE] = 5, [OP_MUNMAP] = 3, [OP_MMAP] = 3, [OP_DUP] = 2,
	    [OP_FORK] = 2, [OP_EXIT] = 2, [OP_MODIFY] = 2, [OP_SET_OUTPUT] = 1, [OP_REMAP] = 2 } },
	/* Locked memory: whose it is, and when it runs out. */
	{ "call.release,call.result", 2, BIT(SOURCE_DUMMY) | AUX, BIT(FEATURE_OTHER_USERS), 2,
	  { [LIMITS_MEMORY] = 90, [MAPS] = 100, [DROPS_PRIVILEGE] = 50 },
	  { [OP_RESOURCES] = 5, [OP_OPEN] = 5, [OP_MUNMAP] = 3, [OP_MMAP] = 3, [OP_SYSCTL] = 1 } },
	/* AUX areas and address filters. */
	{ "ring.aux", 8, AUX, BIT(FEATURE_TEST_PMU), 1,
	  { [MAPS] = 85, [INHERITS] = 30, [STARTS_HEIR] = 20, [ON_WHOLE_CPU] = 10, [WANTS_WAKEUPS] = 20,
	    [WANTS_SIDEBAND] = 50, [INJECTS_FAULTS] = 15 },
	  { [OP_SET_FILTER] = 6, [OP_ENABLE] = 4, [OP_FORK] = 1, [OP_EXEC] = 1, [OP_MUNMAP] = 2,
	    [OP_MMAP_AUX] = 3, [OP_POLL] = 2, [OP_NAP] = 1 } },
	/* Groups that an AUX event leads. */
	{ "ring.aux,kernel", 2, AUX, BIT(FEATURE_TEST_PMU), 2,
	  { [MAPS] = 95, [IN_GROUP] = 90, [SAMPLES] = 90, [ON_WHOLE_CPU] = 15, [BESIDE_RING] = 20 },
	  { [OP_ENABLE] = 4, [OP_CLOSE] = 3, [OP_OPEN] = 4, [OP_MUNMAP] = 2, [OP_SET_OUTPUT] = 1 } },
	/* PMUs from sysfs, some of which want to be alone. */
	{ "kernel", 1, BIT(SOURCE_PMU), BIT(FEATURE_TEST_PMU), 3,
	  { [MAPS] = 70, [ON_WHOLE_CPU] = 30, [ON_ONE_CPU] = 30 },
	  { [OP_ENABLE] = 2, [OP_CLOSE] = 3, [OP_OPEN] = 4, [OP_MUNMAP] = 2 } },
	/* A PMU that goes away. */
	{ "call.result,kernel", 1, AUX | HARDWARE, BIT(FEATURE_REPLUG), 2,
	  { [MAPS] = 50, [IN_GROUP] = 40, [SAMPLES] = 40, [INHERITS] = 40, [STARTS_HEIR] = 40,
	    [ON_WHOLE_CPU] = 25, [ERRS] = 30 },
	  { [OP_REPLUG] = 5, [OP_ENABLE] = 6, [OP_POLL] = 3, [OP_CLOSE] = 2, [OP_OPEN] = 2 } },
	/* Error paths, and what they leave behind. */
	{ "call.atomic,call.release,kernel", 3, EXACT | CLOCKS | AUX, BIT(FEATURE_FAIL_NTH), 1,
	  { [INJECTS_FAULTS] = 45, [RELEASES_ALL] = 100, [INHERITS] = 50, [IN_GROUP] = 40, [MAPS] = 30,
	    [SAMPLES] = 40, [SAMPLES_ANYTHING] = 30 },
	  { [OP_ENABLE] = 4, [OP_OPEN] = 2, [OP_CLOSE] = 2, [OP_MUNMAP] = 2 } },
	/* Races that the model can follow. */
	{ "time.order,time.monotonic,count.monotonic,read.agree,kernel", 7, EXACT | CLOCKS,
	  BIT(FEATURE_SECOND_CPU), 1,
	  { [RACES] = 50, [STARTS_CHILD_FIRST] = 60, [ON_OTHER_TASK] = 50, [SAMPLES] = 60,
	    [SAMPLES_COUNTS] = 80, [MAPS] = 70, [INHERITS] = 20 },
	  { [OP_ENABLE] = 6, [OP_RESET] = 1, [OP_PERIOD] = 2 } },
	/* Calls that meet on one event, or on its context. */
	{ "kernel,call.result,count.exact,count.inherit", 30, EXACT | CLOCKS | AUX, BIT(FEATURE_SECOND_CPU), 2,
	  { [AIMS_RACE] = 100, [STARTS_HEIR] = 30, [SAMPLES] = 50, [MAPS] = 65, [IN_GROUP] = 50,
	    [INHERITS] = 40, [BESIDE_RING] = 30, [ON_OTHER_TASK] = 40, [STARTS_CHILD_FIRST] = 40,
	    [RELEASES_ALL] = 15 },
	  { [OP_ENABLE] = 4, [OP_OPEN] = 2, [OP_THREAD] = 2, [OP_FORK] = 1 } },
	/* Likewise, on an event that has children. */
	{ "kernel,count.exact,count.inherit", 30, EXACT | HARDWARE, BIT(FEATURE_SECOND_CPU), 3,
	  { [AIMS_RACE] = 100, [INHERITS] = 90, [STARTS_HEIR] = 100, [IN_GROUP] = 65, [SAMPLES] = 30 },
	  { [OP_THREAD] = 4, [OP_FORK] = 3, [OP_ENABLE] = 2, [OP_RESET] = 1 } },
	/* More events than counters. */
	{ "pmu.rotation", 14, HARDWARE, BIT(FEATURE_COUNTERS), 2,
	  { [CROWDS_PMU] = 70, [WANTS_PMU_ALONE] = 12, [PINS] = 10, [AWAITS_TURNS] = 40,
	    [IN_GROUP] = 25, [MAPS] = 45, [SPINS] = 70, [READS_COUNTER] = 40, [ON_ONE_CPU] = 10 },
	  { [OP_NAP] = 10, [OP_ENABLE] = 5, [OP_CLOSE] = 2, [OP_OPEN] = 2, [OP_MOVE] = 2 } },
	/* The same in a CPU's context, whose clocks are others. */
	{ "pmu.rotation,time.cgroup", 4, HARDWARE, BIT(FEATURE_COUNTERS) | BIT(FEATURE_CGROUPS), 2,
	  { [CROWDS_PMU] = 90, [IN_CGROUP] = 80, [ON_WHOLE_CPU] = 80, [AWAITS_TURNS] = 60, [SPINS] = 70 },
	  { [OP_JOIN] = 10, [OP_NAP] = 3, [OP_ENABLE] = 3, [OP_CLOSE] = 1 } },
	/* Pinned and exclusive events, the error state and the way back. */
	{ "pmu.pinned", 12, HARDWARE, BIT(FEATURE_COUNTERS), 2,
	  { [CROWDS_PMU] = 40, [PINS] = 75, [WANTS_PMU_ALONE] = 35, [SPINS] = 70, [IN_GROUP] = 10,
	    [AWAITS_TURNS] = 15 },
	  { [OP_ENABLE] = 10, [OP_READ] = 8, [OP_CLOSE] = 3, [OP_OPEN] = 2, [OP_NAP] = 3 } },
	/* The error state, as poll and SIGIO tell it. */
	{ "pmu.pinned", 6, HARDWARE, BIT(FEATURE_COUNTERS) | BIT(FEATURE_POLL_ERROR), 2,
	  { [PINS] = 90, [WANTS_PMU_ALONE] = 60, [SIGNALS] = 70, [STARTS_DISABLED] = 50, [MAPS] = 30,
	    [ON_WHOLE_CPU] = 15 },
	  { [OP_ENABLE] = 12, [OP_READ] = 6, [OP_OPEN] = 2, [OP_CLOSE] = 1, [OP_NAP] = 2 } },
	/* Groups that fill the PMU, now or when they are enabled. */
	{ "pmu.group", 10, HARDWARE | BIT(SOURCE_TASK_CLOCK) | BIT(SOURCE_BREAKPOINT),
	  BIT(FEATURE_COUNTERS), 3,
	  { [CROWDS_PMU] = 85, [IN_GROUP] = 90, [SPINS] = 50, [AWAITS_TURNS] = 15,
	    [STARTS_DISABLED] = 10 },
	  { [OP_ENABLE] = 10, [OP_OPEN] = 6, [OP_CLOSE] = 3, [OP_NAP] = 3 } },
	{ "pmu.group,control.exec", 4, HARDWARE, BIT(FEATURE_COUNTERS), 3,
	  { [CROWDS_PMU] = 90, [IN_GROUP] = 100, [HEEDS_EXEC] = 50, [STARTS_DISABLED] = 10 },
	  { [OP_ENABLE] = 6, [OP_OPEN] = 8, [OP_EXEC] = 2 } },
	/* Counters that overflow. */
	{ "period.spacing,period.update,overflow.refresh", 8, HARDWARE, BIT(FEATURE_COUNTERS), 1,
	  { [SAMPLES] = 100, [MAPS] = 100, [STARTS_DISABLED] = 50, [KEEPS_DRAINING] = 50,
	    [SIGNALS] = 20, [SAMPLES_COUNTS] = 30 },
	  { [OP_PERIOD] = 8, [OP_REFRESH] = 8, [OP_DRAIN] = 4, [OP_RESET] = 1 } },
	/* Counters read from user space. */
	{ "pmu.userread,read.agree", 10, HARDWARE, BIT(FEATURE_USER_READS), 1,
	  { [MAPS] = 100, [READS_COUNTER] = 100, [SPINS] = 60, [CROWDS_PMU] = 10, [SAMPLES] = 20,
	    [WANTS_PMU_ALONE] = 15 },
	  { [OP_ENABLE] = 8, [OP_RESET] = 4, [OP_NAP] = 5, [OP_MOVE] = 4, [OP_OPEN] = 2,
	    [OP_PERIOD] = 2 } },
	/* A CPU that goes away. */
	{ "time.running,count.exact,call.result,kernel", 1, EXACT | CLOCKS, BIT(FEATURE_HOTPLUG), 1,
	  { [ON_ONE_CPU] = 40, [ON_WHOLE_CPU] = 40, [SPINS] = 40, [ERRS] = 40 },
	  { [OP_HOTPLUG] = 5, [OP_MOVE] = 6, [OP_ENABLE] = 5, [OP_OPEN] = 3 } },
};
// clang-format on

const size_t theme_count = ARRAY_SIZE(themes);
