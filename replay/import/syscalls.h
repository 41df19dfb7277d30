/* The system calls that strace and syzkaller both print. */
#pragma once

#include "replay/import/term.h"

struct syscall;

/* NULL if no operation stands for it. */
const struct syscall *syscall_named(const char *name);
/* `arguments` is NULL if they could not be parsed. */
void build_syscall(struct builder *builder, const struct syscall *syscall,
		   const struct term *arguments, enum dialect dialect);
