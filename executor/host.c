/*
 * perfidy's child, which dies with it, starts a janitor in a session of its own, which does not.
 * The server and every actor are in that session, and no actor can leave it.
 */
#include "executor/host.h"

#include <dirent.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "executor/boot.h"
#include "executor/probe.h"
#include "executor/serve.h"
#include "program/fragments/bpf.h"
#include "program/fragments/machine.h"
#include "program/fragments/tasks.h"
#include "program/link.h"
#include "program/omission.h"

enum {
	CHECK_MILLISECONDS = 50
};

static bool opens(struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.disabled = 1;

	return opened((int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
}

/* The model knows root and ordinary users. Root in a container, or a user with a capability, is
 * made the latter. */
static bool keeps_privilege(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	const uint32_t needed = BIT(CAP_SYS_ADMIN) | BIT(CAP_SYS_PTRACE) | BIT(CAP_IPC_LOCK);

	if (geteuid() == 0 && syscall(SYS_capget, &header, sets) == 0 &&
	    (sets[0].effective & needed) == needed &&
	    opens((struct perf_event_attr){ .namespaces = 1 }))
		return true;
	memset(sets, 0, sizeof(sets));
	if (syscall(SYS_capset, &header, sets) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		give_up("cannot drop capabilities: %s", strerror(errno));
	return false;
}

static bool is_usable(const char *tracepoint)
{
	long id = tracepoint_id(tracepoint);
	AUTO_CLOSE int fd = id < 0 ? -1 : probe_open(PERF_TYPE_TRACEPOINT, (uint64_t)id);

	return fd >= 0 && count_programs(fd) <= 0;
}

/*
 * Says what is left out, which must be known before anything is probed, and leaves the process with
 * all of root's privilege or none.
 */
static void survey_host(struct features *features)
{
	features->host_omits = OMITTED_ON_EVERY_HOST;
	features->host_paranoid = (uint64_t)read_number("/proc/sys/kernel/perf_event_paranoid", "");
	if (!keeps_privilege())
		features->host_omits |= BIT(OMIT_PRIVILEGE);
	if (!opens((struct perf_event_attr){ .exclude_kernel = 1 }))
		give_up("perf_event_open: %s; kernel.perf_event_paranoid is %d, and an ordinary user "
			"needs 2 or less",
			strerror(errno), (int)features->host_paranoid);
	if (move_to_cpu(0))
		give_up("programs start on CPU 0, which this process may not use");
	if (!is_usable(CALL_ENTRY_TRACEPOINT) || !is_usable(CALL_EXIT_TRACEPOINT))
		features->host_omits |= BIT(OMIT_CALL_TRACEPOINTS);
	if (close(open("/dev/kmsg", O_RDONLY | O_CLOEXEC)))
		features->host_omits |= BIT(OMIT_KERNEL_LOG);
}

static _Noreturn void become_server(void)
{
	void *link =
		mmap(NULL, LINK_MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, LINK_HOST_FD, 0);
	struct features features = { 0 };

	if (link == MAP_FAILED || madvise(link, LINK_MEMORY_SIZE, MADV_DONTFORK))
		give_up("cannot map the link: %s", strerror(errno));
	close_range(LINK_HOST_FD, ~0U, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* libpfm4 looks into debugfs, which mounts tracefs there. Only root can do either. */
	if (unshare(CLONE_NEWNS) == 0)
		mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL);
	survey_host(&features);
	serve(link, &features);
}

static void kill_session(void)
{
	DIR *processes = opendir("/proc");

	for (struct dirent *entry; processes && (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid() && getsid(pid) == getpid())
			kill(pid, SIGKILL);
	}
	if (processes)
		closedir(processes);
}

/* Orphans come here, so with no child nothing is left. */
static bool clear_up(void)
{
	for (uint64_t start = clock_now(); clock_now() - start < LINK_CLEARING_TIME;
	     clock_sleep(MILLISECOND)) {
		pid_t ended;

		kill_session();
		while ((ended = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
			;
		if (ended < 0)
			return true;
	}
	return false;
}

static _Noreturn void become_janitor(void)
{
	struct pollfd perfidy = { .fd = STDIN_FILENO }; /* only a hang-up is reported */
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1))
		give_up("cannot start a session: %s", strerror(errno));

	pid_t server = fork();
	if (server < 0)
		give_up("cannot fork: %s", strerror(errno));
	if (server == 0) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		become_server();
	}
	while (poll(&perfidy, 1, CHECK_MILLISECONDS) <= 0 && waitpid(server, NULL, WNOHANG) == 0)
		;
	_exit(clear_up() ? EXIT_FAILURE : LINK_TASKS_ARE_LEFT);
}

void host_main(void)
{
	int status = 0;

	prctl(PR_SET_NAME, "perfidy-exec");
	signal(SIGCHLD, SIG_DFL);

	pid_t janitor = fork();
	if (janitor < 0)
		give_up("cannot fork: %s", strerror(errno));
	if (janitor == 0)
		become_janitor();
	waitpid(janitor, &status, 0);
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}
