/* Strings that last as long as the process. */
#pragma once

#include "base/util.h"

/* Formats a string. Equal strings get the same address, so only a few may be distinct. */
const char *intern(const char *pattern, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
