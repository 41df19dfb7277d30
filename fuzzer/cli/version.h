/* What --version prints. */
#pragma once

/* The manual page and the Debian package take it from here. */
#define PERFIDY_VERSION "0.1.0"

/* With what a bug report needs: the build, this machine, and the tools that would be used. */
void version_print(const char *revision);
