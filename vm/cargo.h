/* Files of the host that a guest has from its boot on. */
#pragma once

#include <sys/stat.h>

#include "vm/arch.h"

struct cargo_item {
	char *guest_path;
	char *source; /* a file's path on the host, what a link points to, or NULL for a folder */
	struct stat status;
	bool is_named; /* by the user, and not only the folder that holds it */
};

struct cargo {
	VECTOR(struct cargo_item *) items; /* a folder comes before what it holds */
	void *by_path;			   /* for tsearch() */
	uint64_t size, memory;		   /* in bytes; the latter is the guest's */
};

struct cargo *cargo_new(uint64_t memory);
void cargo_delete(struct cargo *cargo);

/* "PATH" or "PATH:GUEST-PATH": a file, or a folder with all that it holds. */
bool cargo_add(struct cargo *cargo, const char *request, struct error *error);
/*
 * Adds the program that is to run, at binary_guest_path(). Then adds the libraries and interpreters
 * that it and the other programs need, and that are not yet there.
 */
bool cargo_complete(struct cargo *cargo, const char *program, const struct arch *arch,
		    struct error *error);
