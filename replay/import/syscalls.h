/* The system calls that strace and syzkaller both print. */
#pragma once

#include "replay/import/term.h"

struct call {
	struct builder *builder;
	const struct term *arguments;
	enum dialect dialect;
	int variant;
};

struct syscall {
	const char *name;
	void (*build)(const struct call *call);
	size_t least_arguments;
	int variant; /* most often the position of an argument */
	bool is_made_if_failed;
};

static inline const struct term *argument(const struct call *call, int index)
{
	return term_at(call->arguments, (size_t)index);
}

static inline uint64_t number(const struct call *call, int index)
{
	return (uint64_t)argument(call, index)->number;
}

static inline int integer(const struct call *call, int index)
{
	return (int)number(call, index);
}

/* NULL if no operation stands for it. */
const struct syscall *syscall_named(const char *name);
/* `arguments` is NULL if they could not be parsed. */
void build_syscall(struct builder *builder, const struct syscall *syscall,
		   const struct term *arguments, enum dialect dialect);

/* syscalls_tasks.c */
void on_prctl(const struct call *call);
void on_clone(const struct call *call);
void on_exec(const struct call *call);
void on_exit_call(const struct call *call);
void on_kill(const struct call *call);
void on_affinity(const struct call *call);
void on_setuid(const struct call *call);
void on_own_pid(const struct call *call);
void on_getpgid(const struct call *call);
void on_sleep(const struct call *call);
