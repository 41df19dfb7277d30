/* SPDX-License-Identifier: GPL-2.0-only */
/* What mutate.py puts into the code. It comes before every include. */
extern volatile _Bool mutants_on[];
/* Since the boot. Two CPUs may lose a count, but never all. */
extern unsigned int mutants_reached[];

/* Not a call, which is slow under emulation. */
#define MUTANT(number) (mutants_reached[number]++, mutants_on[number])

/* What the compiler can work out stays as it is: the other branch may not even link. */
#define MUTANT_BRANCH(never, ...)                                                                  \
	({                                                                                         \
		_Bool __is_taken = (__VA_ARGS__);                                                    \
		__builtin_constant_p(__is_taken) ? __is_taken                                          \
		: MUTANT(never)                ? 0                                                 \
					       : MUTANT((never) + 1) | __is_taken;                   \
	})

/* The comma lets a bit-field be an operand. */
#define MUTANT_SWAP(number, old, new, left, right)                                                 \
	({                                                                                         \
		__auto_type __left = ((void)0, (left));                                            \
		__auto_type __right = ((void)0, (right));                                          \
		!__builtin_constant_p(__left old __right) && MUTANT(number) ? __left new __right   \
									    : __left old __right;  \
	})

/* For && and ||, which may leave the right side out. */
#define MUTANT_SWAP_LAZY(number, old, new, left, right)                                            \
	({                                                                                         \
		_Bool __left = (left);                                                             \
		_Bool __is_or = (1 old 0) ^ (!__builtin_constant_p(__left) && MUTANT(number));     \
		__left == __is_or ? __left : !!(right);                                            \
	})

#define MUTANT_SWAP_ASSIGNMENT(number, old, new, left, right)                                      \
	(MUTANT(number) ? ((left) new (right)) : ((left) old (right)))
