#include "vm/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program/link.h"
#include "vm/host.h"
#include "vm/initramfs.h"

#define CONSOLE_PIPE_SIZE (256 << 10)
/* A 16550 interrupts at once when it holds this many bytes, and only after a delay for fewer. */
#define BELL_LENGTH 8

/* QEMU's descriptors. */
enum qemu_file {
	FILE_CONSOLE_INPUT,
	FILE_CONSOLE_OUTPUT,
	FILE_COMPLAINTS,
	FILE_LINK,
	FILE_INITRAMFS,
	FILE_COUNT,
};

static const char common_command_line[] =
	/* A dead kernel reboots at once, which ends QEMU. */
	"panic=-1 oops=panic "
	/* Boot messages tell a slow kernel from a stuck one. */
	"loglevel=7 printk.time=1 printk.devkmsg=on "
	/* Time spent on protection and self-tests is wasted here. */
	"mitigations=off nokaslr init_on_alloc=0 audit=0 cryptomgr.notests " LINK_GUEST_VARIABLE
	"=1";

bool qemu_can_start(const struct arch *arch, struct error *error)
{
	if (!initramfs_has_executor(arch))
		return no_target(error,
				 "this perfidy was built without the %s executor: rebuild it with "
				 "`make ARCH=%s`",
				 arch->name, arch->name);
	return command_exists(arch->qemu) ||
	       no_target(error, "QEMU is missing: %s is not in PATH; install the package %s",
			 arch->qemu, arch->qemu_package);
}

bool qemu_can_use_kvm(const struct arch *arch)
{
	const char *choice = getenv("PERFIDY_ACCEL");

	if (!arch_is_native(arch) || (choice && strcmp(choice, "tcg") == 0))
		return false;
	if (arch->host_can_virtualize && !arch->host_can_virtualize())
		return false;

	int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	if (kvm < 0)
		return false;

	bool works = ioctl(kvm, KVM_GET_API_VERSION, 0) == KVM_API_VERSION;
	close(kvm);
	return works;
}

static const char *accelerator(const struct target *target, bool use_kvm)
{
	if (use_kvm)
		return "kvm";
	/* With a thread for each CPU, the emulator breaks when the kernel patches its own code. */
	return target->parallel_cpus ? "tcg,thread=multi" : "tcg,thread=single";
}

static struct process *launch(const struct target *target, const struct arch *arch, bool use_kvm,
			      const int files[FILE_COUNT], struct error *error)
{
	char *initramfs = format("/proc/self/fd/%d", FILE_INITRAMFS);
	char *link =
		format("memory-backend-file,id=link,share=on,size=%zu,mem-path=/proc/self/fd/%d",
		       LINK_MEMORY_SIZE, FILE_LINK);
	struct text command_line = { 0 };

	text_add(&command_line, "%s %s", arch->command_line, common_command_line);
	if (!use_kvm && arch->describe_emulated_clock)
		arch->describe_emulated_clock(&command_line);
	text_add(&command_line, " %s", target->append);

	/* clang-format off */
	const char *arguments[] = {
		arch->qemu, "-nodefaults", "-no-user-config", "-no-reboot",
		"-display", "none",
		"-nic", "none",
		"-machine", use_kvm ? arch->kvm_machine : arch->emulated_machine,
		"-accel", accelerator(target, use_kvm),
		"-cpu", use_kvm ? "host,pmu=on" : arch->emulated_cpu,
		"-smp", "2",
		"-m", "512",
		"-chardev", "stdio,id=console,signal=off",
		"-serial", "chardev:console",
		"-object", link,
		"-device", "ivshmem-plain,memdev=link",
		"-kernel", target->image,
		"-initrd", initramfs,
		"-append", command_line.data,
		NULL,
	};
	/* clang-format on */
	struct process *process = process_start(arguments, files, FILE_COUNT, error);

	text_free(&command_line);
	free(link);
	free(initramfs);
	return process;
}

static bool open_console(struct qemu *qemu, int files[FILE_COUNT])
{
	int ends[2];

	/* No socket, since a lean kernel under --host may have none. */
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return false;
	files[FILE_CONSOLE_INPUT] = ends[0];
	qemu->console_input = ends[1];
	qemu->spare_reader = fcntl(ends[0], F_DUPFD_CLOEXEC, 0);
	if (qemu->spare_reader < 0)
		return false;

	/* A pipe, because a socket is full after a few hundred writes of one byte. */
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return false;
	qemu->console_output = ends[0];
	files[FILE_CONSOLE_OUTPUT] = ends[1];
	fcntl(ends[0], F_SETPIPE_SZ, CONSOLE_PIPE_SIZE);
	return true;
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

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

struct qemu *qemu_start(const struct target *target, const struct arch *arch, bool use_kvm,
			struct error *error)
{
	struct qemu *qemu = allocate(sizeof(*qemu));
	int files[FILE_COUNT];

	for_each_in_array(file, files)
		*file = -1;
	qemu->console_output = qemu->console_input = qemu->spare_reader = qemu->complaints = -1;
	qemu->link_memory = MAP_FAILED;

	if (!open_console(qemu, files) || !open_memory_files(qemu, files))
		error_set(error, STATUS_NO_TARGET, "cannot prepare a guest: %s", strerror(errno));
	else if (target->is_host)
		qemu->process = host_launch(files[FILE_CONSOLE_INPUT], files[FILE_CONSOLE_OUTPUT],
					    files[FILE_LINK], error);
	else if (qemu_can_start(arch, error) && initramfs_write(arch, files[FILE_INITRAMFS], error))
		qemu->process = launch(target, arch, use_kvm, files, error);
	for_each_in_array(file, files)
		close_if_open(*file);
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
	close_if_open(qemu->console_output);
	close_if_open(qemu->console_input);
	close_if_open(qemu->spare_reader);
	close_if_open(qemu->complaints);
	free(qemu);
}

void qemu_ring_bell(const struct qemu *qemu)
{
	char bell[BELL_LENGTH];

	memset(bell, LINK_BELL, sizeof(bell));
	/* If the pipe is full, bells enough are waiting. */
	while (write(qemu->console_input, bell, sizeof(bell)) < 0 && errno == EINTR)
		;
}

bool qemu_has_said(const struct qemu *qemu, const char *words)
{
	char start[4096];
	ssize_t size = pread(qemu->complaints, start, sizeof(start), 0);

	return size > 0 && memmem(start, (size_t)size, words, strlen(words));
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
