#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static inline int move_to_cpu(int cpu)
{
	unsigned long mask = 1UL << cpu;

	return sched_setaffinity(0, sizeof(mask), (cpu_set_t *)&mask);
}

/* Returns the new thread's id. The thread must store that at its argument. */
static inline pid_t start_thread(void *(*body)(void *))
{
	volatile pid_t tid = 0;
	pthread_t thread;
#ifdef NO_PREFAULT

	errno = pthread_create(&thread, NULL, body, (void *)&tid);
#else
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 192 << 10);
	errno = pthread_create(&thread, &attributes, body, (void *)&tid);
#endif
	if (errno)
		return -1;
	while (!tid)
		sched_yield();
	return tid;
}

/* Children are reaped as they end, so one that cannot be found has finished exiting. */
static inline void wait_until_gone(pid_t tid)
{
	while (kill(tid, 0) == 0 || errno != ESRCH)
		usleep(20);
}

/* The child, if there is one, ends at once. */
static inline int try_fork(void)
{
	pid_t pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

	if (pid == 0)
		_exit(0);
	while (pid > 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		;
	return pid < 0 ? -1 : 0;
}

static inline int kill_task(pid_t pid)
{
	if (kill(pid, SIGKILL))
		return -1;
	wait_until_gone(pid);
	return 0;
}

static inline int proc_file_has(pid_t tid, const char *name, const char *text)
{
	char path[64], content[128] = "";

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);

	int fd = open(path, O_RDONLY);
	long size = read(fd, content, sizeof(content) - 1);
	close(fd);
	return size > 0 && strstr(content, text);
}

/* A stopped task can still be on its CPU: reading its "syscall" file waits until it is not. */
static inline int stop_task(pid_t tid)
{
	if (kill(tid, SIGSTOP))
		return -1;
	while (!proc_file_has(tid, "stat", ") T ") || !proc_file_has(tid, "syscall", "0x"))
		usleep(20);
	return 0;
}

/* For this thread alone, unlike the C library's setresuid(). */
static inline int drop_privilege(void)
{
	return (int)syscall(SYS_setresuid, 65534, 65534, 65534);
}

static inline int drop_all_but_perfmon(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2] = { 0 };

	sets[1].effective = sets[1].permitted = CAP_TO_MASK(CAP_PERFMON);
	return -(prctl(PR_SET_KEEPCAPS, 1) || drop_privilege() ||
		 syscall(SYS_capset, &header, sets));
}

/* It has every capability there, and none that counts. */
static inline int drop_into_user_namespace(void)
{
	return drop_privilege() ?: unshare(CLONE_NEWUSER);
}

/* After unshare(CLONE_NEWPID) and a fork: later children are in this task's namespace again. */
static inline int restore_pid_namespace(void)
{
	int own = open("/proc/self/ns/pid", O_RDONLY);

	return setns(own, CLONE_NEWPID) ? -1 : close(own);
}

static inline int limit_locked_memory(rlim_t kilobytes)
{
	return setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ kilobytes << 10, kilobytes << 10 });
}

/* With a real user other than the effective one, the kernel treats it as a set-user-ID exec. */
static inline int exec_self(int as_setuid, int resume_at)
{
	char number[16];
	sigset_t all;

	snprintf(number, sizeof(number), "%d", resume_at);
	sigfillset(&all);
	sigdelset(&all, SIGALRM);
	sigprocmask(SIG_SETMASK, &all, NULL);
	if (as_setuid && syscall(SYS_setresuid, 65534, 0, 0))
		return -1;
	return execl("/proc/self/exe", "actor", "resume", number, NULL);
}

static inline void finish_exec(void)
{
	if (geteuid() == 0)
		syscall(SYS_setresuid, 0, 0, 0);
}
