/* The files that an ELF program needs in a guest. They are found by reading it, never running it.
 */
#pragma once

#include "vm/arch.h"

struct binary_file {
	char *guest_path;
	struct text content;
};

/* The program comes first, then its loader and libraries. All zeroes is an empty one. */
struct binary {
	VECTOR(struct binary_file) files;
};

bool binary_load(struct binary *binary, const char *path, const struct arch *arch,
		 struct error *error);
void binary_free(struct binary *binary);
