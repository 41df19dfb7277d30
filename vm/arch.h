/* All that differs between the architectures of guests. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "vm/image.h"

struct arch {
	const char *name;
	const char *debian_name;
	const char *triplet; /* names its library folders */
	const char *cross_compiler;
	uint16_t elf_machine; /* EM_... */

	const char *images_in_tree[3]; /* where a build may leave one, the best first */
	const char *image_magic;
	size_t image_magic_offset;

	const char *qemu, *qemu_package;
	const char *emulated_machine, *kvm_machine;
	const char *emulated_cpu, *kvm_cpu;
	bool (*host_can_virtualize)(void); /* NULL if a working /dev/kvm says it all */
	const char *command_line;
	const char *(*describe_clock)(void); /* more of the command line; may be NULL */
};

/* NULL names the host's. */
const struct arch *arch_named(const char *name, struct error *error);
const struct arch *arch_of_image(struct mapping image, const char *path, struct error *error);
/* NULL unless the file is a 64-bit ELF program or library for one of them. */
const struct arch *arch_of_elf(struct mapping file);
const struct arch *arch_of_binary(const char *path);

const struct arch *arch_other_than(const struct arch *arch);

bool arch_is_native(const struct arch *arch);
/* The host's command that compiles C for it. */
const char *arch_compiler(const struct arch *arch);
