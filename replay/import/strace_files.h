/* The files of one `strace -ff`, one for each task, as a single run of lines. */
#pragma once

#include "replay/import/builder.h"

struct strace_files;

/* NAME.PID gives the pid, and any other path 0. */
int strace_file_pid(const char *path);

struct strace_files *strace_files_new(struct builder *builder);
void strace_files_delete(struct strace_files *files);
/* Makes its file the builder's. `pid` is 0 if there is only one file. NULL at the end. */
const char *strace_files_next(struct strace_files *files, int *pid);
