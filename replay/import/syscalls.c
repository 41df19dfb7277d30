#include "replay/import/syscalls.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define MOST_TOUCHED_PAGES 64

struct call {
	struct builder *builder;
	const struct term *arguments;
	enum dialect dialect;
	int variant;
};

struct syscall {
	const char *name;
	void (*build)(const struct call *call);
	size_t least_arguments;
	int variant; /* most often the position of an argument */
	bool is_made_if_failed;
};

static const struct term *argument(const struct call *call, int index)
{
	return term_at(call->arguments, (size_t)index);
}

static uint64_t number(const struct call *call, int index)
{
	return (uint64_t)argument(call, index)->number;
}

static int integer(const struct call *call, int index)
{
	return (int)number(call, index);
}

static void on_open(const struct call *call)
{
	struct foreign_open open = { .pid = integer(call, 1),
				     .cpu = integer(call, 2),
				     .group_fd = integer(call, 3),
				     .flags = number(call, 4) };

	if (attr_from_term(call->builder, argument(call, 0), call->dialect, &open))
		build_open(call->builder, &open);
}

static void on_ioctl(const struct call *call)
{
	const struct term *last = argument(call, 2);
	struct foreign_ioctl ioctl = { .request = (uint32_t)number(call, 1) };
	enum op_kind kind = ioctl_kind(ioctl.request);
	bool has_argument =
		kind != OP_KINDS && op_specs[kind].args[ARG_VALUE].type != ARG_IS_ABSENT;
	bool is_by_pointer = has_argument && op_specs[kind].traits & BY_POINTER;
	struct foreign_open modified = { 0 };

	if (has_argument && (last->kind == TERM_ABSENT || last->has_unknown_name)) {
		call_left_out(call->builder, UNREADABLE);
		return;
	}
	if (is_by_pointer && last->kind == TERM_NUMBER) {
		call_left_out(call->builder, "no operation passes a bad pointer");
		return;
	}
	ioctl.value = is_by_pointer || ioctl.request == FIOASYNC ? term_at(last, 0)->number
								 : last->number;
	ioctl.filter = last->bytes;
	if (kind == OP_ID && term_at(last, 0)->kind == TERM_NUMBER) {
		call->builder->call.bytes = (const char *)&term_at(last, 0)->number;
		call->builder->call.size = sizeof(uint64_t);
	}
	if (kind == OP_MODIFY && attr_from_term(call->builder, last, call->dialect, &modified))
		ioctl.attr = &modified.attr;
	build_ioctl(call->builder, integer(call, 0), &ioctl);
}

static void on_close(const struct call *call)
{
	call->builder->has_closed = true;
	build_close(call->builder, integer(call, 0), integer(call, 0));
}

static void on_close_range(const struct call *call)
{
	int first = integer(call, 0), last = (int)MIN((uint32_t)number(call, 1), INT32_MAX);

	if (!(number(call, 2) & CLOSE_RANGE_CLOEXEC)) {
		if (first >= 0)
			build_close(call->builder, first, last);
		return;
	}
	for_each(descriptor, &calling_process(call->builder)->descriptors)
		descriptor->closes_on_exec |= descriptor->fd >= first && descriptor->fd <= last;
}

static void on_dup(const struct call *call)
{
	struct builder *builder = call->builder;
	int new_fd = call->variant ? integer(call, 1) : (int)builder->call.result;

	build_dup(builder, integer(call, 0), new_fd, number(call, 2) & O_CLOEXEC);
}

static void on_fcntl(const struct call *call)
{
	struct builder *builder = call->builder;
	int fd = integer(call, 0),
	    command = argument(call, 1)->has_unknown_name ? NONE : integer(call, 1);

	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
		build_dup(builder, fd, (int)builder->call.result, command == F_DUPFD_CLOEXEC);
	} else if (event_of(builder, fd) == NONE) {
		call_left_out(builder, NOT_ON_EVENT);
	} else if (command == F_SETFL && number(call, 2) & O_ASYNC) {
		build_async(builder, fd);
	} else if (command == F_SETOWN || command == F_SETOWN_EX || command == F_SETSIG) {
		call_left_out(builder, "O_ASYNC stands for it, with SIGIO to the caller");
	} else if (command == F_SETFD) {
		descriptor_of(builder, fd)->closes_on_exec = number(call, 2) & FD_CLOEXEC;
		call_left_out(builder, "it takes effect at the next exec");
	} else {
		call_left_out(builder, NO_OPERATION);
	}
}

static void on_other_mmap(const struct call *call)
{
	struct builder *builder = call->builder;
	uint64_t size = number(call, 1), protection = number(call, 2), flags = number(call, 3);

	if (flags & MAP_FIXED)
		build_munmap(builder, number(call, 0), size);
	if (protection & PROT_EXEC) {
		build_work(builder, OP_MAP_CODE, 0, 0);
	} else if (flags & MAP_ANONYMOUS && protection & PROT_WRITE && size &&
		   call->dialect == DIALECT_STRACE) {
		call_changed(builder, "page faults do not show, so up to 64 new pages are touched");
		build_work(builder, OP_TOUCH,
			   (int64_t)MIN((size - 1) / 4096 + 1, MOST_TOUCHED_PAGES), 0);
	}
}

static void on_mmap(const struct call *call)
{
	struct builder *builder = call->builder;
	bool has_succeeded = builder->call.outcome == OUTCOME_SUCCESS;
	uint64_t flags = number(call, 3);

	if (flags & MAP_ANONYMOUS || event_of(builder, integer(call, 4)) == NONE) {
		if (!call_failed(builder))
			on_other_mmap(call);
	} else if (number(call, 5)) {
		call_left_out(builder, AUX_AREA);
	} else if (!(flags & MAP_SHARED)) {
		call_left_out(builder, "a private mapping of a ring is refused anyway");
	} else {
		build_mmap(builder, integer(call, 4),
			   has_succeeded ? (uint64_t)builder->call.result : number(call, 0),
			   number(call, 1), number(call, 2) & PROT_WRITE);
	}
}

static void on_munmap(const struct call *call)
{
	build_munmap(call->builder, number(call, 0), number(call, 1));
}

/* Where closes are filtered out, an event's descriptor may since have gone to a file. */
static bool may_be_of_file(const struct builder *builder, uint64_t size)
{
	return !builder->has_closed && builder->call.outcome == OUTCOME_SUCCESS &&
	       (size >= 512 || builder->call.result % 8);
}

static void on_read(const struct call *call)
{
	struct builder *builder = call->builder;
	const struct descriptor *file = descriptor_of(builder, integer(call, 0));
	const struct term *data = argument(call, 1);
	/* strace prints the size only once the call has returned. */
	uint64_t size = argument(call, 2)->kind == TERM_NUMBER ? number(call, 2) : MAX_READ_SIZE;

	if (file && file->kind != FILE_EVENT) {
		build_file_read(builder, file, data->bytes);
		return;
	}
	if (may_be_of_file(builder, size) || builder->call.result > MAX_READ_SIZE)
		builder->call.is_guess = true;
	/* A mailer may have dropped spaces from the string. */
	if (data->is_cut ? !builder->call.is_wrapped
			 : (int64_t)data->size == builder->call.result) {
		builder->call.bytes = data->bytes;
		builder->call.size = data->size;
	}
	build_read(builder, integer(call, 0), size);
}

static void on_write(const struct call *call)
{
	const struct descriptor *file = descriptor_of(call->builder, integer(call, 0));
	const struct term *data = argument(call, 1);
	char formatted[24];

	snprintf(formatted, sizeof(formatted), "%d", (int)term_at(data, 0)->number);
	if (file && file->kind == FILE_PROBES && !call_failed(call->builder))
		probes_define(call->builder, data->bytes, data->is_cut);
	else if (file)
		build_file_write(call->builder, file,
				 data->kind == TERM_LIST ? formatted : data->bytes);
}

static void on_file_open(const struct call *call)
{
	build_file_open(call->builder, call->variant ? integer(call, 0) : AT_FDCWD,
			argument(call, call->variant)->bytes);
}

static void poll_entry(const struct call *call, const struct term *entry, bool waits, bool *polled)
{
	build_poll(call->builder, (int)entry->first->number,
		   (uint64_t)term_field(entry, "events", 1)->number, waits, polled);
}

static void on_poll(const struct call *call)
{
	const struct term *timeout = argument(call, 2);
	bool waits = call->variant ? timeout->kind != TERM_LIST || term_at(timeout, 0)->number ||
					     term_at(timeout, 1)->number
				   : timeout->number != 0;
	bool polled[MAX_EVENTS] = { 0 };
	const struct term *entries = argument(call, 0);

	if (term_at(entries, 0)->kind == TERM_NUMBER) /* one entry, not an array */
		poll_entry(call, entries, waits, polled);
	for (const struct term *entry = entries->first; entry; entry = entry->next)
		if (entry->first)
			poll_entry(call, entry, waits, polled);
}

static void on_prctl(const struct call *call)
{
	int option = integer(call, 0);

	if (option == PR_TASK_PERF_EVENTS_ENABLE)
		build_simple(call->builder, OP_ENABLE_OWN, 0, 0);
	else if (option == PR_TASK_PERF_EVENTS_DISABLE)
		build_simple(call->builder, OP_DISABLE_OWN, 0, 0);
	else if (option == PR_SET_NAME)
		build_work(call->builder, OP_RENAME, 0, 0);
	else
		call_left_out(call->builder, NO_OPERATION);
}

static void on_clone(const struct call *call)
{
	struct builder *builder = call->builder;
	const struct term *holder = call->variant ? argument(call, 0) : call->arguments;
	int64_t flags = term_field(holder, "flags", 0)->number;
	bool is_thread = flags & CLONE_THREAD;

	if (is_thread != !!(flags & CLONE_FILES))
		call_changed(builder, "threads share their descriptors, and processes do not");
	build_task(builder, (int)builder->call.result, is_thread);
}

static void on_exec(const struct call *call)
{
	if (call->builder->call.outcome == OUTCOME_UNKNOWN)
		call_changed(call->builder, "it is taken to succeed");
	build_exec(call->builder);
}

static void on_exit_call(const struct call *call)
{
	/* syzkaller goes on in another thread. */
	if (call->dialect == DIALECT_SYZKALLER)
		call_left_out(call->builder, T0_STAYS);
	else
		build_exit(call->builder, call->variant);
}

static void on_kill(const struct call *call)
{
	build_signal(call->builder, integer(call, call->variant), integer(call, call->variant + 1));
}

static void on_affinity(const struct call *call)
{
	const struct term *set = argument(call, 2);
	uint64_t cpus = (uint64_t)term_at(set, 0)->number;
	int64_t lowest = cpus ? next_bit(cpus, 0) : NONE;

	/* syzkaller prints the mask, and strace its members in order. */
	if (call->dialect == DIALECT_STRACE) {
		lowest = term_at(set, 0)->kind == TERM_NUMBER ? term_at(set, 0)->number : NONE;
		cpus = (lowest == 0) | (lowest == 1 || term_at(set, 1)->number == 1) << 1;
	}
	build_affinity(call->builder, integer(call, 0), cpus, lowest);
}

static void on_setuid(const struct call *call)
{
	int user = integer(call, call->variant);

	if (user == 0 || user == -1)
		call_left_out(call->builder, "no operation regains privilege");
	else
		build_simple(call->builder, OP_DROP_PRIVILEGE, 0, 0);
}

static void on_own_pid(const struct call *call)
{
	struct builder *builder = call->builder;

	if (builder->call.outcome == OUTCOME_SUCCESS && builder->call.actor == 0 &&
	    !builder->scene.pids[0])
		builder->scene.pids[0] = (int)builder->call.result;
	call_left_out(builder, NO_OPERATION);
}

static void on_getpgid(const struct call *call)
{
	build_work(call->builder, OP_CALL, 1, number(call, 0) != 0);
}

static void on_sleep(const struct call *call)
{
	call_changed(call->builder, "it leaves the CPU, for however short a time");
	build_work(call->builder, OP_NAP, 0, 0);
}

/* In the order of their names. */
static const struct syscall syscalls[] = {
	{ "clock_nanosleep", on_sleep, 0, 0, true },
	{ "clone", on_clone, 1, 0, false },
	{ "clone3", on_clone, 1, 1, false },
	{ "close", on_close, 1, 0, true },
	{ "close_range", on_close_range, 3, 0, false },
	{ "dup", on_dup, 1, 0, false },
	{ "dup2", on_dup, 2, 1, false },
	{ "dup3", on_dup, 3, 1, false },
	{ "execve", on_exec, 0, 0, false },
	{ "execveat", on_exec, 0, 0, false },
	{ "exit", on_exit_call, 0, false, true },
	{ "exit_group", on_exit_call, 0, true, true },
	{ "fcntl", on_fcntl, 2, 0, false },
	{ "fcntl64", on_fcntl, 2, 0, false },
	{ "fork", on_clone, 0, 0, false },
	{ "getpgid", on_getpgid, 1, 0, true },
	{ "getpid", on_own_pid, 0, 0, false },
	{ "gettid", on_own_pid, 0, 0, false },
	{ "ioctl", on_ioctl, 2, 0, true },
	{ "kill", on_kill, 2, 0, false },
	{ "mmap", on_mmap, 6, 0, true },
	{ "mmap2", on_mmap, 6, 0, true },
	{ "munmap", on_munmap, 2, 0, false },
	{ "nanosleep", on_sleep, 0, 0, true },
	{ "open", on_file_open, 1, 0, false },
	{ "openat", on_file_open, 2, 1, false },
	{ "perf_event_open", on_open, 5, 0, true },
	{ "poll", on_poll, 1, 0, true },
	{ "ppoll", on_poll, 1, 1, true },
	{ "prctl", on_prctl, 1, 0, true },
	{ "read", on_read, 1, 0, true },
	{ "sched_setaffinity", on_affinity, 3, 0, false },
	{ "set_tid_address", on_own_pid, 0, 0, false },
	{ "setresuid", on_setuid, 3, 1, false },
	{ "setreuid", on_setuid, 2, 1, false },
	{ "setuid", on_setuid, 1, 0, false },
	{ "syz_clone", on_clone, 1, 0, false },
	{ "syz_clone3", on_clone, 1, 1, false },
	{ "tgkill", on_kill, 3, 1, false },
	{ "tkill", on_kill, 2, 0, false },
	{ "vfork", on_clone, 0, 0, false },
	{ "write", on_write, 2, 0, true },
};

static int compare_name(const void *name, const void *syscall)
{
	return strcmp(name, ((const struct syscall *)syscall)->name);
}

const struct syscall *syscall_named(const char *name)
{
	return bsearch(name, syscalls, ARRAY_SIZE(syscalls), sizeof(*syscalls), compare_name);
}

void build_syscall(struct builder *builder, const struct syscall *syscall,
		   const struct term *arguments, enum dialect dialect)
{
	const struct call call = { builder, arguments, dialect, syscall->variant };

	if (arguments && syscall->build == on_ioctl)
		call_name_ioctl(builder, ioctl_kind((uint32_t)number(&call, 1)));
	if (!arguments || term_count(arguments) < syscall->least_arguments)
		call_left_out(builder, UNREADABLE);
	else if (call_failed(builder) && !syscall->is_made_if_failed)
		call_left_out(builder, "it failed, and changed nothing");
	/* The children of a task that has no actor must be known to have none. */
	else if (builder->call.actor != NONE || syscall->build == on_clone)
		syscall->build(&call);
}
