/*
 * Turns system calls into operations, for the readers of every format. It keeps the tables from
 * a trace's pids, descriptors and addresses to a program's names, and it keeps the account.
 *
 * A reader brackets each call with call_begin() and call_end(), and calls build_*() in between.
 */
#pragma once

#include <string.h>

#include "program/task_set.h"
#include "replay/import/job.h"

enum {
	UNOPENED_EVENT = MAX_EVENTS - 1, /* stands for a bad descriptor */
	MAX_CHANGES = 8,
	/* From here up, pids and descriptors are made up: the trace does not give them. */
	FIRST_MADE_UP = 1 << 30,
	MADE_UP_RANGE = 1 << 28,
	FIRST_UNNAMED = FIRST_MADE_UP + MADE_UP_RANGE, /* results that nothing refers to */
};

/* Reasons that several files give. */
#define NO_OPERATION "no operation stands for it"
#define NOT_ON_EVENT "it is not on an event"
#define CPU_FOLDED "the CPU is folded onto the guest's two"
#define NO_TARGET "its target is no living actor"
#define STAND_IN "an actor stands in for a target from outside the trace"
#define AUX_AREA "an AUX area takes a PMU that the guest may lack"
#define TOO_EARLY "it comes before the first event"
#define T0_STAYS "t0 ends only with the program"
#define UNREADABLE "the line is damaged, or in a form that is not known"

enum outcome {
	OUTCOME_UNKNOWN,
	OUTCOME_SUCCESS,
	OUTCOME_FAILURE,
};

enum file_kind {
	FILE_EVENT,
	FILE_CGROUP,
	FILE_CGROUP_MEMBERS,
	FILE_TRACEPOINT_ID,
	FILE_PMU_TYPE,
	FILE_PROBES, /* kprobe_events and its kin */
	FILE_PARANOID,
	FILE_SAMPLE_RATE,
	FILE_CPU_ONLINE,
};

/* Only those that have a bearing on events are kept. */
struct descriptor {
	int fd;
	enum file_kind kind;
	int event;
	bool closes_on_exec, event_closes_on_exec; /* in the trace; in the program */
	char label[NAME_SIZE];			   /* a tracepoint, a PMU or a cgroup's path */
};

struct mapping {
	uint64_t address, size;
	int event;
};

struct process {
	VECTOR(struct descriptor) descriptors; /* in the order of their numbers */
	VECTOR(struct mapping) mappings;
	bool is_open[MAX_EVENTS], is_mapped[MAX_EVENTS];
};

/* What is forgotten between two programs. */
struct scene {
	struct task_set task_set;
	int pids[MAX_ACTORS]; /* 0 if it is not known */
	uint64_t gone;	      /* t0 and its threads, which cannot end before the program */
	uint64_t racers;
	void *extras; /* the tasks that found no name free */
	int next_actor, next_event;
	bool has_begun, has_events;
	uint32_t races;
	uint64_t watched[WATCHED_VARIABLES];
	size_t watched_count;
	char cgroups[CGROUPS][NAME_SIZE];
};

struct builder {
	struct lines *lines;
	struct import *import;
	bool is_full, has_opened;
	bool drains_rings; /* the traced program has read them, which no call shows */
	bool has_closed;   /* so the trace is not one from which closes were filtered out */

	struct {
		char name[CALL_NAME_SIZE];
		struct file_line line;
		int actor; /* NONE if the task has none */
		enum outcome outcome;
		int64_t result;
		int error;	   /* the errno of a failure, if the trace names it */
		const char *bytes; /* what it yielded, as far as the trace shows that */
		size_t size;
		bool is_wrapped;   /* over several lines */
		bool is_guess;	   /* the trace does not show enough of it for it to be judged */
		bool is_unordered; /* against calls on events by other tasks */
		bool is_async;	   /* the next call does not wait for it */
		int repeats;
		const char *changes[MAX_CHANGES], *omission;
		size_t change_count, op_count;
	} call;

	struct scene scene;
	struct process processes[MAX_ACTORS]; /* by their first actors */
	struct program held; /* a race that may grow, or a `call` that may be repeated */
	void *labels;	     /* the names of tracepoint ids and PMU types */
	void *probes;	     /* the functions of the kprobes that tracefs was told to make */
	size_t calls;
};

static inline bool is_plain_name(const char *name)
{
	size_t length = strspn(name, NAME_LETTERS);

	return length && length < NAME_SIZE && !name[length];
}

static inline bool is_named(const char *name, const char *wanted)
{
	return strcmp(name, wanted) == 0;
}

/* builder.c */
struct builder *builder_new(struct lines *lines, struct import *import);
void builder_delete(struct builder *builder);
struct file_line builder_line(const struct builder *builder); /* the current one */
char *builder_next_line(struct builder *builder);
void builder_skip_line(struct builder *builder); /* one that holds no call */
void builder_next_program(struct builder *builder);
void process_clear(struct process *process);

/* Until the reader says otherwise: by t0, on the current line, with an unknown outcome. */
void call_begin(struct builder *builder, const char *name);
void call_changed(struct builder *builder, const char *reason);
void call_left_out(struct builder *builder, const char *reason);
void call_end(struct builder *builder);
bool call_failed(const struct builder *builder);

/* False if the operation cannot come next, which is then in the account. */
bool build_op(struct builder *builder, const struct op *op);
/* By the call's actor, with the first two arguments given; one that it lacks must be 0. */
bool build_simple(struct builder *builder, enum op_kind kind, int64_t first, int64_t second);
/* The nearest value that the argument can take. */
int64_t build_clamped(struct builder *builder, enum op_kind kind, int arg, int64_t value);
/* Work matters only once there is an event to count it. */
void build_work(struct builder *builder, enum op_kind kind, int64_t first, int64_t second);

/* tasks.c */
int actor_of(const struct builder *builder, int pid); /* perhaps one that has ended; or NONE */
bool actor_lives(const struct builder *builder, int actor);
bool task_is_known(const struct builder *builder, int pid);
void call_is_by(struct builder *builder, int pid);
int build_task(struct builder *builder, int pid, bool is_thread); /* its actor, or NONE */
void build_exit(struct builder *builder, bool ends_process);
void forget_extra_task(struct builder *builder, int pid);
void build_exec(struct builder *builder);
void build_signal(struct builder *builder, int pid, int64_t signal);
/* `cpus` has the first 64; `lowest` is NONE for an empty set. */
void build_affinity(struct builder *builder, int pid, uint64_t cpus, int64_t lowest);

/* descriptors.c */
struct process *calling_process(struct builder *builder);
void process_inherit(struct process *child, const struct process *parent);
struct descriptor *descriptor_of(struct builder *builder, int fd); /* or NULL */
int event_of(struct builder *builder, int fd);			   /* or NONE */
int unused_event(struct builder *builder); /* or NONE, which is then in the account */
void descriptor_add(struct builder *builder, const struct descriptor *descriptor);
void build_close(struct builder *builder, int first_fd, int last_fd);
void build_dup(struct builder *builder, int fd, int new_fd, bool closes_on_exec);
void build_closes_for_exec(struct builder *builder);
void build_mmap(struct builder *builder, int fd, uint64_t address, uint64_t size, bool is_writable);
void build_drains(struct builder *builder, int event); /* or of every ring, for NONE */
void build_munmap(struct builder *builder, uint64_t address, uint64_t size);

/* open.c */
struct foreign_open {
	union event_attr attr;
	bool is_abridged;  /* the fields after the flags are not known */
	bool lacks_period; /* nor is any other after config */
	int pid, cpu, group_fd;
	uint64_t flags;
};

void build_open(struct builder *builder, const struct foreign_open *open);

/* controls.c */
struct foreign_ioctl {
	uint32_t request;
	int64_t value; /* the argument, or the number that it points to */
	const char *filter;
	const union event_attr *attr;
};

enum op_kind ioctl_kind(uint32_t request); /* OP_KINDS if it is not perf's */
void call_name_ioctl(struct builder *builder, enum op_kind kind);
void build_ioctl(struct builder *builder, int fd, const struct foreign_ioctl *ioctl);
void build_async(struct builder *builder, int fd);
void build_read(struct builder *builder, int fd, uint64_t size);
/* `polled` has a flag for each event, so that a call polls it once. */
void build_poll(struct builder *builder, int fd, uint64_t asked, bool waits, bool *polled);
int variable_at(struct builder *builder, uint64_t address);

/* files.c: the files of sysfs, procfs, tracefs and cgroupfs. */
void build_file_open(struct builder *builder, int folder_fd, const char *path);
void build_file_read(struct builder *builder, const struct descriptor *file, const char *content);
void build_file_write(struct builder *builder, const struct descriptor *file, const char *content);
void label_add(struct builder *builder, enum file_kind kind, uint64_t number, const char *name);
const char *label_of(const struct builder *builder, enum file_kind kind, uint64_t number);
enum cgroup cgroup_at(struct builder *builder, const char *path);

/* probes.c: the tracepoints that are made by writing to tracefs. */
struct probe {
	char tracepoint[NAME_SIZE];
	enum source source;	  /* SOURCE_TRACEPOINT if it is no probe */
	char function[NAME_SIZE]; /* a kprobe's, if that is known */
	bool is_on_return;
};

void probes_define(struct builder *builder, const char *commands, bool is_cut);
struct probe probe_behind(const struct builder *builder, const char *tracepoint);
