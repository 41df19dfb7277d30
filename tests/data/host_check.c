/*
 * Runs `perfidy --host` in a guest that plays a machine in use: with settings of its own, and
 * another process that works and measures. Prints TAP. The arguments are the campaigns' number of
 * programs and their seed.
 */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

#include "base/embed.h"
#include "program/fragments/machine.h"

#define ROOT 0
#define USER 1000
#define JOURNAL "perfidy-running.txt"
#define start(user, ...) start_perfidy(user, (const char *[]){ "perfidy", __VA_ARGS__, NULL })
#define exits(status, user, ...) has_exited(status, start(user, __VA_ARGS__))

EMBED(perfidy, PERFIDY);

static const char *programs = "60", *seed = "1";
static int results;

static void put(const char *path, const char *bytes, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);

	if (write(fd, bytes, size) != (ssize_t)size)
		printf("# cannot write %s\n", path);
	close(fd);
}

static void put_text(const char *path, const char *text)
{
	put(path, text, strlen(text));
}

static const char *content(const char *path)
{
	static char text[1 << 16];
	int fd = open(path, O_RDONLY);
	ssize_t size = read(fd, text, sizeof(text) - 1);

	close(fd);
	text[size < 0 ? 0 : size] = '\0';
	return text;
}

static bool said(const char *words)
{
	return strstr(content("output"), words);
}

static void show(const char *text)
{
	for (size_t length; *text; text += length + (text[length] == '\n'))
		printf("#   %.*s\n", (int)(length = strcspn(text, "\n")), text);
}

static void check(const char *name, bool holds)
{
	printf("%s %d - %s\n", holds ? "ok" : "not ok", ++results, name);
	if (!holds)
		show(content("output"));
}

static pid_t start_perfidy(uid_t user, const char **arguments)
{
	pid_t pid = fork();

	if (pid != 0)
		return pid;
	dup2(open("output", O_WRONLY | O_CREAT | O_TRUNC, 0666), STDOUT_FILENO);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	if (!setgroups(0, NULL) && !setgid(user) && !setuid(user))
		execv("./perfidy", (char **)arguments);
	err(127, "cannot run perfidy");
}

static bool has_exited(int wanted, pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && WIFEXITED(status) &&
	       WEXITSTATUS(status) == wanted;
}

/* Does what programs count, and comes and goes with a breakpoint and a timer on CPU 0. */
static pid_t start_neighbour(void)
{
	struct perf_event_attr timer = { .type = PERF_TYPE_SOFTWARE, .sample_period = 1000000 };
	struct perf_event_attr breakpoint = { .type = PERF_TYPE_BREAKPOINT,
					      .size = sizeof(breakpoint),
					      .bp_type = HW_BREAKPOINT_W,
					      .bp_addr = 0x20000000,
					      .bp_len = HW_BREAKPOINT_LEN_8 };
	pid_t pid = fork();

	if (pid != 0)
		return pid;

	long *watched = mmap((void *)0x10000000, 1, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	for (;;) {
		int fds[] = { (int)syscall(SYS_perf_event_open, &timer, -1, 0, -1, 0),
			      (int)syscall(SYS_perf_event_open, &breakpoint, -1, 0, -1, 0) };

		for (int i = 0; i < 20; i++) {
			call_times(5, 0);
			write_times(watched, 5);
			touch_pages(5);
			usleep(3000);
			if (i == 10)
				close(fds[0]), close(fds[1]);
		}
	}
}

static void describe(FILE *out, const char *pattern, bool with_content)
{
	glob_t found = { 0 };

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		fprintf(out, "%s %s\n", found.gl_pathv[i],
			with_content ? content(found.gl_pathv[i]) : "");
	globfree(&found);
}

static char *machine_state(void)
{
	char *state;
	size_t size;
	FILE *out = open_memstream(&state, &size);

	describe(out, "/proc/sys/kernel/{perf_*,nmi_watchdog,watchdog_thresh,printk}", true);
	describe(out, "/{proc/mounts,sys/kernel/debug/kprobes/list,sys/devices/system/cpu/online}",
		 true);
	describe(out, "/{sys/fs/cgroup,sys/fs/cgroup/*,bin,lib}/*", false);
	/* Of the tasks, those that are not the kernel's own. */
	for (int pid = 1; pid < 32768; pid++) {
		char path[32];

		if (getsid(pid) > 0 && snprintf(path, sizeof(path), "/proc/%d/comm", pid))
			describe(out, path, true);
	}
	fclose(out);
	return state;
}

static bool machine_is(const char *before)
{
	char *now = machine_state();
	bool is_same = strcmp(now, before) == 0;

	put_text("output", now);
	free(now);
	return is_same;
}

static bool campaign_is_clean(uid_t user, const char *folder)
{
	bool is_clean = exits(0, user, "fuzz", "--host", "--programs", programs, "--seed", seed,
			      "--out", folder) &&
			!said("unconfirmed") && !said("lost guests");
	char pattern[64];
	glob_t reports = { 0 };

	snprintf(pattern, sizeof(pattern), "%s/*/*/report.txt", folder);
	glob(pattern, 0, NULL, &reports);
	for (size_t i = 0; i < reports.gl_pathc; i++)
		show(content(reports.gl_pathv[i]));
	globfree(&reports);
	snprintf(pattern, sizeof(pattern), "%s/" JOURNAL, folder);
	is_clean &= access(pattern, F_OK) != 0;
	snprintf(pattern, sizeof(pattern), "%s/summary.json", folder);

	const char *claims = strstr(content(pattern), "\"count.exact\": ");
	return is_clean && claims && atoi(strchr(claims, ' ')) > 0;
}

static void check_refusals(void)
{
	check("--host takes no kernel",
	      exits(2, ROOT, "probe", "--host", "--kernel", "6.1") && said("boots nothing"));
	check("nor a second job",
	      exits(2, ROOT, "fuzz", "--host", "--jobs", "2") && said("--jobs"));
	setenv("PERFIDY_FORBID_HOST", "1", 1);
	check("it can be forbidden", exits(2, ROOT, "probe", "--host") && said("forbidden"));
	unsetenv("PERFIDY_FORBID_HOST");
	set_paranoid(3);
	check("a user who may open nothing is told why",
	      exits(3, USER, "probe", "--host") && said("perf_event_paranoid is 3"));
}

static void check_omissions(void)
{
	static const char *const rows[][2] = {
		{ "hotplug", "t0: hotplug 0" },
		{ "sysctls", "t0: paranoid -1" },
		{ "cpu-wide", "t0: open e0 cpu-clock target=all cpu=0" },
		{ "cgroups", "t0: join a" },
		{ "bpf-filters", "t0: set_bpf e0" },
		{ "resources", "t0: resources" },
		{ "user-changes", "t0: exec setuid" },
		{ "known-crashes",
		  "t0: open e0 dummy remove_on_exec sample_period=1\nt0: exec\nt0: period e0 1" },
		{ "raw", "t0: ioctl e0 _IO('$', 0)" },
	};
	char text[256];

	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
		snprintf(text, sizeof(text), "perfidy program 1\n%s\n", rows[i][1]);
		put_text(rows[i][0], text);
	}

	bool all = exits(3, ROOT, "run", "--host", rows[0][0], rows[1][0], rows[2][0], rows[3][0],
			 rows[4][0], rows[5][0], rows[6][0], rows[7][0], rows[8][0]);
	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
		snprintf(text, sizeof(text), "skipped: --host leaves out %s (", rows[i][0]);
		all &= said(text);
	}
	check("run skips what would disturb the machine, and says why", all);
	check("minimize refuses it",
	      exits(2, ROOT, "minimize", "--host", "hotplug", "--out", "m") && said("leaves out"));
}

/* To perfidy's files, SIGKILL is as sudden as a crash. */
static void check_sudden_end(const char *before)
{
	glob_t stopped = { 0 };
	bool is_under_way = false;

	put_text("long",
		 "perfidy program 1\nt0: fork t1\nt0: stop t1\nt0: rename\nt0: spin 1000000\n"
		 "t0: spin 1000000\nt0: spin 1000000\nt0: spin 1000000\n");

	pid_t pid = start(ROOT, "run", "--host", "long");
	while (!is_under_way && waitpid(pid, NULL, WNOHANG) == 0) {
		usleep(20000);
		glob("/proc/[0-9]*/comm", 0, NULL, &stopped);
		for (size_t i = 0; i < stopped.gl_pathc; i++)
			is_under_way |= strcmp(content(stopped.gl_pathv[i]), "renamed\n") == 0;
		globfree(&stopped);
	}
	if (is_under_way && kill(pid, SIGKILL) == 0)
		waitpid(pid, NULL, 0);
	check("the program that ran is left behind",
	      is_under_way && strstr(content(JOURNAL), "t0: stop t1"));
	for (int tries = 0; tries < 100 && !machine_is(before); tries++)
		usleep(100000);
	check("and none of its tasks", machine_is(before));
	check("the next run does not replace it",
	      exits(2, ROOT, "run", "--host", "long") && said("left from an earlier run"));
	unlink(JOURNAL);
}

static void check_faults(void)
{
	const char *fault = "/sys/module/planted/parameters/fault";

	put_text(fault, "reset-skips-children");
	put_text(
		"reset",
		"perfidy program 1\nt0: open e0 breakpoint inherit exclude_kernel\nt0: nap\n"
		"t0: open e1 dummy exclude_kernel\nt0: fork t1\nt1: write 5\nt0: reset e0\nt0: read e0\n");
	check("a user's minimize finds a planted fault",
	      exits(1, USER, "minimize", "--host", "reset", "--out", "found") &&
		      said("count.reset") && said(", minimized") && !said("t0: nap"));
	put_text(fault, "crash-warn");
	put_text("warn", "perfidy program 1\nt0: open e0 task-clock inherit\nt0: disable e0\n"
			 "t0: open e1 task-clock group=e0 inherit\nt0: fork t1\nt0: reset e1\n");
	check("a warning in the kernel's log is a failure",
	      exits(1, ROOT, "run", "--host", "warn") && said("kernel.crash, new: WARNING"));
}

int main(int argc, char **argv)
{
	if (!getenv("PERFIDY_GUEST"))
		errx(2, "this runs only in a guest");
	if (argc == 3)
		programs = argv[1], seed = argv[2];
	setlinebuf(stdout);
	put("perfidy", perfidy, EMBEDDED_SIZE(perfidy));
	chmod(".", 01777);
	/* A warning on the console would end the guest too soon. */
	put_text("/proc/sys/kernel/printk", "1");
	check_refusals();

	set_paranoid(1);
	set_sample_rate(900);

	pid_t neighbour = start_neighbour();
	char *before = machine_state();
	check("probe warns, and lists what is left out",
	      exits(0, ROOT, "probe", "--host") && said("WARNING") && said("cpu-wide") &&
		      said("\n  kprobes\n") && !said("paranoid-3") && !said("they take root"));
	check("and for a user, what takes root", exits(0, USER, "probe", "--host") &&
							 said("they take root") &&
							 said("\n  breakpoints\n"));
	check_omissions();
	check("root's campaign finds nothing", campaign_is_clean(ROOT, "root"));
	check("nor does a user's", campaign_is_clean(USER, "user"));
	check("the machine is as it was", machine_is(before));
	check_sudden_end(before);

	set_paranoid(2);
	set_second_cpu_online(0);
	check("a user's campaign on one CPU, at paranoid level 2",
	      campaign_is_clean(USER, "one") && said("lacks second-cpu"));
	kill(neighbour, SIGKILL);
	check_faults();
	printf("1..%d\n", results);
	free(before);
	return 0;
}
