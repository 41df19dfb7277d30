#include "executor/actor.h"

#include <sys/prctl.h>

#include "executor/cgroups.h"
#include "executor/holds.h"
#include "executor/kcov.h"
#include "executor/perform.h"
#include "executor/reuse.h"
#include "program/fragments/tasks.h"
#include "program/fragments/turns.h"
#include "program/fragments/workloads.h"

/* The actor that this process is starting as a thread, or 0. It starts one at a time. */
static int new_thread;

static _Noreturn void play_to_the_end(int me, size_t from);

/* If this actor lacks the privilege to kill the first, the runner soon sees the ending. */
static _Noreturn void abandon(void)
{
	arena->header.ending = ENDING_ABANDONED;
	kill(arena->first_actor, SIGKILL);
	for (;;)
		pause();
}

static void on_bad_access(int number)
{
	(void)number;
	abandon();
}

/* As when one racer unmaps the ring that another reads. The rest need not wait for their limit. */
static void catch_bad_accesses(void)
{
	struct sigaction action = { .sa_handler = on_bad_access };

	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
}

static void wait_for_turn(int number)
{
	if (arena->spins)
		spin_until_turn(number);
	else
		sleep_until_turn(number);
}

static void prepare_memory(void)
{
	if (!arena->counts_faults)
		return;
	errno = 0;
	prefault();
	if (errno) /* more than an unprivileged actor may lock, so no count would be exact */
		abandon();
}

/* A process ends with its first thread. */
static _Noreturn void end_task(void)
{
	for (;;)
		syscall(gettid() == getpid() ? SYS_exit_group : SYS_exit, 0);
}

static void finish(size_t index, long value)
{
	struct result *result = arena_result(index);

	result->value = value < 0 ? -errno : 0;
	result->end = (uint64_t)now(CLOCK_MONOTONIC);
	result->is_done = true;
}

static void *thread_body(void *tid)
{
	int me = __atomic_exchange_n(&new_thread, 0, __ATOMIC_ACQ_REL);

	reuse_note_thread(me);
	kcov_start(me, arena->manner.covers);
	prepare_memory();
	arena->header.tids[me] = gettid();
	*(volatile pid_t *)tid = gettid();
	play_to_the_end(me, 0);
}

static long start_sibling(int actor)
{
	while (!__sync_bool_compare_and_swap(&new_thread, 0, actor))
		sched_yield();
	return start_thread(thread_body);
}

static long start_process(int child, bool in_pid_namespace)
{
	volatile int32_t *tid = &arena->header.tids[child];
	pid_t pid = in_pid_namespace && unshare(CLONE_NEWPID) ? -1 : fork();

	if (pid < 0 || (pid && in_pid_namespace && restore_pid_namespace()))
		return -1;
	if (pid == 0) {
		new_thread = 0;
		perform_after_fork();
		kcov_start(child, arena->manner.covers);
	}
	prepare_memory();
	if (pid == 0) {
		__sync_bool_compare_and_swap(tid, 0, getpid()); /* its parent knows better */
		play_to_the_end(child, 0);
	}
	while (arena->counts_faults && !*tid)
		sched_yield();
	return *tid = pid;
}

static void act(const struct op *op, size_t index, const struct turn *current)
{
	struct result *result = arena_result(index);

	if (op->kind < OP_FORK || op->kind > OP_EXEC) {
		perform(index);
		if (result->value < 0 && op_spec(op)->args[0].type == ARG_IS_ACTOR)
			abandon();
		return;
	}
	if (op_is_birth(op))
		arena_begin_life(index, current);
	result->begin = (uint64_t)now(CLOCK_MONOTONIC);
	if (op->kind == OP_FORK) {
		finish(index, start_process((int)op->arg[0], op->arg[FORK_PID_NAMESPACE]));
	} else if (op->kind == OP_THREAD) {
		finish(index, start_sibling((int)op->arg[0]));
	} else if (op->kind == OP_EXEC) {
		perform_before_exec(arena_saved_descriptors(op->actor));
		exec_self((int)op->arg[0], (int)index);
		finish(index, -1);
	} else {
		finish(index, 0);
		end_turn();
		end_task();
	}
	if (result->value < 0)
		abandon();
}

/* An exit ends only when the task is gone, which the next actor has to see to. */
static void finish_exits(const struct turn *before)
{
	for (size_t index = before->first; index < before->end; index++) {
		if (arena->ops[index].kind != OP_EXIT)
			continue;
		wait_until_gone(arena->header.tids[arena->ops[index].actor]);
		finish(index, 0);
	}
}

/* Performs this actor's operations from `from` on, then waits for the end. */
static void play(int me, size_t from)
{
	struct program program = arena_program();
	struct life life = arena->lives[me];
	struct turn current = life.born_in;

	for (struct turn before = current;
	     current.end < life.end && program_next_turn(&program, &current); before = current) {
		if (!(current.actors & BIT(me)) || current.end < from)
			continue;
		if (current.first >= from) {
			wait_for_turn(current.starts_at);
			finish_exits(&before);
			if (current.is_race) {
				end_turn();
				spin_until_turn(current.all_arrived_at);
				holds_enter_race(&current, me);
			}
		}
		for (size_t index = MAX(current.first, from); index < current.end; index++)
			if (program.items[index].actor == me && !program.items[index].signal)
				act(&program.items[index], index, &current);
		holds_leave_race(&current);
		end_turn();
	}
	wait_for_turn(me == 0 ? current.ends_at : INT_MAX);
}

static void play_to_the_end(int me, size_t from)
{
	play(me, from);
	end_task();
}

void actor_become_first(void)
{
	/* One group, to be killed as one. Orphans come here and are reaped at once. */
	setpgid(0, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_IGN);
	catch_bad_accesses();
	turn = &arena->turn;
}

bool actor_run_first(void)
{
	struct program program = arena_program();

	arena->first_actor = arena->header.tids[0] = getpid();
	if (program_needs(&program) & BIT(FEATURE_CGROUPS))
		cgroups_open(arena->cgroups);
	if (arena->counts_faults)
		arena_trim();
	kcov_start(0, arena->manner.covers);
	prepare_memory();
	play(0, 0);
	return arena->manner.reuses_first_actor && arena->header.ending == ENDING_COMPLETE &&
	       reuse_clear_up(&program);
}

void actor_resume(size_t exec_index)
{
	int me = arena->ops[exec_index].actor;

	finish_exec();
	catch_bad_accesses();
	perform_start(arena_saved_descriptors(me));
	turn = &arena->turn;
	arena_trim();
	prepare_memory();
	finish(exec_index, 0);
	play_to_the_end(me, exec_index + 1);
}
