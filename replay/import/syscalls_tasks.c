/* The arguments of the system calls that concern tasks and their work. */
#include <sched.h>
#include <sys/prctl.h>

#include "replay/import/syscalls.h"

void on_prctl(const struct call *call)
{
	int option = integer(call, 0);

	if (option == PR_TASK_PERF_EVENTS_ENABLE)
		build_simple(call->builder, OP_ENABLE_OWN, 0, 0);
	else if (option == PR_TASK_PERF_EVENTS_DISABLE)
		build_simple(call->builder, OP_DISABLE_OWN, 0, 0);
	else if (option == PR_SET_NAME)
		build_work(call->builder, OP_RENAME, 0, 0);
	else
		call_left_out(call->builder, NO_OPERATION);
}

void on_clone(const struct call *call)
{
	struct builder *builder = call->builder;
	const struct term *holder = call->variant ? argument(call, 0) : call->arguments;
	int64_t flags = term_field(holder, "flags", 0)->number;
	bool is_thread = flags & CLONE_THREAD;

	if (is_thread != !!(flags & CLONE_FILES))
		call_changed(builder, "threads share their descriptors, and processes do not");
	build_task(builder, (int)builder->call.result, is_thread);
}

void on_exec(const struct call *call)
{
	if (call->builder->call.outcome == OUTCOME_UNKNOWN)
		call_changed(call->builder, "it is taken to succeed");
	build_exec(call->builder);
}

void on_exit_call(const struct call *call)
{
	/* syzkaller goes on in another thread. */
	if (call->dialect == DIALECT_SYZKALLER)
		call_left_out(call->builder, T0_STAYS);
	else
		build_exit(call->builder, call->variant);
}

void on_kill(const struct call *call)
{
	build_signal(call->builder, integer(call, call->variant), integer(call, call->variant + 1));
}

void on_affinity(const struct call *call)
{
	const struct term *set = argument(call, 2);
	uint64_t cpus = (uint64_t)term_at(set, 0)->number;
	int64_t lowest = cpus ? next_bit(cpus, 0) : NONE;

	/* syzkaller prints the mask, and strace its members in order. */
	if (call->dialect == DIALECT_STRACE) {
		lowest = term_at(set, 0)->kind == TERM_NUMBER ? term_at(set, 0)->number : NONE;
		cpus = (lowest == 0) | (lowest == 1 || term_at(set, 1)->number == 1) << 1;
	}
	build_affinity(call->builder, integer(call, 0), cpus, lowest);
}

void on_setuid(const struct call *call)
{
	int user = integer(call, call->variant);

	if (user == 0 || user == -1)
		call_left_out(call->builder, "no operation regains privilege");
	else
		build_simple(call->builder, OP_DROP_PRIVILEGE, 0, 0);
}

void on_own_pid(const struct call *call)
{
	struct builder *builder = call->builder;

	if (builder->call.outcome == OUTCOME_SUCCESS && builder->call.actor == 0 &&
	    !builder->scene.pids[0])
		builder->scene.pids[0] = (int)builder->call.result;
	call_left_out(builder, NO_OPERATION);
}

void on_getpgid(const struct call *call)
{
	build_work(call->builder, OP_CALL, 1, number(call, 0) != 0);
}

void on_sleep(const struct call *call)
{
	call_changed(call->builder, "it leaves the CPU, for however short a time");
	build_work(call->builder, OP_NAP, 0, 0);
}
