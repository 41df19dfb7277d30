/* Prints a new bench/ordinary.txt. Figures for different sets cannot be compared. */
#include <stdio.h>

#include "generators/generate.h"
#include "program/log.h"

enum {
	PROGRAMS = 40,
	SEED = 1,
};

/* What bench/floor.c can do: lockstep, with no signal and no change to the machine. */
static bool is_ordinary(const struct op *op)
{
	static const bool kinds[OP_KINDS] = {
		[OP_OPEN] = true,	 [OP_CLOSE] = true,   [OP_DUP] = true,
		[OP_ENABLE] = true,	 [OP_DISABLE] = true, [OP_RESET] = true,
		[OP_REFRESH] = true,	 [OP_PERIOD] = true,  [OP_ID] = true,
		[OP_SET_OUTPUT] = true,	 [OP_PAUSE] = true,   [OP_ENABLE_OWN] = true,
		[OP_DISABLE_OWN] = true, [OP_MMAP] = true,    [OP_MUNMAP] = true,
		[OP_READ] = true,	 [OP_PEEK] = true,    [OP_DRAIN] = true,
		[OP_POLL] = true,	 [OP_CLOCK] = true,   [OP_WRITE] = true,
		[OP_TOUCH] = true,	 [OP_CALL] = true,    [OP_SPIN] = true,
		[OP_NAP] = true,	 [OP_FORK] = true,    [OP_THREAD] = true,
		[OP_MOVE] = true,
	};

	if (op->kind == OP_OPEN &&
	    (op->arg[OPEN_SOURCE] > SOURCE_TRACEPOINT || op->arg[OPEN_CGROUP] != NONE ||
	     op->attr.is.sigtrap || op->attr.is.size > sizeof(op->attr)))
		return false;
	return kinds[op->kind] && !op->race && !op->signal;
}

int main(void)
{
	struct features features = features_assumed();
	struct log log = { 0 };

	for (uint64_t number = 0; log.programs.count < PROGRAMS; number++) {
		struct program program = generate(&features, &(struct areas){ 0 }, SEED, number);
		bool is_kept = true;

		for_each(op, &program)
			is_kept &= is_ordinary(op);
		if (is_kept)
			log_add_program(&log, &program);
		program_free(&program);
	}
	log_write(&log, stdout);
	log_free(&log);
	return ferror(stdout);
}
