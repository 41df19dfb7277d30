#include "executor/reuse.h"

#include "executor/kcov.h"
#include "executor/perform.h"
#include "program/fragments/tasks.h"
#include "program/fragments/turns.h"
#include "program/task_set.h"

static pthread_t threads[MAX_ACTORS];

static bool leaves_a_mark(const struct op *op, bool is_own)
{
	/* Of two processes that map one ring, either may keep the charge for it. */
	if (!is_own)
		return op->kind == OP_MMAP || op->kind == OP_SEND;
	return op->kind == OP_EXEC || op->kind == OP_JOIN || op->kind == OP_DROP_PRIVILEGE ||
	       op->kind == OP_FAIL_NTH || op->kind == OP_RENAME || op->kind == OP_MEMLOCK ||
	       op->kind == OP_SEND || op->kind == OP_MMAP_AUX ||
	       (op->kind == OP_SET_BPF && op->arg[SET_BPF_LINK]);
}

/* One of the two would be left open. */
static bool races_for_a_name(const struct program *program, const struct op *op)
{
	struct racers racers = program_racers(program, op);

	for_each(rival, &racers)
		if (rival < op &&
		    ((op_new_name(op) != NONE && op_new_name(op) == op_new_name(rival)) ||
		     (op->kind == OP_MMAP && rival->kind == OP_MMAP)))
			return true;
	return false;
}

/* Leaves the task set as it is at the program's end. */
static bool can_be_undone(const struct program *program, struct task_set *task_set)
{
	for_each(op, program) {
		/* A BPF map keeps an event for a while, and that would signal into the next
		 * program. */
		if (task_set_reuses_name(task_set, op) || op->kind == OP_HOTPLUG ||
		    op_is(op, HOLDS_IN_MAP) || races_for_a_name(program, op) ||
		    leaves_a_mark(op, task_set->process[op->actor] == 0))
			return false;
		task_set_apply(task_set, op);
	}
	return true;
}

void reuse_note_thread(int actor)
{
	threads[actor] = pthread_self();
}

static void end_others(const struct task_set *task_set)
{
	for_each_bit(actor, task_set->alive & ~BIT(0))
		if (task_set->process[actor] == actor)
			kill(arena->header.tids[actor], SIGKILL);
	__atomic_store_n(&arena->turn, INT_MAX, __ATOMIC_RELEASE);
	syscall(SYS_futex, &arena->turn, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	for_each_bit(actor, task_set->born & ~BIT(0)) {
		if (task_set->process[actor] != 0)
			continue;
		pthread_join(threads[actor], NULL);
		wait_until_gone(arena->header.tids[actor]);
	}
	/* Children are reaped as they end, so this fails when the last one has. */
	while (wait(NULL) >= 0 || errno == EINTR)
		;
}

bool reuse_clear_up(const struct program *program)
{
	struct task_set task_set = task_set_new();

	if (!can_be_undone(program, &task_set))
		return false;
	if (task_set.born != BIT(0))
		end_others(&task_set);

	bool is_clean = perform_let_go();
	if (arena->manner.covers)
		kcov_stop(0);
	if (program_needs(program) & BIT(FEATURE_CGROUPS))
		for_each_in_array(fd, arena->cgroups)
			close(*fd);
	if (program_has(program, OP_MOVE))
		is_clean &= move_to_cpu(0) == 0;
	if (arena->counts_faults)
		is_clean &= munlockall() == 0 && arena_untrim();
	return is_clean;
}
