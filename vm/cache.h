/* Where kernels and QEMUs are kept between runs, and the scripts that put them there. */
#pragma once

#include "base/error.h"

char *cache_folder(void); /* the caller frees it */

/* Runs a program that shows its progress, and returns the path that it prints, which the caller
 * frees. */
char *cache_build(const char *const *arguments, const char *what, struct error *error);
/* The same for the text of a script that needs debian-cache.sh. `first` and `second` may be NULL.
 */
char *cache_fetch(const char *script, const char *first, const char *second, const char *what,
		  struct error *error);
