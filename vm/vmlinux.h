/* The vmlinux that a kernel image was made from. */
#pragma once

#include "vm/target.h"

/*
 * Looks beside the image, at the top of its build tree and in the cache's builds, for one with the
 * image's release, builder and build date. NULL if there is none; the caller frees the path.
 */
char *vmlinux_find(const struct target *target);

/* Beside a kernel that was copied away: a line with the folder in which it was built. */
#define BUILD_FOLDER_NOTE "built-in"

/* The folder that a file is in, or the one that a note there names. The caller frees it. */
char *vmlinux_build_folder(const char *vmlinux);
