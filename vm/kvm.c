#include "vm/kvm.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/kvm.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/file.h"

#define PMUS "/sys/bus/event_source/devices/"
#define OR_EMULATE_ARM64 "an emulated arm64 guest has one (--arch arm64)"

bool kvm_is_wanted(const struct arch *arch)
{
	return arch_is_native(arch) && !starts_with(getenv("PERFIDY_ACCEL") ?: "", "tcg");
}

const char *kvm_obstacle(const struct arch *arch)
{
	if (arch->host_can_virtualize && !arch->host_can_virtualize())
		return "the processor offers no VMX or SVM: turn on virtualization in the firmware, "
		       "or nested virtualization if this machine is a guest";

	AUTO_CLOSE int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	if (kvm < 0 && errno == EACCES)
		return "you may not open /dev/kvm: join its group, usually kvm, and log in again";
	if (kvm < 0 && errno == ENOENT)
		return "there is no /dev/kvm: load KVM's module, give a container that device, or turn "
		       "on nested virtualization if this machine is a guest";
	if (kvm < 0 || ioctl(kvm, KVM_GET_API_VERSION, 0) != KVM_API_VERSION)
		return "/dev/kvm does not work: see what dmesg says of kvm";
	return NULL;
}

static bool has(const char *pattern)
{
	glob_t found = { 0 };
	bool is_there = glob(pattern, 0, NULL, &found) == 0;

	globfree(&found);
	return is_there;
}

static bool pmu_is_switched_off(void)
{
	AUTO(text) value = { 0 };
	struct error ignored;

	return file_read("/sys/module/kvm/parameters/enable_pmu", 16, &value, &ignored) &&
	       *text_string(&value) == 'N';
}

static const char *explain_x86(bool uses_kvm)
{
	if (!uses_kvm)
		return "QEMU emulates none for x86-64: use KVM; " OR_EMULATE_ARM64;
	/* In these two cases kvm_init_pmu_capability() clears enable_pmu by itself. */
	if (has(PMUS "cpu_core") || has(PMUS "cpu_atom"))
		return "KVM gives none on a hybrid Intel processor: use another host; " OR_EMULATE_ARM64;
	if (!has(PMUS "cpu"))
		return "this machine has none itself: if it is a guest, have its hypervisor pass the "
		       "PMU on; " OR_EMULATE_ARM64;
	if (pmu_is_switched_off())
		return "kvm.enable_pmu is N: load the kvm module with enable_pmu=Y";
	return "KVM offers this machine's, but the guest's kernel found none that counts: it needs "
	       "CONFIG_CPU_SUP_INTEL or CONFIG_CPU_SUP_AMD, and counters that the host leaves free";
}

static const char *explain_arm64(bool uses_kvm)
{
	if (!uses_kvm)
		return "QEMU emulates one, but the kernel found none: it needs CONFIG_HW_PERF_EVENTS "
		       "and the PMUv3 driver";
	if (!has(PMUS "armv[89]_*"))
		return "this machine has no PMUv3 for KVM to pass on: if it is a guest, have its "
		       "hypervisor give it one; PERFIDY_ACCEL=tcg emulates one";
	return "KVM or QEMU withholds this machine's, or the guest's kernel lacks the PMUv3 driver: "
	       "with several kinds of core, run under taskset on those of one kind; "
	       "PERFIDY_ACCEL=tcg emulates one";
}

const char *kvm_explain_no_pmu(const struct arch *arch, bool uses_kvm)
{
	return (arch->elf_machine == EM_X86_64 ? explain_x86 : explain_arm64)(uses_kvm);
}
