/* What the model knows. Only model/ changes any of it. */
#pragma once

#include "model/blind.h"
#include "model/bug.h"
#include "model/range.h"
#include "program/claim.h"
#include "program/fragments/records.h"
#include "program/omission.h"
#include "program/task_set.h"

enum {
	MAX_MEMBERS = 16, /* a larger group is not followed */
	RECORD_TYPES = PERF_RECORD_CALLCHAIN_DEFERRED + 1,
	UNKNOWN_CPU = -2,
	LINK_NAME = MAX_EVENTS, /* in a process's table: the event that its BPF link holds */
	LOWEST_HZ = 100,
	HIGHEST_HZ = 1000,
	SHORTEST_HARDWARE_PERIOD = 128, /* that every PMU takes */
	FASTEST_GIGAHERTZ = 10,
};

/* The emulator's counter may leap by its range when its timer fires, which takes it 10 us. */
#define LONGEST_LEAP (INT64_C(1) << 32)
#define LEAPING_GIGAHERTZ (LONGEST_LEAP / 10000)

/* Steps order what happens; a whole race is one step. The operation's clocks bracket it. */
struct moment {
	uint32_t step, op;
};

/* Through the items whose `at` is after the moment. In a long program they are the last few. */
#define for_each_since(each, vector, moment)                                                       \
	for (__auto_type each = ({                                                                 \
		     __auto_type first_ = (vector)->items + (vector)->count;                       \
		     while (first_ > (vector)->items && first_[-1].at.step > (moment).step)        \
			     first_--;                                                             \
		     first_;                                                                       \
	     });                                                                                   \
	     (each) && (each) < (vector)->items + (vector)->count; (each)++)

/* How an operation has borne on an event. The first three count as its last change. */
enum bearing {
	ON_IT,	     /* or on its task; a close is that of its leader */
	ON_ITS_HEIR, /* a fork or an exit, where it is inherited */
	IN_VAIN,     /* a call on it that failed */
	ON_ANOTHER,
	ON_A_GROUP, /* with PERF_IOC_FLAG_GROUP, be that its own group or not */
	BEARINGS,
};

enum span_kind {
	MAY_BE_ENABLED,
	MAY_BE_RUNNING,
	MAY_BE_WAITING, /* enabled, but not running */
	SURELY_ENABLED,
	SURELY_RUNNING,
	SPAN_KINDS,
};

struct span {
	struct moment from, to;
	unsigned tasks;
	bool is_open;
	bool is_leap;	   /* all of it is credited at once, at its end */
	bool is_from_boot; /* and not from `from` */
};

struct spans {
	struct span *items;
	size_t count, capacity;
};

/* A spin that shows for how long a task was on its CPU. */
struct proof {
	struct moment at;
	bool was_running;
	bool unless_in_error; /* it holds only if the pinned event turns out to have fitted */
};

/* A spin through ticks, in which a multiplexed event had its turn if there were enough. */
struct chance {
	struct moment at;
	unsigned ticks_needed;
};

struct increment {
	uint32_t step;
	struct range amount;
};

enum quantity {
	COUNT,
	ENABLED,
	RUNNING,
	QUANTITIES,
};

enum channel {
	CHANNEL_OPEN,  /* everything starts at zero */
	CHANNEL_RESET, /* and the count again here */
	CHANNEL_READ,
	CHANNEL_GROUP_READ,
	CHANNEL_BPF,
	CHANNEL_COUNTER, /* the user page, plus the counter and the time since */
	CHANNEL_USER_PAGE,
	CHANNEL_SAMPLE,
	CHANNELS,
};

/* How far a known bug may put a value above and below the truth. Either may be negative. */
struct slack {
	int64_t above, below;
};

/* What a known bug remembers. */
struct memos {
	struct memo {
		int bug;
		void *data;
	} * items;
	size_t count, capacity;
};

/* An event's values at some instant from `start` to `end`. */
struct observation {
	enum channel channel;
	size_t op;
	int actor;
	struct moment start, end;
	struct value value[QUANTITIES];
	bool is_whole[QUANTITIES]; /* if not, it may leave something out */
	bool shows_soundness; /* the event's own read, which the error state would have emptied */
	uint64_t hits_so_far; /* a sample's place in its step's increment, or 0 */
	struct slack error[QUANTITIES];
	int64_t skew; /* how far apart the instants of its two times may be */
	size_t premise_count;
	struct premise premises[3];
};

/* The hits until the next overflow, and between the following ones while those are no periods. */
struct phase {
	struct range left;
	size_t gap_count;
	uint64_t gaps[2];
};

/*
 * An event as one task has it. As in perf_event_for_each_child(), the parent event is among them.
 * An event on a CPU has only the first.
 */
struct child_event {
	enum certainty is_on, enables_on_exec, drops_samples;
	bool is_stalled;    /* on, but perhaps not scheduled */
	struct range count; /* since the last RESET */
	uint64_t period;    /* 0 if unknown */
	struct phase phase;
	struct phase rival; /* that a known bug may have put in its place; all zeroes if none */
	uint64_t spare_overflows; /* that such a bug may add at some point */
	uint32_t scheduled_at;	  /* the last step in which it surely was scheduled anew, or off */
};

/* The SIGIO that a pinned event sends as it enters the error state. */
struct error_signal {
	bool is_armed;	  /* it had an owner before it can have failed */
	bool is_owed;	  /* and a read has shown that it did */
	struct sum taken; /* by the owner, since it was armed */
};

struct event {
	uint32_t opened_at;
	struct op open;
	struct perf_attr attr;
	enum source source;
	int task, cpu, cgroup; /* NONE where it has none */
	int owner, signalled;  /* whose prctl reaches it; who gets its SIGIO */
	int confined_to;       /* the only actor in its pid namespace, or NONE */
	uint32_t async_op;
	unsigned descriptors[MAX_ACTORS], mappings[MAX_ACTORS]; /* by process */

	uint64_t covers; /* the actors that have a child event */
	struct child_event children[MAX_ACTORS];
	unsigned children_ever;
	enum certainty original_is_gone;
	struct range dead_count; /* of children that have ended */
	struct range ever_counted;

	struct event *leader; /* NULL if it leads */
	bool was_ever_member;
	uint32_t regrouped_at;
	bool group_is_uneven; /* a child's group may have other members */

	bool is_opaque; /* beyond the model: next to nothing is claimed */
	bool is_raw;	/* a raw field or ioctl has reached it: even its reads may mean anything */
	bool is_context_swapped; /* its child events may have changed places */
	bool is_vague;		 /* which child event counted what is unknown */
	bool lingers;		 /* a BPF map may hold it after the last close */
	bool may_be_throttled;	 /* a timer, at any time so far */
	bool may_be_stopped;	 /* with its throttled group, until it is next scheduled */
	bool was_ever_stopped;
	bool is_revoked; /* its PMU has gone */
	bool attr_is_stale, has_bpf, is_linked;
	uint64_t max_stack;
	enum certainty gates_tracepoint;
	int watch, filter; /* `watch` is NONE if its child events may differ */
	uint64_t period, shortest_period;
	uint64_t event_limit;
	bool event_limit_is_unknown;
	bool is_spent;	       /* by the hit that is being dealt out */
	uint64_t ever_allowed; /* by every REFRESH; UNBOUNDED once anything else has enabled it */
	uint64_t racers;       /* who switches it in the present race */
	bool period_is_unknown;
	uint64_t hits_before_tick; /* at most, before the first that adjusted its period; or 0 */

	const struct catalog *encoding;	  /* NULL unless it is a hardware event */
	bool shares_pmu;		  /* it is one, or has been in a group with one */
	const struct event *moved_by;	  /* of a leader: the member that moved it, or NULL */
	bool has_moved;			  /* to the PMU, with its group */
	bool is_out_of_step;		  /* it may have counted other pulses than its leader */
	bool was_pinned, was_multiplexed; /* with its group, at any time so far */
	enum certainty is_in_error;
	bool is_on_unless_in_error;
	struct error_signal error_signal;
	uint32_t switched_at;
	/* The least count that accounts for the samples drained, and each later one's share. */
	struct sum sampled;
	uint64_t sample_weight;
	uint64_t least_period; /* that may be in force: of racing changes, any may have won */

	struct ring *ring;
	unsigned rings_ever;
	struct range lost;
	struct increment fitted; /* its records of the latest step that are surely not lost */
	struct moment page_refreshed;
	bool page_count_is_stale;
	bool page_is_from_call; /* last known to be written by mmap or RESET, not the scheduler */
	struct value id;

	/* Only known bugs set these. */
	struct bug_set met;
	struct memos memos;
	bool may_lag;	    /* it may wait, though the PMU has room */
	bool is_restless;   /* it may count while it is off */
	size_t spare_bytes; /* by which its samples may be too long */

	op_set history[BEARINGS];
	enum op_kind last_change;
	struct spans spans[SPAN_KINDS];
	VECTOR(struct proof) proofs;
	VECTOR(struct chance) chances;
	VECTOR(struct increment) increments;
	VECTOR(struct observation) observations, resets;
};

/* Evenly spaced samples of one workload, or the records of one type that one act causes. */
struct burst {
	struct event *event;
	unsigned type;
	int actor, cpu;
	int cgroup, parent; /* the actor's; NONE if unknown */
	struct moment at;
	uint64_t count;
	uint64_t done_before;	/* hits of the workload before this step */
	uint64_t first, stride; /* in hits of this step; 0 if uneven */
	struct range share;	/* a READ record's count */
	bool overwrites;	/* an AUX record's area */
};

/* A ring's deferred callchains, and its samples' cookies. */
struct callchains {
	int offset; /* of the callchain in each sample; 0 if there are none, NONE if it varies */
	struct event *listener; /* with defer_output; NULL unless there is exactly one */
	unsigned listeners;
	uint64_t heard; /* the actors whose records surely reach the ring */
	struct sum ever_delivered;

	/* For as long as the ring's `due`. */
	bool may_have_cookies, may_lack_cookies;
	uint64_t unanswered;	  /* how many cookies may rightly have no record */
	struct burst first, last; /* what caused those records */
	bool is_disorderly;	  /* that is unknown */
};

/* Locked memory, in pages. What is not pinned in the process is charged to the user. */
struct charge {
	uint64_t pages, pinned;
	int process;
	bool is_nobodys;
};

struct aux_area {
	uint64_t size; /* 0 while there is none */
	uint64_t head, tail, watermark;
	bool overwrites;
	struct value last; /* the word that it was written with */
	struct charge charge;
};

enum waiter {
	BY_POLL,
	BY_SIGNAL,
	WAITERS,
};

#define for_each_charge(each, ring)                                                                \
	for (const struct charge *each = &(ring)->charge; each;                                    \
	     (each) = (each) == &(ring)->charge ? &(ring)->aux.charge : NULL)

struct ring {
	struct charge charge;
	struct aux_area aux;
	uint64_t size;
	int mappings;
	uint64_t mappers; /* the processes that have ever mapped it */
	bool is_read_in_place, is_backward, overwrites;
	bool is_paused, is_opaque, is_shared;
	bool may_be_torn;	 /* through a known bug, a record may destroy the one before */
	bool may_throttle_twice; /* likewise */
	struct event *first_writer, *sampler; /* `sampler` is NULL unless there is exactly one */
	unsigned samplers;
	op_set history[BEARINGS]; /* of its writers */
	bool has_had_leader;	  /* among its writers */
	bool has_outsiders;	  /* some writer is not in a group that the first one leads */
	struct callchains callchains;
	size_t largest_record;

	/* Since the last drain; in a ring that is read in place, since the start. */
	struct range due[RECORD_TYPES], bytes;
	struct burst sole_cause; /* of every sample, however many there are; else `event` is NULL */
	uint64_t fork; /* if the samples due span just this, they are at one end or the other */
	VECTOR(struct burst) bursts;
	uint64_t disorderly;	      /* the types of which the bursts do not account for all */
	uint64_t highest_rate;	      /* of perf_event_max_sample_rate */
	struct moment drained, quiet; /* no sample now in it was begun before `quiet` */

	/* Since the accounts last balanced. */
	bool has_other_records; /* than samples and deferred callchains */
	enum certainty owes_lost_record;
	struct range owed, ever_owed;
	struct sum paid, ever_delivered;

	enum certainty is_ready;
	bool wakeups_are_unknown;
	uint32_t wakeup_events; /* of the last event to count its samples, or 0 */
	uint64_t head, watermark, woke_at, samples_to_wakeup;
	struct {
		uint64_t bytes;	      /* that are due since it last looked */
		struct value was_due; /* a look that had to find a wakeup, if the ring had room */
	} waiters[WAITERS];
	struct moment looked_at; /* by an `asleep` */
};

/* The signals that an actor is due since it last looked. */
struct mailbox {
	struct range overflows, traps;
	const struct event *sender, *trapper; /* NULL if there are several */
	uint32_t async_op; /* what had named the sender's descriptor when it sent */
	bool is_mixed, traps_are_mixed, has_hangup, ends_with_hangup;
	bool are_errors;       /* every SIGIO is for the error state of the event of `async_op` */
	bool has_other_causes; /* than the sender's overflows */
	uint64_t trap_data;
	const struct op
		*trapped_in;   /* the workload of the last SIGTRAP, if one event sent them all */
	uint32_t last_sent_at; /* the step of the latest SIGIO that may be among them */
};

struct actor {
	int cpu, cgroup;
	bool has_perfmon;
	bool faults_freely;	/* its memory may not all be present */
	bool injects_faults;	/* one of its allocations may be made to fail */
	uint32_t may_unwind_at; /* the last step in which noise may have deferred its callchain */
	struct mailbox mailbox;
	/* Of a process's first actor. */
	int parent; /* that process; NONE once it has gone */
	uint64_t memlock_kb;
	struct event *descriptors[LINK_NAME + 1], *mappings[LINK_NAME + 1];
	bool closes_on_exec[LINK_NAME + 1];
};

/* The kernel follows cgroups on a CPU only while some cgroup event there is on. */
struct cgroup_clocks {
	enum certainty are_followed;
	uint64_t ran_at_start,
		ran_at_stop; /* the cgroups that may have been on the CPU just then */
};

/* What one series does on purpose, and another does not. */
struct ways {
	bool has_context_per_pmu;	 /* until "perf: Rewrite core context handling" */
	bool signals_filtered_overflows; /* those to which a BPF program says no */
	bool signals_late;		 /* under PREEMPT_RT, an irq_work thread sends SIGIO */
	enum certainty throttles_groups, reports_errors, unshares_page;
};

struct fact;

struct model {
	const struct features *features;
	const struct program *program;
	const struct trace *trace; /* NULL when predicting */
	struct ways ways;
	const struct bug_set *imitated; /* NULL for a sound kernel */
	uint64_t *blind;		/* NULL, or a count for each enum blind_spot */
	void (*listener)(void *context, const struct fact *fact);
	void *context;

	size_t next_op;
	struct moment now;
	uint32_t rescheduled_at; /* the last step in which an event was installed or enabled */
	bool is_racing, has_had_ordered_race;
	bool is_lost;		  /* the program has done something that cannot be followed */
	bool has_given_up;	  /* that, and not the kernel, is why it is lost */
	bool has_stopped;	  /* at the second actor with some name: it goes by their names */
	struct premises premises; /* on which everything from here on rests */
	VECTOR(struct result) predicted;
	struct bug_set met; /* the imitated bugs whose preconditions have held */
	struct memos memos;
	bool went_by_chance; /* it has taken from the trace what a bug left open */

	struct task_set task_set;
	struct actor actors[MAX_ACTORS];
	VECTOR(struct event *) events, ever_opened;
	VECTOR(struct event *) lingering; /* those that are released, and may not be gone yet */
	VECTOR(struct ring *) rings, ever_mapped;

	int64_t paranoid;
	uint64_t sample_rate, sysctls[SYSCTLS];
	struct event *in_flight; /* in the socket */
	/* The least that all pulse counters add up to, until one is closed or reset. */
	uint64_t pulses_counted;
	bool has_lost_pulses, may_idle_counters;
	unsigned migrations; /* that the program may have caused */
	bool second_cpu_is_offline, has_had_uprobe, has_leaked;
	bool has_had_deferral;
	uint64_t unwinding;    /* the actors that may write a deferred callchain at any time */
	struct range requests; /* for deferred callchains, by the hits that are being dealt out */
	bool has_had_hotplug;  /* which leaves actors free to migrate */
	uint8_t haunted[CGROUPS]; /* CPUs on which a task that ended there may still run */
	struct value free_slots;  /* last measured with no breakpoint open */
	struct cgroup_clocks cgroup_clocks[GUEST_CPUS];
	VECTOR(struct moment) clock_readings;
};

/* Nothing tells when in a run the kernel lowered the sample rate, or what a host's is. */
static inline uint64_t least_sample_rate(const struct model *model)
{
	uint64_t lowered = model->trace ? model->trace->header.lowered_rate : 0;

	return is_host(model->features) ? 1 : MIN(lowered ?: UNBOUNDED, model->sample_rate);
}
