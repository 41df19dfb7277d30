#include "executor/probe.h"

#include <dirent.h>
#include <sys/mount.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "executor/cgroups.h"
#include "executor/counters.h"
#include "executor/holds.h"
#include "executor/perform.h"
#include "program/fragments/access.h"
#include "program/fragments/causes.h"
#include "program/fragments/offers.h"
#include "program/fragments/passing.h"
#include "program/fragments/tasks.h"
#include "program/fragments/test_pmu.h"
#include "program/link.h"
#include "program/omission.h"

static union event_attr dummy_attr(void)
{
	union event_attr attr = { 0 };

	attr.is.type = PERF_TYPE_SOFTWARE;
	attr.is.size = PERF_ATTR_SIZE_VER0;
	attr.is.config = PERF_COUNT_SW_DUMMY;
	attr.is.disabled = 1;
	attr.is.exclude_kernel = 1; /* so that an ordinary user can ask too */
	return attr;
}

static int open_attr(union event_attr *attr, pid_t pid, int cpu, unsigned long flags)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags);
}

bool opened(int fd)
{
	return fd >= 0 && close(fd) == 0;
}

int probe_open(uint32_t type, uint64_t config)
{
	union event_attr attr = dummy_attr();

	attr.is.type = type;
	attr.is.config = config;
	return open_attr(&attr, 0, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The published bits up to the last one that opens by itself; some open only in company. */
static uint64_t known_bits(int word, uint64_t published)
{
	for (uint64_t known = published; known; known >>= 1) {
		union event_attr attr = dummy_attr();

		attr.word[word] |= known & ~(known >> 1);
		if (word == ATTR_FLAGS_WORD) {
			attr.is.remove_on_exec |= attr.is.sigtrap;
			attr.is.inherit |= attr.is.inherit_thread;
		}
		if (opened(open_attr(&attr, 0, -1, 0)))
			return known;
	}
	return 0;
}

static void probe_attributes(struct features *features)
{
	struct features published = features_assumed();
	union event_attr attr = dummy_attr();

	/* The kernel answers an impossible size with its own. */
	attr.is.size = 1;
	opened(open_attr(&attr, 0, -1, 0));
	features->attr_size = attr.is.size;

	features->attr_flags = known_bits(ATTR_FLAGS_WORD, published.attr_flags);
	features->sample_types =
		known_bits(offsetof(struct perf_attr, sample_type) / 8, published.sample_types);
	features->read_formats =
		known_bits(offsetof(struct perf_attr, read_format) / 8, published.read_formats);
	features->open_flags = published.open_flags;
	for_each_bit(config, published.software_events)
		if (opened(probe_open(PERF_TYPE_SOFTWARE, (uint64_t)config)))
			features->software_events |= BIT(config);
}

static int open_source(enum source source, const char *pmu)
{
	struct op op = op_new(OP_OPEN, 0);

	op.arg[OPEN_SOURCE] = source;
	perform_resolve(&op);
	op.attr.is.type = (uint32_t)pmu_type(pmu);
	return open_attr(&op.attr, 0, -1, 0);
}

/* QEMU's x86-64 emulation reports a hit to the first breakpoint on an address only. */
static bool breakpoints_can_share(void)
{
	static _Alignas(128) volatile long watched[2 * WATCHED_VARIABLES];
	union event_attr attr = { 0 };
	long counts[2] = { 0 };
	int fds[2];

	attr.is.type = PERF_TYPE_BREAKPOINT;
	attr.is.size = ATTR_USUAL_SIZE;
	attr.is.exclude_kernel = 1;
	attr.is.bp_type = HW_BREAKPOINT_W;
	attr.is.bp_addr = (uintptr_t)watched;
	attr.is.bp_len = HW_BREAKPOINT_LEN_8;
	for (int i = 0; i < 2; i++)
		fds[i] = open_attr(&attr, 0, -1, 0);
	write_times(watched, 3);
	for (int i = 0; i < 2; i++)
		if (read(fds[i], &counts[i], sizeof(long)) < 0 || close(fds[i]))
			counts[i] = 0;
	return counts[0] == 3 && counts[1] == 3;
}

static bool open_cgroups(void)
{
	union event_attr attr = dummy_attr();
	int cgroups[CGROUPS];

	cgroups_renew();
	cgroups_open(cgroups);

	bool works = opened(open_attr(&attr, cgroups[0], 0, PERF_FLAG_PID_CGROUP));
	for_each_in_array(fd, cgroups)
		close(*fd);
	return works;
}

/*
 * In a bare cgroup2 tree the perf controller may not reach new groups, so fall back on a version 1
 * tree. Without favordynmods, each move waits for an RCU grace period.
 */
static bool probe_cgroups(void)
{
	const char *path = "/sys/fs/cgroup";
	bool is_tuned = getenv(LINK_TUNED_VARIABLE);

	if (is_tuned)
		mount(NULL, path, NULL, MS_REMOUNT, "favordynmods");
	if (open_cgroups())
		return true;
	return ((is_tuned && !mount("perf", path, "cgroup", 0, "perf_event,favordynmods")) ||
		!mount("perf", path, "cgroup", 0, "perf_event")) &&
	       open_cgroups();
}

static bool samples_can_read_inherited(void)
{
	union event_attr attr = dummy_attr();

	attr.is.inherit = 1;
	attr.is.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	return opened(open_attr(&attr, 0, -1, 0));
}

static bool takes_bpf_programs(void)
{
	AUTO_CLOSE int event = probe_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	return attach_verdict(event, BPF_PROG_TYPE_PERF_EVENT, 1) == 0;
}

static bool takes_bpf_links(void)
{
	AUTO_CLOSE int event = probe_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	return link_verdict(event, BPF_PROG_TYPE_PERF_EVENT, 1) == 0 && close(LINK_FD) == 0;
}

static bool tells_of_text_pokes(void)
{
	union event_attr attr = dummy_attr();

	attr.is.disabled = 0;
	attr.is.text_poke = 1;

	AUTO_CLOSE int event = open_attr(&attr, 0, -1, 0);
	struct perf_event_mmap_page *ring =
		mmap(NULL, 2 * (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0);
	if (ring == MAP_FAILED)
		return false;
	patch_text();

	bool tells = ring->data_head;
	unmap_ring(ring);
	return tells;
}

static void leave_quietly(int number)
{
	_exit(number);
}

/* In a child, which it may kill or change for good. */
static bool holds_in_child(bool (*probe)(void))
{
	pid_t child = fork();
	int status = -1;

	if (child == 0) {
		signal(SIGSEGV, leave_quietly);
		_exit(!probe());
	}
	return waitpid(child, &status, 0) == child && status == 0;
}

static bool runs_32_bit_code(void)
{
	long id;

	return compat_ioctl(-1, PERF_EVENT_IOC_ID, &id) && errno == EBADF;
}

static bool makes_namespaces(void)
{
	return !unshare(CLONE_NEWUTS | CLONE_NEWPID) && !drop_into_user_namespace();
}

/* Whether user "nobody" can open an event at that level. */
static bool others_can_open(long level)
{
	union event_attr attr = dummy_attr();

	set_paranoid(level);
	if (syscall(SYS_setresuid, -1, 65534, -1))
		return false;

	bool can = opened(open_attr(&attr, 0, -1, 0));
	syscall(SYS_setresuid, -1, 0, -1);
	set_paranoid(2);
	return can;
}

static void add_name(char *list, size_t size, const char *name)
{
	size_t length = strlen(list);

	if (length + strlen(name) + 2 <= size)
		snprintf(list + length, size - length, "%s%s", length ? " " : "", name);
}

static void list_other_sources(struct features *features)
{
	static const char *const tracepoints[] = {
		"sched/sched_switch",
		"sched/sched_wakeup",
		"sched/sched_process_fork",
		"sched/sched_process_exit",
		"task/task_rename",
		"timer/hrtimer_start",
		EXEC_TRACEPOINT,
		EXIT_TRACEPOINT,
		(EXIT_TRACEPOINT "_group"),
	};
	struct dirent **entries;
	int count = scandir("/sys/bus/event_source/devices", &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (name[0] != '.' && !symbol_named(source_choices, name) &&
		    strcmp(name, "software") != 0)
			add_name(features->pmus, sizeof(features->pmus), name);
		free(entries[i]);
	}
	if (count >= 0)
		free((void *)entries);
	for_each_in_array(name, tracepoints)
		if (tracepoint_id(*name) >= 0)
			add_name(features->tracepoints, sizeof(features->tracepoints), *name);
}

void probe_kernel(struct features *features)
{
	uint64_t withheld = features_withheld(features);
	struct utsname system;
	bool has[FEATURE_COUNT] = { 0 };

	uname(&system);
	snprintf(features->release, sizeof(features->release), "%s", system.release);
	snprintf(features->version, sizeof(features->version), "%s", system.version);
	snprintf(features->arch, sizeof(features->arch), "%.15s", system.machine);
	features->cpus =
		(uint64_t)sysconf(is_host(features) ? _SC_NPROCESSORS_CONF : _SC_NPROCESSORS_ONLN);
	features->page_size = (uint64_t)getpagesize();
	features->breakpoint_slots = (uint64_t)free_breakpoint_slots(-1);
	probe_attributes(features);
	list_other_sources(features);
	counters_probe(features);

	has[FEATURE_BREAKPOINTS] = features->breakpoint_slots > 0;
	has[FEATURE_SHARED_BREAKPOINTS] = breakpoints_can_share();
	has[FEATURE_TRACEPOINTS] = tracepoint_id(CALL_ENTRY_TRACEPOINT) >= 0;
	has[FEATURE_KPROBES] = opened(open_source(SOURCE_KPROBE, "kprobe"));
	has[FEATURE_UPROBES] = opened(open_source(SOURCE_UPROBE, "uprobe"));
	has[FEATURE_BPF] = !omits(features, OMIT_BPF_FILTERS) && takes_bpf_programs();
	has[FEATURE_BPF_READ] = !omits(features, OMIT_PRIVILEGE) && load_reader() == 0;
	arena->reader = reader;
	has[FEATURE_CGROUPS] = !omits(features, OMIT_CGROUPS) && probe_cgroups();
	has[FEATURE_SECOND_CPU] = move_to_cpu(1) == 0 && move_to_cpu(0) == 0;
	has[FEATURE_THIRD_CPU] = has[FEATURE_SECOND_CPU] && !move_to_cpu(2) && !move_to_cpu(0);
	has[FEATURE_HOTPLUG] = access("/sys/devices/system/cpu/cpu1/online", W_OK) == 0;
	has[FEATURE_OTHER_USERS] = !omits(features, OMIT_SYSCTLS) && others_can_open(2);
	has[FEATURE_PARANOID_3] = has[FEATURE_OTHER_USERS] && !others_can_open(3);
	has[FEATURE_FAIL_NTH] = !omits(features, OMIT_SYSCTLS) &&
				access("/sys/kernel/debug/failslab", F_OK) == 0 && fail_nth(0) == 0;
	has[FEATURE_INHERITED_SAMPLE_READ] = samples_can_read_inherited();
	has[FEATURE_DEFERRED_CALLCHAINS] = defers_callchains();
	has[FEATURE_FDINFO] = has_fdinfo();
	has[FEATURE_COMPAT] = holds_in_child(runs_32_bit_code);
	has[FEATURE_NAMESPACES] =
		!omits(features, OMIT_PRIVILEGE) && holds_in_child(makes_namespaces);
	has[FEATURE_SOCKETS] = open_sockets() == 0;
	has[FEATURE_OVERLAYFS] = !omits(features, OMIT_SYSCTLS) && mount_overlay() == 0;
	has[FEATURE_BPF_LINKS] = has[FEATURE_BPF] && takes_bpf_links();
	has[FEATURE_HOLDS] = has[FEATURE_KPROBES] && has[FEATURE_BPF_LINKS] &&
			     has[FEATURE_SECOND_CPU] && !getenv(LINK_NO_HOLDS_VARIABLE) &&
			     holds_probe();
	has[FEATURE_TEXT_POKES] = !omits(features, OMIT_SYSCTLS) && tells_of_text_pokes();
	has[FEATURE_TEST_PMU] = pmu_type("test_aux") >= 0;
	has[FEATURE_REPLUG] = !omits(features, OMIT_SYSCTLS) && replug_pmu() == 0;
	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		features->offered |= has[feature] ? BIT(feature) & ~withheld : 0;
}
