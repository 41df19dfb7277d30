#include "executor/boot.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "program/link.h"

#define IVSHMEM_MODALIAS "pci:v00001AF4d00001110"
#define CLOCK_SOURCE_PATH "/sys/devices/system/clocksource/clocksource0/current_clocksource"

static const struct {
	const char *type, *path;
	const char *required_option; /* NULL if we can do without */
} file_systems[] = {
	{ "proc", "/proc", "CONFIG_PROC_FS" },
	{ "sysfs", "/sys", "CONFIG_SYSFS" },
	{ "devtmpfs", "/dev", NULL },
	{ "tracefs", "/sys/kernel/tracing", NULL },
	{ "debugfs", "/sys/kernel/debug", NULL },
	{ "cgroup2", "/sys/fs/cgroup", NULL },
};

static const struct {
	const char *path, *value;
} settings[] = {
	/* Every program starts from here, and sets any other level itself. */
	{ "/proc/sys/kernel/perf_event_paranoid", "2" },
	/* Let the kernel name a hang before the host runs out of patience. */
	{ "/proc/sys/kernel/watchdog_thresh", "4" },
	{ "/proc/sys/kernel/hung_task_timeout_secs", "8" },
	{ "/proc/sys/kernel/hung_task_check_interval_secs", "2" },
	/* Some stack traces are logged as mere information. */
	{ "/proc/sys/kernel/printk", "7" },
	{ "/proc/sys/debug/exception-trace", "0" },
};

bool write_setting(const char *path, const char *value)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && write(fd, value, strlen(value)) == (ssize_t)strlen(value);
}

void give_up(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	dprintf(STDERR_FILENO, "\n" LINK_FAREWELL "%s\n", format_list(pattern, arguments));
	va_end(arguments);
	tcdrain(STDERR_FILENO);
	_exit(EXIT_FAILURE);
}

static void mount_file_systems(void)
{
	for_each_in_array(system, file_systems) {
		mkdir(system->path, 0755);
		if (mount(system->type, system->path, system->type, 0, NULL) != 0 &&
		    system->required_option)
			give_up("cannot mount %s (%s): the kernel needs %s", system->path,
				strerror(errno), system->required_option);
	}
	/* If it is there already, it holds the user's files. */
	if (mkdir("/tmp", 0755) == 0)
		mount("tmpfs", "/tmp", "tmpfs", 0, NULL);
}

void boot(void)
{
	if (syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0) < 0 && errno == ENOSYS)
		give_up("the kernel has no perf events: it needs CONFIG_PERF_EVENTS");
	mount_file_systems();
	for_each_in_array(setting, settings)
		write_setting(setting->path, setting->value);

	/* The console's input is the link's bell, which no child may swallow. */
	int null = open("/dev/null", O_RDONLY);
	if (null > STDIN_FILENO) {
		dup2(null, STDIN_FILENO);
		close(null);
	}
}

static bool file_starts_with(const char *path, const char *prefix)
{
	AUTO(text) content = { 0 };
	struct error ignored;

	return file_read(path, 4096, &content, &ignored) &&
	       starts_with(text_string(&content), prefix);
}

/*
 * x86 replaces its first clock source a second after the drivers start, or later if it had to
 * measure again. CLOCK_MONOTONIC loses the time that the change takes, and perf's clock does not.
 */
void boot_await_clock(void)
{
	uint64_t deadline = clock_now() + 5 * SECOND;

	while (file_starts_with(CLOCK_SOURCE_PATH, "tsc-early") && clock_now() < deadline)
		clock_sleep(10 * MILLISECOND);
}

static void *map_device(const char *folder)
{
	AUTO_FREE char *enable = format("%s/enable", folder),
		       *resource = format("%s/resource2", folder);

	write_setting(enable, "1");

	AUTO_CLOSE int fd = open(resource, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		give_up("cannot open %s: %s", resource, strerror(errno));

	void *memory = mmap(NULL, LINK_MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		give_up("cannot map %s: %s%s", resource, strerror(errno),
			errno == EPERM ? "; the kernel must not be locked down" : "");
	if (madvise(memory, LINK_MEMORY_SIZE, MADV_DONTFORK) != 0)
		give_up("madvise: %s: the kernel needs CONFIG_ADVISE_SYSCALLS", strerror(errno));
	return memory;
}

void *boot_map_link(void)
{
	void *memory = NULL;
	glob_t devices = { 0 };

	glob("/sys/bus/pci/devices/*/modalias", 0, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc && !memory; i++)
		if (file_starts_with(devices.gl_pathv[i], IVSHMEM_MODALIAS))
			memory = map_device(dirname(devices.gl_pathv[i]));
	globfree(&devices);
	if (!memory)
		give_up("the kernel does not see QEMU's ivshmem device: it needs CONFIG_PCI");
	return memory;
}
