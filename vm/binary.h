/* The files that a program needs in a guest. They are found by reading it, never running it. */
#pragma once

#include "vm/arch.h"

struct binary_file {
	char *host_path, *guest_path;
	struct text content;
};

/* The program comes first, then any interpreter, the loader and libraries. All zeroes is empty. */
struct binary {
	VECTOR(struct binary_file) files;

	/* What the guest has already is not looked for. These may be NULL. */
	bool (*guest_has)(const void *guest, const char *path);
	const void *guest;
};

/* Of an ELF program, or a script with a #! line. */
bool binary_load(struct binary *binary, const char *path, const struct arch *arch,
		 struct error *error);
void binary_free(struct binary *binary);

/* Whether it is an ELF program or library for that architecture, or a script that may be run. */
bool binary_may_have_needs(const char *path, const struct arch *arch);
char *binary_guest_path(const char *path); /* the caller frees it */
