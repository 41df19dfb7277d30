/* The kernel under test, and how to boot it. */
#pragma once

#include "base/error.h"

#define GUEST_MEMORY ((uint64_t)512 << 20)

/* As the user gave them; NULL where absent. */
struct target_options {
	const char *kernel; /* an image, a build tree, or a name such as "6.1" */
	const char *arch;
	const char *append;
	const char *fault;    /* a planted fault, or "none": either selects the fault kernel */
	const char *qemu;     /* a program, or a folder that has one for each architecture */
	const char *settings; /* "tuned" or "kernel" */
	bool is_host;	      /* the machine's own kernel */
};

struct target {
	char *image;
	int held_image; /* the descriptor of what QEMU boots, or 0 */
	const char *arch;
	char *append;		   /* never NULL */
	char *fault;		   /* NULL unless this is the fault kernel */
	char *qemu;		   /* absolute; NULL for the one in PATH */
	const struct cargo *cargo; /* may be NULL; it has the guest's size, and is not freed here */
	bool is_host;
	bool is_untuned;	       /* it boots with the kernel's own settings */
	bool has_fixed_settings;       /* otherwise each program chooses */
	struct snapshot *snapshots[2]; /* by is_untuned: of a guest that booted so; may be NULL */
};

/* What target_new() would refuse for any image. */
bool target_check_options(const struct target_options *options, struct error *error);
/* Finds the image, downloading or building it into the cache first if need be. */
struct target *target_new(const struct target_options *options, struct error *error);
void target_delete(struct target *target);

/* How many guests this machine's cores serve. */
unsigned target_usual_jobs(const struct target *target);

/* The settings that a program gets, given those that it asks for. */
static inline bool target_is_untuned(const struct target *target, bool is_asked)
{
	return target->has_fixed_settings ? target->is_untuned : is_asked;
}

/* Debian's kernels and those in the cache, for the user, or bare: a version on each line, oldest
 * first. The caller frees it. */
char *target_list_stock_kernels(const char *arch_name, bool is_bare, struct error *error);

/* The path of a script in kernel/, which the caller frees. NULL sets the error. */
char *target_find_script(const char *script, struct error *error);
