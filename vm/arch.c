#include "vm/arch.h"

#include <inttypes.h>
#include <libelf.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"

#ifdef __x86_64__
#include <cpuid.h>

#define HOST_MACHINE EM_X86_64

struct tsc_reading {
	uint64_t cycles, time;
};

static const char *tsc_option;

/* The tightest of several tries, since any one of them may be preempted. */
static struct tsc_reading read_tsc(void)
{
	struct tsc_reading best = { 0 };
	uint64_t tightest = UINT64_MAX;

	for (int i = 0; i < 16; i++) {
		uint64_t before = clock_now(), cycles = __builtin_ia32_rdtsc();
		uint64_t width = clock_now() - before;

		if (width < tightest) {
			tightest = width;
			best = (struct tsc_reading){ cycles, before + width / 2 };
		}
	}
	return best;
}

static void measure_tsc(void)
{
	struct tsc_reading first = read_tsc();

	while (clock_now() - first.time < 20 * MILLISECOND)
		clock_sleep(5 * MILLISECOND);

	struct tsc_reading last = read_tsc();
	uint64_t khz = (last.cycles - first.cycles) * MILLISECOND / (last.time - first.time);
	tsc_option = format(" tsc_early_khz=%" PRIu64, khz);
}

/* A guest's TSC runs as the host's. On a busy host the guest's own calibration fails or errs. */
static const char *describe_tsc(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, measure_tsc);
	return tsc_option;
}

/* Without VMX or SVM, a /dev/kvm that opens runs only kernels that were built for it. */
static bool has_vmx_or_svm(void)
{
	const unsigned vmx = 1U << 5, svm = 1U << 2;
	unsigned a, b, c, d;

	return (__get_cpuid(1, &a, &b, &c, &d) && c & vmx) ||
	       (__get_cpuid(0x80000001, &a, &b, &c, &d) && c & svm);
}
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#define describe_tsc NULL
#define has_vmx_or_svm NULL
#else
#error "perfidy runs on x86-64 and arm64"
#endif

#define PC_MACHINE "pc,smm=off,usb=off,vmport=off"

static const struct arch arches[] = {
	{
		.name = "x86_64",
		.debian_name = "amd64",
		.triplet = "x86_64-linux-gnu",
		.cross_compiler = "x86_64-linux-gnu-gcc",
		.elf_machine = EM_X86_64,
		.images_in_tree = { "arch/x86/boot/bzImage" },
		.image_magic = "HdrS",
		.image_magic_offset = 0x202,
		.qemu = "qemu-system-x86_64",
		.qemu_package = "qemu-system-x86",
		.emulated_machine = PC_MACHINE,
		.kvm_machine = PC_MACHINE,
		/*
		 * Level 2 of the ABI, less the CMPXCHG16B with which QEMU 7.2 corrupts the flags.
		 * Wider registers would only slow each context switch.
		 */
		.emulated_cpu = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdtscp,-cx16",
		/* With kvmclock, perf's clock is not the TSC, and the user page has no times. */
		.kvm_cpu = "host,pmu=on,kvmclock=off",
		.host_can_virtualize = has_vmx_or_svm,
		/* No check of one timer against another survives a busy host. */
		.command_line = "console=ttyS0,115200 earlyprintk=serial,ttyS0,115200 "
				"tsc=reliable clocksource=tsc no_timer_check reboot=t edd=off",
		.describe_clock = describe_tsc,
	},
	{
		.name = "arm64",
		.debian_name = "arm64",
		.triplet = "aarch64-linux-gnu",
		.cross_compiler = "aarch64-linux-gnu-gcc",
		.elf_machine = EM_AARCH64,
		.images_in_tree = { "arch/arm64/boot/Image", "arch/arm64/boot/Image.gz",
				    "arch/arm64/boot/vmlinuz.efi" },
		.image_magic = "ARM\x64",
		.image_magic_offset = 0x38,
		.qemu = "qemu-system-aarch64",
		.qemu_package = "qemu-system-arm",
		.emulated_machine = "virt,gic-version=2",
		/* KVM offers only the interrupt controller that the host has. */
		.kvm_machine = "virt,gic-version=host",
		/* It has a PMU, and no pointer authentication or SVE to slow the emulator. */
		.emulated_cpu = "cortex-a57",
		/* That has a PMU if KVM offers one. Where it does not, pmu=on would be refused. */
		.kvm_cpu = "host",
		/* Tasks may read their counters, and DAMON would add to their page faults. */
		.command_line = "console=ttyAMA0 earlycon sysctl.kernel.perf_user_access=1 "
				"damon_stat.enabled=0",
	},
};

const struct arch *arch_named(const char *name, struct error *error)
{
	for_each_in_array(arch, arches)
		if (name ? strcmp(name, arch->name) == 0 : arch_is_native(arch))
			return arch;
	error_set(error, STATUS_BAD_INPUT, "unknown architecture \"%s\": use %s or %s", name,
		  arches[0].name, arches[1].name);
	return NULL;
}

const struct arch *arch_other_than(const struct arch *arch)
{
	return &arches[arch == &arches[0]];
}

/* The x86 header says how long the image is, in sectors of setup code and units of 16 bytes. */
static bool is_cut_short(const unsigned char *header, off_t size)
{
	uint32_t units;

	memcpy(&units, header + 0x1f4, sizeof(units));
	return size <= (header[0x1f1] + 1) * (off_t)512 + (units - (off_t)1) * 16;
}

const struct arch *arch_of_image(struct mapping image, const char *path, struct error *error)
{
	unsigned char header[1024] = { 0 };

	memcpy(header, image.bytes, MIN(image.size, sizeof(header)));
	for_each_in_array(arch, arches) {
		if (memcmp(header + arch->image_magic_offset, arch->image_magic,
			   strlen(arch->image_magic)) != 0)
			continue;
		if (arch->elf_machine != EM_X86_64 || !is_cut_short(header, (off_t)image.size))
			return arch;
		error_set(error, STATUS_BAD_INPUT, "%s: the kernel image is cut short", path);
		return NULL;
	}
	error_set(error, STATUS_BAD_INPUT, "%s is not a kernel image%s", path,
		  memcmp(header, ELFMAG, SELFMAG) == 0
			  ? " but an ELF file: give a bzImage, an Image or a build tree"
			  : ": give a bzImage, an Image or a build tree");
	return NULL;
}

const struct arch *arch_of_elf(struct mapping file)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_memory((char *)file.bytes, file.size);
	const Elf64_Ehdr *header = elf64_getehdr(elf);
	const struct arch *found = NULL;

	for_each_in_array(arch, arches)
		if (header && header->e_machine == arch->elf_machine &&
		    header->e_ident[EI_DATA] == ELFDATA2LSB &&
		    (header->e_type == ET_EXEC || header->e_type == ET_DYN))
			found = arch;
	elf_end(elf);
	return found;
}

const struct arch *arch_of_binary(const char *path)
{
	AUTO(mapping) file = map_file(path);

	return arch_of_elf(file);
}

const char *arch_compiler(const struct arch *arch)
{
	return arch_is_native(arch) ? "cc" : arch->cross_compiler;
}

bool arch_is_native(const struct arch *arch)
{
	return arch->elf_machine == HOST_MACHINE;
}
