#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static int *turn; /* how many turns the tasks have finished */

static inline void sleep_until_turn(int mine)
{
	for (int seen; (seen = __atomic_load_n(turn, __ATOMIC_ACQUIRE)) < mine;)
		syscall(SYS_futex, turn, FUTEX_WAIT_BITSET, seen, NULL, NULL, 1U << mine % 32);
}

static inline void spin_until_turn(int mine)
{
	while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) < mine) {
#ifdef __x86_64__
		__builtin_ia32_pause();
#else
		__asm__ volatile("yield");
#endif
		sched_yield();
	}
}

static inline void end_turn(void)
{
	int next = __atomic_add_fetch(turn, 1, __ATOMIC_ACQ_REL);

	syscall(SYS_futex, turn, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL, 1U << next % 32);
}
