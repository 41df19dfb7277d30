#include "vm/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "program/features.h"
#include "program/link.h"
#include "vm/host.h"
#include "vm/initramfs.h"
#include "vm/qemu_program.h"

#define PATIENCE (30 * SECOND)
#define POLL_MILLISECONDS 20
#define CONSOLE_PIPE_SIZE (256 << 10)
/* A 16550 interrupts at once when it holds this many bytes, and only after a delay for fewer. */
#define BELL_LENGTH 8

/* QEMU's descriptors. */
enum qemu_file {
	FILE_CONSOLE_INPUT,
	FILE_CONSOLE_OUTPUT,
	FILE_COMPLAINTS,
	FILE_LINK,
	FILE_KERNEL, /* if its image had to be unpacked */
	FILE_INITRAMFS,
	FILE_DEVICES,
	FILE_RAM,
	FILE_MOVED_CONSOLE, /* the output, while a monitor has its usual place */
	FILE_COUNT,
};

_Static_assert((int)FILE_COUNT <= PROCESS_MAX_FILES, "QEMU must get them all");

/* Nothing in these may switch off a checker. */
static const char common_command_line[] =
	/* A dead kernel reboots at once, which ends QEMU. */
	"panic=-1 oops=panic "
	/* Boot messages tell a slow kernel from a stuck one. */
	"loglevel=7 printk.time=1 printk.devkmsg=on " LINK_GUEST_VARIABLE "=1";

static const char tuned_command_line[] =
	/* Time spent on protection is wasted here. */
	" mitigations=off nokaslr randomize_kstack_offset=off norandmaps"
	/* So is that spent on accounts which nobody reads, and on waiting for ticks. */
	" audit=0 psi=0 cgroup_disable=memory,cpu,io,pids noautogroup rcupdate.rcu_expedited=1"
	/* A sample rate that stays as it is lets more be claimed. */
	" sysctl.kernel.perf_cpu_time_max_percent=0 " LINK_TUNED_VARIABLE "=1";

static PRINTF_LIKE(3) void add_option(struct paths *arguments, const char *option,
				      const char *pattern, ...)
{
	va_list values;

	*vector_add(arguments) = format("%s", option);
	va_start(values, pattern);
	*vector_add(arguments) = format_list(pattern, values);
	va_end(values);
}

static void add_kernel(struct paths *arguments, const struct target *target,
		       const struct arch *arch, bool is_parallel)
{
	add_option(arguments, "-kernel", "/proc/self/fd/%d", FILE_KERNEL);
	add_option(arguments, "-initrd", "/proc/self/fd/%d", FILE_INITRAMFS);
	add_option(arguments, "-append", "%s %s%s%s%s %s", arch->command_line, common_command_line,
		   target->is_untuned ? "" : tuned_command_line,
		   /* Where CPUs take turns, one that is held keeps the others from running. */
		   is_parallel ? "" : " " LINK_NO_HOLDS_VARIABLE "=1",
		   arch->describe_clock ? arch->describe_clock() : "", target->append);
}

static void add_snapshot(struct paths *arguments, const struct snapshot *snapshot, uint64_t memory)
{
	add_option(arguments, "-object",
		   "memory-backend-file,id=ram,share=%s,size=%" PRIu64 ",mem-path=/proc/self/fd/%d",
		   snapshot->is_saved ? "off" : "on", memory, FILE_RAM);
	add_option(arguments, "-machine", "memory-backend=ram");
	if (snapshot->is_saved) {
		add_option(arguments, "-incoming", "fd:%d", FILE_DEVICES);
		/* The file lacks these two parts of a migration. */
		add_option(arguments, "-global", "migration.send-configuration=off");
		add_option(arguments, "-machine", "suppress-vmdesc=on");
	}
}

/*
 * QEMU reads and writes a pair of nameless pipes only as its standard streams. A guest that is to
 * be saved leaves those to the monitor; its executor hears no bell, and finds requests by polling.
 */
static void add_console(struct paths *arguments, const struct snapshot *snapshot)
{
	if (snapshot && !snapshot->is_saved) {
		add_option(arguments, "-chardev", "stdio,id=monitor,signal=off");
		add_option(arguments, "-qmp", "chardev:monitor");
		add_option(arguments, "-chardev", "file,id=console,path=/proc/self/fd/%d",
			   FILE_MOVED_CONSOLE);
	} else {
		add_option(arguments, "-chardev", "stdio,id=console,signal=off");
	}
	add_option(arguments, "-serial", "chardev:console");
}

static struct process *launch(const struct target *target, const struct arch *arch, bool use_kvm,
			      const struct snapshot *snapshot, const int files[FILE_COUNT],
			      struct error *error)
{
	const struct emulator *emulator = emulator_for(target->qemu, arch);
	/* clang-format off */
	const char *const plain[] = {
		"-nodefaults", "-no-user-config", "-no-reboot",
		"-display", "none",
		"-nic", "none",
		"-machine", use_kvm ? arch->kvm_machine : arch->emulated_machine,
		"-accel", use_kvm ? "kvm" : emulator_accel(emulator),
		"-cpu", use_kvm ? arch->kvm_cpu : arch->emulated_cpu,
		/* Only a master may be saved. */
		"-device", "ivshmem-plain,memdev=link,master=on",
	};
	/* clang-format on */
	uint64_t memory = target->cargo ? target->cargo->memory : GUEST_MEMORY;
	AUTO(paths) arguments = { 0 };

	*vector_add(&arguments) = format("%s", emulator->program);
	for_each_in_array(argument, plain)
		*vector_add(&arguments) = format("%s", *argument);
	add_option(&arguments, "-smp", "%d", GUEST_CPUS);
	add_option(&arguments, "-m", "%" PRIu64 "M", memory >> 20);
	add_console(&arguments, snapshot);
	add_option(&arguments, "-object",
		   "memory-backend-file,id=link,share=on,size=%zu,mem-path=/proc/self/fd/%d",
		   LINK_MEMORY_SIZE, FILE_LINK);
	add_kernel(&arguments, target, arch, use_kvm || emulator->is_parallel);
	if (snapshot)
		add_snapshot(&arguments, snapshot, memory);
	*vector_add(&arguments) = NULL;
	return process_start((const char *const *)arguments.items, files, FILE_COUNT, error);
}

static bool open_pipe(int *reader, int *writer, int flags)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | flags) != 0)
		return false;
	*reader = ends[0];
	*writer = ends[1];
	return true;
}

/* No sockets: a lean kernel under --host may have none, and a few hundred lone bytes fill one. */
static bool open_console(struct qemu *qemu, int files[FILE_COUNT])
{
	if (!open_pipe(&files[FILE_CONSOLE_INPUT], &qemu->console_input, O_NONBLOCK) ||
	    !open_pipe(&qemu->console_output, &files[FILE_CONSOLE_OUTPUT], O_NONBLOCK))
		return false;
	fcntl(qemu->console_output, F_SETPIPE_SZ, CONSOLE_PIPE_SIZE);
	qemu->spare_reader = fcntl(files[FILE_CONSOLE_INPUT], F_DUPFD_CLOEXEC, 0);
	return qemu->spare_reader >= 0;
}

static bool open_memory_files(struct qemu *qemu, int files[FILE_COUNT])
{
	files[FILE_COMPLAINTS] = memfd_create("qemu-errors", MFD_CLOEXEC);
	files[FILE_INITRAMFS] = memfd_create("initramfs", MFD_CLOEXEC);
	files[FILE_LINK] = memfd_create("link", MFD_CLOEXEC);
	if (files[FILE_COMPLAINTS] < 0 || files[FILE_INITRAMFS] < 0 || files[FILE_LINK] < 0 ||
	    ftruncate(files[FILE_LINK], LINK_MEMORY_SIZE) != 0)
		return false;
	qemu->complaints = fcntl(files[FILE_COMPLAINTS], F_DUPFD_CLOEXEC, 0);
	qemu->link_memory = mmap(NULL, LINK_MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				 files[FILE_LINK], 0);
	return qemu->complaints >= 0 && qemu->link_memory != MAP_FAILED;
}

/* Anew, so that each QEMU reads at an offset of its own. */
static int reopen(int fd)
{
	AUTO_FREE char *path = format("/proc/self/fd/%d", fd);

	return open(path, O_RDWR | O_CLOEXEC);
}

/* A pipe that holds all of the file. It is the one source that every QEMU takes for -incoming. */
static bool pour(int fd, int *reader)
{
	AUTO_CLOSE int writer = -1;
	struct stat file;

	return fstat(fd, &file) == 0 && open_pipe(reader, &writer, O_NONBLOCK) &&
	       fcntl(writer, F_SETPIPE_SZ, (int)file.st_size) >= 0 &&
	       sendfile(writer, fd, &(off_t){ 0 }, (size_t)file.st_size) == file.st_size;
}

static bool open_snapshot(struct qemu *qemu, const struct snapshot *snapshot, int files[FILE_COUNT])
{
	files[FILE_RAM] = reopen(snapshot->ram);
	if (files[FILE_RAM] < 0)
		return false;
	if (snapshot->is_saved)
		return pour(snapshot->devices, &files[FILE_DEVICES]);
	files[FILE_DEVICES] = reopen(snapshot->devices);
	files[FILE_MOVED_CONSOLE] = files[FILE_CONSOLE_OUTPUT];
	files[FILE_CONSOLE_OUTPUT] = -1;
	return files[FILE_DEVICES] >= 0 &&
	       open_pipe(&qemu->monitor_output, &files[FILE_CONSOLE_OUTPUT], 0);
}

/*
 * Despite its name the command needs no Xen. A migration with x-ignore-shared would do as well,
 * but it cannot be loaded once the guest has given the link's memory an address.
 */
bool qemu_save(const struct qemu *qemu, struct error *error)
{
	struct pollfd output = { .fd = qemu->monitor_output, .events = POLLIN };
	uint64_t start = clock_now();
	AUTO(text) heard = { 0 };

	dprintf(qemu->console_input,
		"{'execute': 'qmp_capabilities'}\n"
		"{'execute': 'stop'}\n"
		"{'execute': 'xen-save-devices-state',"
		" 'arguments': {'filename': '/proc/self/fd/%d'}}\n",
		FILE_DEVICES);
	while (!interrupted() && clock_now() - start < PATIENCE) {
		char block[4096];

		if (poll(&output, 1, POLL_MILLISECONDS) <= 0)
			continue;

		ssize_t size = read(output.fd, block, sizeof(block));
		if (size <= 0)
			break;
		text_add_bytes(&heard, block, (size_t)size);
		if (fnmatch("*{\"return\"*{\"return\"*{\"return\"*", heard.data, 0) == 0)
			return true;

		const char *refusal = strstr(heard.data, "{\"error\"");
		if (refusal)
			return no_target(error, "QEMU did not save the guest: %.*s",
					 (int)strcspn(refusal, "\r\n"), refusal);
	}
	return no_target(error, "QEMU did not save the guest: its monitor is silent");
}

struct qemu *qemu_start(const struct target *target, const struct arch *arch, bool use_kvm,
			const struct snapshot *snapshot, struct error *error)
{
	struct qemu *qemu = allocate(sizeof(*qemu));
	int files[] = { [0 ... FILE_COUNT - 1] = -1 };

	qemu->console_output = qemu->console_input = qemu->spare_reader = qemu->complaints = -1;
	qemu->monitor_output = -1;
	qemu->link_memory = MAP_FAILED;

	if (target->held_image)
		files[FILE_KERNEL] = reopen(target->held_image);
	if ((target->held_image && files[FILE_KERNEL] < 0) || !open_console(qemu, files) ||
	    !open_memory_files(qemu, files) || (snapshot && !open_snapshot(qemu, snapshot, files)))
		error_set(error, STATUS_NO_TARGET, "cannot prepare a guest: %s", strerror(errno));
	else if (target->is_host)
		qemu->process = host_launch(files[FILE_CONSOLE_INPUT], files[FILE_CONSOLE_OUTPUT],
					    files[FILE_LINK], error);
	/* A restored guest reads no initramfs, but QEMU 11 refuses an empty one. */
	else if (qemu_can_start(target->qemu, arch, error) &&
		 initramfs_write(arch, target->cargo, files[FILE_INITRAMFS], error))
		qemu->process = launch(target, arch, use_kvm, snapshot, files, error);
	for_each_in_array(file, files)
		close(*file);
	if (qemu->process)
		return qemu;
	qemu_stop(qemu);
	return NULL;
}

void qemu_stop(struct qemu *qemu)
{
	if (qemu->process)
		process_finish(qemu->process);
	if (qemu->link_memory != MAP_FAILED)
		munmap(qemu->link_memory, LINK_MEMORY_SIZE);
	close(qemu->console_output);
	close(qemu->console_input);
	close(qemu->spare_reader);
	close(qemu->complaints);
	close(qemu->monitor_output);
	free(qemu);
}

void qemu_ring_bell(const struct qemu *qemu)
{
	char bell[BELL_LENGTH];

	if (qemu->monitor_output >= 0)
		return;
	memset(bell, LINK_BELL, sizeof(bell));
	/* If the pipe is full, bells enough are waiting. */
	TEMP_FAILURE_RETRY(write(qemu->console_input, bell, sizeof(bell)));
}

bool qemu_took_all_bells(const struct qemu *qemu)
{
	int waiting;

	return ioctl(qemu->spare_reader, FIONREAD, &waiting) == 0 && !waiting;
}

static bool qemu_has_said(const struct qemu *qemu, const char *words)
{
	char start[4096];
	ssize_t size = pread(qemu->complaints, start, sizeof(start), 0);

	return size > 0 && memmem(start, (size_t)size, words, strlen(words));
}

bool qemu_was_killed(const struct qemu *qemu)
{
	int status = process_wait(qemu->process);

	/* All but the first it catches, once it has got far enough. */
	return status == 128 + SIGKILL || status == 128 + SIGTERM || status == 128 + SIGINT ||
	       status == 128 + SIGHUP || qemu_has_said(qemu, "terminating on signal");
}

bool qemu_kvm_has_failed(const struct qemu *qemu)
{
	return qemu_has_said(qemu, "KVM internal error") ||
	       qemu_has_said(qemu, "KVM: entry failed");
}

void qemu_add_complaints(const struct qemu *qemu, struct text *text)
{
	char start[600];
	ssize_t size = pread(qemu->complaints, start, sizeof(start), 0);

	while (size > 0 && start[size - 1] == '\n')
		size--;
	if (size > 0)
		text_add(text, "\n%.*s", (int)size, start);
}
