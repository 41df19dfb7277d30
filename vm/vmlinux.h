/* The vmlinux that a kernel image was made from. */
#pragma once

#include "vm/target.h"

/*
 * Looks beside the image, at the top of its build tree and in the cache's builds, for one with the
 * image's release, builder and build date. NULL if there is none; the caller frees the path.
 */
char *vmlinux_find(const struct target *target);
