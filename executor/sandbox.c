#include "executor/sandbox.h"

#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

#include "program/op.h"

// clang-format off
static const char *const allowed[] = {
	/* The interface under test, and its workloads. */
	"perf_event_open", "ioctl", "read", "close", "dup", "fcntl", "mmap", "munmap", "madvise",
	"poll", "ppoll", "prctl", "bpf", "getpgid", "getrusage", "mlockall", "munlockall",
	"mremap", "timerfd_create", "timerfd_settime", "clock_getres", "pread64", "memfd_create",
	"epoll_create1", "epoll_ctl", "epoll_wait", "epoll_pwait", "sendmsg", "recvmsg",
	"io_uring_setup", "io_uring_register",
	/* Actors and their turns. */
	"clone", "clone3", "execve", "exit", "exit_group", "wait4", "kill", "setpgid", "getpid",
	"gettid", "geteuid", "setresuid", "capset", "unshare", "setns", "setrlimit",
	"futex", "sched_yield", "sched_setaffinity", "pause",
	"clock_gettime", "clock_nanosleep", "restart_syscall",
	"rt_sigaction", "rt_sigprocmask", "rt_sigreturn",
	/* /proc, sysctls and cgroups. */
	"openat", "write", "mkdirat", "unlinkat",
	/* The C library, as a thread or an image starts. */
	"brk", "mprotect", "arch_prctl", "set_tid_address", "set_robust_list", "rseq", "prlimit64",
	"getrandom", "readlink", "readlinkat", "uname", "newfstatat", "faccessat", "access",
	/* What one of its releases, on some architecture, calls in place of those above. */
	"fstat", "statx", "faccessat2", "open", "mkdir", "rmdir", "unlink", "dup2", "dup3", "waitid",
	"nanosleep", "getrlimit", "sched_getaffinity", "sysinfo",
};
// clang-format on

static const struct limit {
	int resource;
	rlim_t most;
} limits[] = {
	{ RLIMIT_NOFILE, 990 }, /* keeps CLOSED_FD closed */
	{ RLIMIT_AS, 1 << 30 }, { RLIMIT_CORE, 0 },
	{ RLIMIT_FSIZE, 4096 }, { RLIMIT_MEMLOCK, USUAL_MEMLOCK_KB << 10 },
	{ RLIMIT_NPROC, 256 },
};

static void impose(const struct limit *limit)
{
	struct rlimit given = { 0 };

	/* It counts all of a user's tasks, and an ordinary user has others. */
	if (limit->resource == RLIMIT_NPROC && geteuid() != 0)
		return;
	/* Only root can raise a limit. */
	if (setrlimit(limit->resource, &(struct rlimit){ limit->most, limit->most }) &&
	    getrlimit(limit->resource, &given) == 0)
		setrlimit(limit->resource, &(struct rlimit){ given.rlim_max, given.rlim_max });
}

bool sandbox_enter(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
	bool is_built = filter && !seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, 0) &&
			!seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);

	for_each_in_array(limit, limits)
		impose(limit);

	/* A negative number is a call that this architecture does not have. */
	for_each_in_array(name, allowed) {
		int number = seccomp_syscall_resolve_name(*name);

		if (is_built && number >= 0)
			is_built = !seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0);
	}
#ifdef __x86_64__
	/* The kernel's own uprobe trampolines call these, which libseccomp may not know by name. */
	enum {
		URETPROBE = 335,
		UPROBE = 336
	};
	is_built = is_built && !seccomp_rule_add(filter, SCMP_ACT_ALLOW, URETPROBE, 0) &&
		   !seccomp_rule_add(filter, SCMP_ACT_ALLOW, UPROBE, 0);
	/* For compat_ioctl(). The rules above are not for this architecture. */
	is_built = is_built && !seccomp_arch_add(filter, SCMP_ARCH_X86) &&
		   !seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(ioctl), 0);
#endif
	is_built = is_built && !seccomp_load(filter);
	seccomp_release(filter);
	return is_built;
}
