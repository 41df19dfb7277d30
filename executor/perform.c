#include "executor/perform.h"

#include <sys/prctl.h>

#include "executor/holds.h"
#include "program/fragments/access.h"
#include "program/fragments/causes.h"
#include "program/fragments/counters.h"
#include "program/fragments/passing.h"
#include "program/fragments/signals.h"
#include "program/fragments/tasks.h"
#include "program/fragments/test_pmu.h"
#include "program/fragments/waiting.h"
#include "program/raw.h"

/* The same in every process, across exec too, and on a page that nothing else touches. */
#define WATCHED_ADDRESS 0x10000000UL

static struct descriptors table;

static struct {
	struct perf_event_mmap_page *ring;
	const struct op *opener;
	bool is_read_in_place, has_aux;
} mappings[MAX_EVENTS];

/* A name was given again while it was in use, so that nothing leads to what it stood for. */
static bool has_lost_track;

static __thread size_t running_workload;

static volatile long *watched(int64_t variable)
{
	return (volatile long *)WATCHED_ADDRESS + variable; // NOLINT(performance-no-int-to-ptr)
}

void perform_start(const struct descriptors *kept)
{
	extern char event_tables_start[], event_tables_end[]; /* see tables.ld */

	munmap(event_tables_start, (size_t)(event_tables_end - event_tables_start));
	for (int i = 0; i < MAX_EVENTS; i++)
		table.fd[i] = CLOSED_FD;
	if (kept)
		table = *kept;
	reader = arena->reader;
	holds_attach();
	if (mmap((void *)watched(0), 1, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED)
		_exit(EXIT_FAILURE);
	catch_signals();
}

uint32_t perform_traced_code(void)
{
	return *(const volatile uint32_t *)traced_call + *(const volatile uint32_t *)marked_call;
}

void perform_after_fork(void)
{
	memset(mappings, 0, arena->event_names * sizeof(*mappings));
	caught = (struct signals){ 0 };
}

bool perform_let_go(void)
{
	for (uint32_t i = 0; i < arena->event_names; i++) {
		if (mappings[i].ring)
			unmap_ring(mappings[i].ring);
		if (table.fd[i] != CLOSED_FD)
			close(table.fd[i]);
		mappings[i].ring = NULL;
		table.fd[i] = CLOSED_FD;
		table.opened_by[i] = 0;
	}
	take_signals();
	return !has_lost_track;
}

static const struct op *opener_of(int64_t event)
{
	return &arena->ops[table.opened_by[event]];
}

void perform_before_exec(struct descriptors *kept)
{
	*kept = table;
	for (uint32_t i = 0; i < arena->event_names; i++)
		if (table.fd[i] != CLOSED_FD && fcntl(table.fd[i], F_GETFD) & FD_CLOEXEC)
			kept->fd[i] = CLOSED_FD;
}

void perform_resolve(struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	open->attr = op_attr(open, NULL);
	switch (open->arg[OPEN_SOURCE]) {
	case SOURCE_BREAKPOINT:
		attr->bp_addr = attr->bp_type == HW_BREAKPOINT_X
					? (uintptr_t)store_once
					: (uintptr_t)watched(open->arg[OPEN_WATCH]) + attr->bp_addr;
		break;
	case SOURCE_KPROBE:
		attr->kprobe_func = (uintptr_t)traced_kernel_function();
		break;
	case SOURCE_UPROBE:
		attr->uprobe_path = (uintptr_t) "/proc/self/exe";
		attr->probe_offset = code_offset(is_marker(open) ? marked_call : traced_call);
		attr->config |= is_marker(open) ? semaphore_offset() << 32 : 0;
		break;
	default:
		break;
	}
}

static int fd_of(int64_t event)
{
	return event == NONE ? -1 : table.fd[event];
}

static long keep_descriptor(int64_t event, long fd, uint32_t opened_by)
{
	has_lost_track |= table.fd[event] != CLOSED_FD;
	table.opened_by[event] = opened_by;
	table.fd[event] = fd < 0 ? CLOSED_FD : (int)fd;
	return fd;
}

/* The kernel reads as many bytes as attr.size says, and may write that field. */
union padded_attr {
	union event_attr attr;
	uint64_t word[RAW_SIZE / 8];
};

static void pad(union padded_attr *padded, const union event_attr *attr, const struct op *open)
{
	if (attr->is.size > sizeof(*attr))
		memset(padded, 0, sizeof(*padded));
	padded->attr = *attr;
	raw_apply(open, padded->word, ARRAY_SIZE(padded->word));
}

static long open_event(const struct op *op, size_t index)
{
	int64_t target = op->arg[OPEN_TARGET], flags = op->arg[OPEN_FLAGS];
	pid_t pid = target >= 0 ? arena->header.tids[target] : -(target == TARGET_ALL);
	union event_attr attr = op->attr;
	union padded_attr padded;

	if (op->arg[OPEN_CGROUP] != NONE) {
		pid = arena->cgroups[op->arg[OPEN_CGROUP]];
		flags |= (int64_t)PERF_FLAG_PID_CGROUP;
	}
	if (is_named_kprobe(op))
		attr.is.kprobe_func = (uintptr_t)op->name;
	pad(&padded, &attr, op);

	long cpu = op->arg[OPEN_CPU], group = fd_of(op->arg[OPEN_GROUP]);
	return keep_descriptor(
		op->arg[ARG_EVENT],
		is_appended(op) ? open_appended((void *)&padded, pid, cpu, group, flags)
				: syscall(SYS_perf_event_open, &padded, pid, cpu, group, flags),
		(uint32_t)index);
}

static long modify_event(const struct op *op, int fd)
{
	union event_attr attr = op_attr(opener_of(op->arg[ARG_EVENT]), op);
	union padded_attr padded;

	attr.is.bp_addr = (uintptr_t)watched(op->arg[MODIFY_WATCH]);
	pad(&padded, &attr, opener_of(op->arg[ARG_EVENT]));
	return ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &padded);
}

static long map_ring(const struct op *op, int fd)
{
	int64_t event = op->arg[ARG_EVENT];
	void *ring = mmap(NULL, (size_t)((1 + op->arg[MMAP_PAGES]) * getpagesize()),
			  PROT_READ | (op->arg[MMAP_READ_ONLY] ? 0 : PROT_WRITE),
			  op->arg[MMAP_PRIVATE] ? MAP_PRIVATE : MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		return -1;
	has_lost_track |= mappings[event].ring != NULL;
	mappings[event].is_read_in_place = ring_is_read_in_place(opener_of(event), op);
	mappings[event].opener = opener_of(event);
	mappings[event].ring = ring;
	mappings[event].has_aux = false;
	return 0;
}

static long map_aux_area(const struct op *op, int fd)
{
	__auto_type mapping = &mappings[op->arg[ARG_EVENT]];

	if (!mapping->ring || mapping->is_read_in_place)
		return NOT_MAPPED;
	if (map_aux(fd, mapping->ring, op->arg[MMAP_PAGES],
		    PROT_READ | (op->arg[MMAP_READ_ONLY] ? 0 : PROT_WRITE)))
		return -1;
	mapping->has_aux = true;
	return 0;
}

/* Yields one word more than the kernel says it wrote, to show whether it wrote more. */
static long read_event(size_t index, int fd, size_t size)
{
	uint64_t buffer[MAX_READ_SIZE / 8 + 1];

	memset(buffer, READ_FILLER, sizeof(buffer));

	long length = read(fd, buffer, size);
	arena_yield(index, buffer, (size_t)MIN(MAX(length, 0), MAX_READ_SIZE) / 8 * 8 + 8);
	return length;
}

static __attribute__((noinline)) void drain_ring(size_t index, int64_t event)
{
	struct records records;

	if (mappings[event].is_read_in_place)
		snapshot(mappings[event].ring, &records);
	else
		drain(mappings[event].ring, &records);
	arena_yield(index, &records, offsetof(struct records, data) + records.size);
}

#define yield(index, expression)                                                                   \
	({                                                                                         \
		__auto_type yielded = (expression);                                                \
		arena_yield(index, &yielded, sizeof(yielded));                                     \
		0;                                                                                 \
	})

static long perform_on_mapping(const struct op *op, size_t index)
{
	int64_t event = op->arg[ARG_EVENT];
	struct perf_event_mmap_page *ring = mappings[event].ring;
	bool is_on_aux = op->kind == OP_DRAIN_AUX || (op->kind == OP_MUNMAP && op->arg[MUNMAP_AUX]);

	if (!ring || (is_on_aux && !mappings[event].has_aux))
		return NOT_MAPPED;
	if (op->kind == OP_DRAIN_AUX)
		return yield(index, drain_aux(ring));
	if (op->kind == OP_PEEK)
		return yield(index, read_user_page(ring));
	if (op->kind == OP_USER_READ)
		return counter_is_own(mappings[event].opener, op->actor)
			       ? yield(index, read_counter(ring))
			       : NOT_MAPPED;
	if (op->kind == OP_REMAP)
		return yield(index, remap_ring(ring));
	if (op->kind == OP_DRAIN) {
		drain_ring(index, event);
	} else if (is_on_aux) {
		mappings[event].has_aux = false;
		unmap_aux(ring);
	} else {
		mappings[event].ring = NULL;
		unmap_ring(ring);
	}
	return 0;
}

static long plain_ioctl(const struct op *op, size_t index, int fd)
{
	const struct op_spec *spec = op_spec(op);
	int64_t words[MAX_NAMED_WORDS] = { 0 }, value = op->arg[ARG_VALUE];

	if (!spec->yields.type)
		return ioctl(fd, spec->ioctl, op_is(op, BY_POINTER) ? (long)&value : value);

	long result = op->kind == OP_ID && value ? compat_ioctl(fd, spec->ioctl, words)
						 : ioctl(fd, spec->ioctl, words);
	if (result >= 0)
		arena_yield(index, words, (MAX(_IOC_SIZE(spec->ioctl), 1) + 7) / 8 * 8);
	return result;
}

/* The buffer is yielded after a failure too, since that may say what was wrong. */
static __attribute__((noinline)) long raw_ioctl(const struct op *op, size_t index, int fd)
{
	unsigned long request = (unsigned long)op->arg[IOCTL_REQUEST];
	uint64_t words[RAW_SIZE / 8] = { 0 };

	if (!op->arg[IOCTL_BUFFER])
		return ioctl(fd, request,
			     op->arg[IOCTL_EVENT] == NONE ? op->arg[IOCTL_VALUE]
							  : fd_of(op->arg[IOCTL_EVENT]));
	raw_apply(op, words, ARRAY_SIZE(words));

	long result = ioctl(fd, request, words);
	arena_yield(index, words, MAX_NAMED_WORDS * sizeof(*words));
	return result;
}

static long perform_on_descriptor(const struct op *op, size_t index)
{
	int64_t event = op->arg[ARG_EVENT], value = op->arg[ARG_VALUE];
	unsigned long request = op_spec(op)->ioctl;
	int fd = table.fd[event];
	struct reading reading;

	switch (op->kind) {
	case OP_CLOSE:
		table.fd[event] = CLOSED_FD;
		return close(fd);
	case OP_DUP:
		return keep_descriptor(value, dup(fd), table.opened_by[event]);
	case OP_SEND:
		arena->sent_opened_by = table.opened_by[event];
		return send_event(fd);
	case OP_SET_OUTPUT:
		return ioctl(fd, request, (long)fd_of(value));
	case OP_SET_FILTER:
		return is_address_filter(opener_of(event), op)
			       ? filter_pulses(fd, value)
			       : ioctl(fd, request, symbol_valued(filter_choices, value)->in_c);
	case OP_SET_BPF:
		return (op->arg[SET_BPF_LINK] ? link_verdict : attach_verdict)(
			fd, (uint32_t)bpf_type_for(opener_of(event))->value, (int)value);
	case OP_BPF_OUTPUT:
		return bpf_output(fd, (int)value);
	case OP_QUERY_BPF:
		return count_programs(fd);
	case OP_MODIFY:
		return modify_event(op, fd);
	case OP_IOCTL:
		return raw_ioctl(op, index, fd);
	case OP_ASYNC:
		return signal_me(fd);
	case OP_MMAP:
		return map_ring(op, fd);
	case OP_MMAP_AUX:
		return map_aux_area(op, fd);
	case OP_READ:
		return read_event(index, fd, (size_t)value);
	case OP_BPF_READ:
		return bpf_read(fd, op->actor, &reading) ?: yield(index, reading);
	case OP_POLL:
		return yield(index,
			     (op->arg[POLL_BY_EPOLL] ? epoll_now : poll_now)(fd, (short)value));
	case OP_AWAIT:
		await_event(fd);
		return 0;
	case OP_FDINFO:
		return yield(index, read_fdinfo(fd));
	default:
		return plain_ioctl(op, index, fd);
	}
}

static void run_handler(int nth)
{
	for (size_t i = running_workload + 1; i < arena->op_count && arena->ops[i].signal; i++) {
		if (arena->ops[i].signal != nth)
			continue;
		arena_result(i)->progress = (uint32_t)progress;
		perform(i);
	}
}

static long perform_workload(const struct op *op, size_t index)
{
	int64_t times = op->arg[WORK_TIMES], object = op->arg[WORK_OBJECT];
	void (*const ways[])(struct site *) = { store_once, load_once, store_as_32_bit };
	struct site site = { 0 };

	running_workload = index;
	react_with(run_handler);
	if (op->kind == OP_WRITE)
		site.address = write_times(watched(object), times);
	else if (op->kind == OP_ACCESS)
		site = access_times(watched(object), times, ways[op->arg[ACCESS_BY]]);
	else if (op->kind == OP_PULSE)
		site.address = pulse_times(times, object);
	else if (op->kind == OP_TOUCH)
		site.address = touch_pages(times);
	else
		call_marked_times(times, (pid_t)object);
	react_with(NULL);
	return op->kind == OP_ACCESS ? yield(index, site) : yield(index, site.address);
}

int write_sysctl(enum sysctl sysctl, long value)
{
	char path[64];

	snprintf(path, sizeof(path), SYSCTL_PATH "%s", symbol_valued(sysctl_choices, sysctl)->word);
	return write_number(path, value);
}

static long stop_process(size_t index)
{
	for_each_bit(thread, arena_others(index))
		if (stop_task(arena->header.tids[thread]))
			return -1;
	return 0;
}

static struct mapped map_some_file(const struct op *op)
{
	return map_file(op->arg[FILE_OVERLAY] ? open(OVERLAY_FILE, O_RDONLY)
					      : write_elf(memfd_create("code", 0)),
			PROT_READ | (op->arg[FILE_DATA] ? 0 : PROT_EXEC),
			op->arg[FILE_SHARED] ? MAP_SHARED | MAP_LOCKED : MAP_PRIVATE);
}

static long perform_other(const struct op *op, size_t index)
{
	int64_t value = op->arg[0];

	switch (op->kind) {
	case OP_OPEN:
		return open_event(op, index);
	case OP_RECEIVE:
		return keep_descriptor(value, receive_event(), arena->sent_opened_by);
	case OP_UNLINK_BPF:
		close(LINK_FD);
		return 0;
	case OP_ASLEEP:
		return yield(index, is_asleep(arena->header.tids[value], op->arg[1] ? 50 : 1));
	case OP_ENABLE_OWN:
		return prctl(PR_TASK_PERF_EVENTS_ENABLE);
	case OP_DISABLE_OWN:
		return prctl(PR_TASK_PERF_EVENTS_DISABLE);
	case OP_SIGNALS:
		return yield(index, take_signals());
	case OP_RESOURCES:
		return yield(index, measure_resources());
	case OP_CLOCK:
		return yield(index, now((clockid_t)value));
	case OP_SPIN:
		return yield(index, spin(value));
	case OP_HOLD:
		holds_begin(op);
		return 0;
	case OP_TICKS:
		return yield(index, spin_through_ticks(value));
	case OP_NAP:
		nap();
		return 0;
	case OP_RENAME:
		return prctl(PR_SET_NAME, "renamed");
	case OP_MAP_CODE:
		return yield(index, map_code());
	case OP_MAP_FILE:
		return yield(index, map_some_file(op));
	case OP_UNSHARE:
		return yield(index, unshare_uts());
	case OP_LOAD_BPF:
		return yield(index, load_briefly());
	case OP_PATCH_TEXT:
		patch_text();
		return 0;
	case OP_PIN:
		return pin_page();
	case OP_SYSCTL:
		return write_sysctl((enum sysctl)value, op->arg[ARG_VALUE]);
	case OP_COLD:
		return 0;
	case OP_FAIL_NTH:
		return fail_nth(value);
	case OP_TRY_FORK:
		return try_fork();
	case OP_KILL:
		return kill_task(arena->header.tids[value]);
	case OP_STOP:
		return stop_process(index);
	case OP_CONTINUE:
		return kill(arena->header.tids[value], SIGCONT);
	case OP_MOVE:
		return move_to_cpu((int)value);
	case OP_JOIN:
		return join_cgroup(arena->cgroups[value]);
	case OP_MAKE_CGROUP:
		return yield(index, make_cgroup_in(arena->cgroups[value]));
	case OP_DROP_PRIVILEGE:
		return value == KEEPS_NOTHING	? drop_privilege()
		       : value == KEEPS_PERFMON ? drop_all_but_perfmon()
						: drop_into_user_namespace();
	case OP_MEMLOCK:
		return limit_locked_memory((rlim_t)value);
	case OP_REPLUG:
		return replug_pmu();
	case OP_PARANOID:
		return set_paranoid(value);
	case OP_SAMPLE_RATE:
		return set_sample_rate(value);
	case OP_HOTPLUG:
		return set_second_cpu_online(value);
	default:
		return -ENOSYS;
	}
}

void perform(size_t index)
{
	const struct op *op = &arena->ops[index];
	struct result *result = arena_result(index);
	long value;

	result->begin = (uint64_t)now(CLOCK_MONOTONIC);
	if (op_is(op, ON_MAPPING))
		value = perform_on_mapping(op, index);
	else if (op_is_on_event(op))
		value = perform_on_descriptor(op, index);
	else if (op_is(op, IS_WORKLOAD))
		value = perform_workload(op, index);
	else
		value = perform_other(op, index);
	result->value = value == -1 ? -errno : value;
	result->end = (uint64_t)now(CLOCK_MONOTONIC);
	result->is_done = true;
}
