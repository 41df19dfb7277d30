/* Finding kernels and a binary's libraries. A script stands in for QEMU; nothing boots. */
#include <elf.h>
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/random.h"
#include "vm/binary.h"
#include "vm/start.h"

#define QEMU "bin/qemu-system-x86_64"

static struct error error;
static char *folder;

static void put(const char *path, const void *bytes, size_t size)
{
	char *parent = format("./%.*s", (int)(basename(path) - path), path);

	assert_true(folder_create(parent, &error));
	assert_true(file_write(path, bytes, size, &error));
	assert_int_equal(chmod(path, 0755), 0);
	free(parent);
}

static void put_script(const char *path, const char *body)
{
	char *script = format("#!/bin/sh\n%s\n", body);

	put(path, script, strlen(script));
	free(script);
}

/* A header that promises 4,096 bytes. */
static void put_image(const char *path, size_t size)
{
	const char image[4096] = { [0x1f1] = 3, [0x1f4] = (char)128, [0x202] = 'H', 'd', 'r', 'S' };

	put(path, image, size);
}

static int enter_folder(void **state)
{
	(void)state;
	folder = folder_create_temporary(&error);
	assert_int_equal(chdir(folder), 0);
	put_script(QEMU, "echo 'qemu: no such machine' >&2; exit 1");
	put_image("image", 4096);
	setenv("PATH", "bin", 1);
	setenv("PERFIDY_CACHE", "cache", 1);
	setenv("PERFIDY_SOURCE", "source", 1);
	return 0;
}

static int leave_folder(void **state)
{
	(void)state;
	folder_remove(folder);
	free(folder);
	return 0;
}

static void assert_error(enum exit_status status, const char *words)
{
	if (!strstr(error.message, words))
		assert_string_equal(error.message, words);
	assert_int_equal(error.status, status);
}

static void assert_refused(struct target_options options, enum exit_status status,
			   const char *words)
{
	assert_null(target_new(&options, &error));
	assert_error(status, words);
}

static void assert_finds(struct target_options options, const char *image, const char *fault)
{
	struct target *target = target_new(&options, &error);

	assert_string_equal(target ? "" : error.message, "");
	assert_true(ends_with(target->image, image));
	assert_string_equal(target->arch, "x86_64");
	assert_string_equal(target->fault ? target->fault : "", fault);
	target_delete(target);
}

#define OPTIONS(...) ((struct target_options){ __VA_ARGS__ })

static void images_and_trees_are_found(void **state)
{
	(void)state;
	put_image("tree/arch/x86/boot/bzImage", 4096);
	assert_finds(OPTIONS(.kernel = "image"), "image", "");
	assert_finds(OPTIONS(.kernel = "tree"), "tree/arch/x86/boot/bzImage", "");
}

/* PATH holds no apt here. */
static void a_cached_stock_kernel_needs_no_download(void **state)
{
	(void)state;
	put_image("cache/stock-6.12-amd64/vmlinuz", 4096);
	assert_finds(OPTIONS(0), "cache/stock-6.12-amd64/vmlinuz", "");
	assert_refused(OPTIONS(.kernel = "6.1"), STATUS_NO_TARGET, "cannot get the 6.1 kernel");
}

static void a_version_yields_only_to_a_kernel_of_that_name(void **state)
{
	(void)state;
	put_image("cache/stock-6.16.3-amd64/vmlinuz", 4096);
	put_image("6.16.3/summary.json", 4096);
	assert_finds(OPTIONS(.kernel = "6.16.3"), "cache/stock-6.16.3-amd64/vmlinuz", "");
	put_image("6.16.3/arch/x86/boot/bzImage", 4096);
	assert_finds(OPTIONS(.kernel = "6.16.3"), "6.16.3/arch/x86/boot/bzImage", "");
	put_image("latest", 4096);
	assert_finds(OPTIONS(.kernel = "latest"), "latest", "");
}

static void a_fault_selects_the_fault_kernel(void **state)
{
	(void)state;
	assert_refused(OPTIONS(.fault = "x"), STATUS_NO_TARGET, "PERFIDY_SOURCE");
	put_script("source/kernel/build.sh", "echo image");
	assert_finds(OPTIONS(.fault = "x"), "image", "x");
	assert_finds(OPTIONS(.kernel = "fault"), "image", "none");
	assert_refused(OPTIONS(.kernel = "6.1", .fault = "x"), STATUS_BAD_INPUT,
		       "no planted faults");
	put_script("source/kernel/build.sh", "echo image; exit 1");
	assert_refused(OPTIONS(.fault = "x"), STATUS_NO_TARGET, "cannot get the fault kernel");
}

static void the_script_chooses_the_variant(void **state)
{
	(void)state;
	put_image("x86_64 --fault x", 4096);
	put_image("x86_64 --fault none --debug", 4096);
	put_script("source/kernel/build.sh", "echo \"$*\"");
	assert_finds(OPTIONS(.fault = "x"), "x86_64 --fault x", "x");
	assert_finds(OPTIONS(.kernel = "debug"), "--fault none --debug", "none");
	assert_refused(OPTIONS(.fault = ""), STATUS_BAD_INPUT, "needs the name");
}

static void what_is_no_kernel_is_refused(void **state)
{
	const char arm64[64] = { [0x38] = 'A', 'R', 'M', 0x64 };

	(void)state;
	put_image("short", 3000);
	put("Image", arm64, sizeof(arm64));
	put("packed/arch/arm64/boot/Image.gz", "\x1f\x8b\x08\0\0\0\0\0\0\x03\xff\xff\xff", 13);
	assert_refused(OPTIONS(.kernel = "packed"), STATUS_BAD_INPUT,
		       "Image.gz: cannot decompress");
	assert_refused(OPTIONS(.kernel = "absent"), STATUS_BAD_INPUT, "absent: no such file");
	assert_refused(OPTIONS(.kernel = QEMU), STATUS_BAD_INPUT, "is not a kernel image");
	assert_refused(OPTIONS(.kernel = "/bin/sh"), STATUS_BAD_INPUT, "but an ELF file");
	assert_refused(OPTIONS(.kernel = "bin"), STATUS_BAD_INPUT, "not a built kernel tree");
	assert_refused(OPTIONS(.kernel = "short"), STATUS_BAD_INPUT, "cut short");
	assert_refused(OPTIONS(.kernel = "Image", .arch = "x86_64"), STATUS_BAD_INPUT,
		       "is for arm64, not x86_64");
	assert_refused(OPTIONS(.arch = "vax"), STATUS_BAD_INPUT, "unknown architecture");
}

static void a_missing_qemu_names_its_package(void **state)
{
	(void)state;
	assert_int_equal(unlink(QEMU), 0);
	assert_refused(OPTIONS(0), STATUS_NO_TARGET, "package qemu-system-x86");
	assert_refused(OPTIONS(.kernel = "image"), STATUS_NO_TARGET, "package qemu-system-x86");
}

static void a_chosen_qemu_is_a_program_or_a_folder(void **state)
{
	static const char *const choices[] = { "own", "own/qemu-system-x86_64" };

	(void)state;
	assert_int_equal(unlink(QEMU), 0);
	put_script("own/qemu-system-x86_64", "echo chosen >&2");
	for_each_in_array(choice, choices) {
		struct target *target =
			target_new(&OPTIONS(.kernel = "image", .qemu = *choice), &error);

		assert_non_null(target);
		assert_int_equal(target->qemu[0], '/');
		assert_null(guest_start(target, &error));
		assert_error(STATUS_NO_TARGET, "chosen");
		target_delete(target);
	}
	assert_refused(OPTIONS(.qemu = "absent"), STATUS_BAD_INPUT, "--qemu: cannot run absent");
	assert_refused(OPTIONS(.qemu = "bin"), STATUS_BAD_INPUT, "bin/qemu-system-x86_64: No such");
	assert_refused(OPTIONS(.qemu = "own", .is_host = true), STATUS_BAD_INPUT, "boots nothing");
}

/* A copy of the module, whose root is the current folder. */
#define glob(path, ...) glob((path) + 1, __VA_ARGS__)
#define file_read(path, ...) file_read((path) + 1, __VA_ARGS__)
#define kvm_is_wanted copy_is_wanted
#define kvm_obstacle copy_obstacle
#define kvm_explain_no_pmu copy_explain_no_pmu
#include "vm/kvm.c" /* NOLINT(bugprone-suspicious-include) */
#undef file_read

static void assert_no_pmu_since(const char *arch, bool uses_kvm, const char *words)
{
	const char *reason = kvm_explain_no_pmu(arch_named(arch, &error), uses_kvm);

	assert_string_equal(strstr(reason, words) ? words : reason, words);
}

static void a_missing_pmu_is_explained(void **state)
{
	(void)state;
	assert_no_pmu_since("x86_64", false, "QEMU emulates none");
	assert_no_pmu_since("arm64", false, "CONFIG_HW_PERF_EVENTS");

	/* KVM clears the parameter by itself on such hosts, so it is not to blame. */
	put("sys/module/kvm/parameters/enable_pmu", "N\n", 2);
	assert_no_pmu_since("x86_64", true, "has none itself");
	assert_no_pmu_since("arm64", true, "has no PMUv3");
	put("sys/bus/event_source/devices/cpu_core/type", "4\n", 2);
	assert_no_pmu_since("x86_64", true, "hybrid");

	folder_remove("sys/bus");
	put("sys/bus/event_source/devices/cpu/type", "4\n", 2);
	assert_no_pmu_since("x86_64", true, "enable_pmu=Y");
	put("sys/module/kvm/parameters/enable_pmu", "Y\n", 2);
	assert_no_pmu_since("x86_64", true, "CONFIG_CPU_SUP_INTEL");
	put("sys/bus/event_source/devices/armv8_pmuv3_0/type", "8\n", 2);
	assert_no_pmu_since("arm64", true, "withholds");
}

static void a_failed_boot_is_explained(void **state)
{
	struct target *target = target_new(&OPTIONS(.kernel = "image"), &error);

	(void)state;
	assert_null(guest_start(target, &error));
	assert_error(STATUS_NO_TARGET, "qemu: no such machine");

	put_script(QEMU, "printf '\\n" LINK_FAREWELL "the kernel has no perf events\\r\\nmore'");
	assert_null(guest_start(target, &error));
	assert_string_equal(error.message, "image: the kernel has no perf events");
	assert_int_equal(error.status, STATUS_NO_TARGET);
	target_delete(target);
}

static void a_rebuild_does_not_change_the_kernel_of_a_run(void **state)
{
	struct target *target = target_new(&OPTIONS(.kernel = "image"), &error);

	(void)state;
	put_image("image", 1000);
	put_script(QEMU, "for word; do [ \"$last\" != -kernel ] || image=$word; last=$word; done\n"
			 "echo \"$(/usr/bin/wc -c <\"$image\") bytes\" >&2; exit 1");
	assert_null(guest_start(target, &error));
	assert_error(STATUS_NO_TARGET, "4096 bytes");
	target_delete(target);
}

static bool load(const char *path, struct binary *binary)
{
	binary_free(binary);
	return binary_load(binary, path, arch_named(NULL, &error), &error);
}

static void a_dynamic_binary_brings_its_libraries(void **state)
{
	struct binary binary = { 0 };
	struct text paths = { 0 };

	(void)state;
	assert_true(load("/proc/self/exe", &binary));
	for_each(file, &binary.files)
		text_add(&paths, "%s ", file->guest_path);
	assert_true(starts_with(text_string(&paths), "/bin/exe /lib64/ld-linux-x86-64.so.2 "));
	assert_non_null(strstr(text_string(&paths), " /lib/libc.so.6 "));
	assert_non_null(strstr(text_string(&paths), " /lib/libz.so.1 ")); /* for libarchive */

	put_image("image", 4096);
	assert_false(load("image", &binary));
	assert_error(STATUS_BAD_INPUT, "is not a 64-bit ELF program for x86_64");
	text_free(&paths);
	binary_free(&binary);
}

static void a_damaged_binary_is_read_safely(void **state)
{
	struct random random = random_new(1, 0);
	struct binary binary = { 0 };
	struct text original = { 0 };

	(void)state;
	assert_true(file_read("/bin/true", 1 << 24, &original, &error));
	for (int round = 0; round < 100; round++) {
		char *copy = duplicate(original.data, original.length);

		for (int i = 0; i < 12; i++)
			copy[random_between(&random, 24, 1024)] = (char)random_next(&random);
		put("damaged", copy, round % 2 ? original.length : random_below(&random, 2048));
		error.status = STATUS_CLEAN;
		assert_true(load("damaged", &binary) || error.status == STATUS_BAD_INPUT);
		free(copy);
	}

	char *name = memmem(original.data, original.length, "libc.so.6", 9);
	assert_non_null(name);
	name[3] = 'Q';
	put("damaged", original.data, original.length);
	assert_false(load("damaged", &binary));
	assert_error(STATUS_BAD_INPUT, "needs the library libQ.so.6");

	/* A loader needs no sections: their table may be cut off, or never have been there. */
	Elf64_Ehdr *header = (Elf64_Ehdr *)original.data;
	size_t length = header->e_shoff;
	for (int round = 0; round < 2; round++) {
		put("damaged", original.data, length);
		assert_false(load("damaged", &binary));
		assert_error(STATUS_BAD_INPUT, "needs the library libQ.so.6");
		header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	}
	text_free(&original);
	binary_free(&binary);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FOLDER_TEST(images_and_trees_are_found),
		FOLDER_TEST(a_cached_stock_kernel_needs_no_download),
		FOLDER_TEST(a_version_yields_only_to_a_kernel_of_that_name),
		FOLDER_TEST(a_fault_selects_the_fault_kernel),
		FOLDER_TEST(the_script_chooses_the_variant),
		FOLDER_TEST(what_is_no_kernel_is_refused),
		FOLDER_TEST(a_missing_qemu_names_its_package),
		FOLDER_TEST(a_chosen_qemu_is_a_program_or_a_folder),
		FOLDER_TEST(a_missing_pmu_is_explained),
		FOLDER_TEST(a_failed_boot_is_explained),
		FOLDER_TEST(a_rebuild_does_not_change_the_kernel_of_a_run),
		FOLDER_TEST(a_dynamic_binary_brings_its_libraries),
		FOLDER_TEST(a_damaged_binary_is_read_safely),
	};

	return cmocka_run_group_tests_name("target", tests, NULL, NULL);
}
