#include "executor/patching.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "program/fragments/tasks.h"

#define TRIAL_TIME (50 * MILLISECOND)

enum {
	TELLING = 5,   /* times: even a sound QEMU goes stale once in a long while */
	PADDING = 100, /* words of no-ops, which make translating take long */
};

/* The end of a function that returns a number, which one aligned store changes. */
#ifdef __x86_64__
static const uint32_t nops = 0x90909090, ending[] = { 0xb8909090 /* mov */, 0, 0xc3 /* ret */ };
#define WITH_NUMBER(number) (number)
#define SYNCHRONIZE() __asm__ volatile("cpuid" : : : "eax", "ebx", "ecx", "edx", "memory")
#define RELAX() __builtin_ia32_pause()
#else
static const uint32_t nops = 0xd503201f, ending[] = { 0xd503201f, 0, 0xd65f03c0 /* ret */ };
#define WITH_NUMBER(number) (0x52800000 /* movz */ | (number) << 5)
#define SYNCHRONIZE() __asm__ volatile("isb" : : : "memory")
#define RELAX() __asm__ volatile("yield")
#endif

static uint32_t *code;
static atomic_uint written, seen;
static atomic_bool is_over, was_stale;

static void *run_code(void *unused)
{
	is_over |= move_to_cpu(1) != 0;
	while (!is_over) {
		unsigned number = written;

		SYNCHRONIZE();
		if (((unsigned (*)(void))code)() < number)
			was_stale = true;
		seen = number;
		RELAX();
	}
	return unused;
}

/* Returns how long it took. */
static uint64_t patch(unsigned number)
{
	uint64_t start = clock_now();

	__atomic_store_n(&code[PADDING + 1], WITH_NUMBER(number), __ATOMIC_SEQ_CST);
	__builtin___clear_cache((char *)code, (char *)(code + PADDING + 4));
	return clock_now() - start;
}

/* The second patch is meant to come while the other CPU translates what the first one left. */
bool runs_stale_code(void)
{
	uint64_t deadline = clock_now() + TRIAL_TIME;
	unsigned times_stale = 0;
	pthread_attr_t small;
	pthread_t runner;

	code = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (code == MAP_FAILED)
		return false;
	for (size_t word = 0; word < PADDING; word++)
		code[word] = nops;
	memcpy(code + PADDING, ending, sizeof(ending));
	memcpy(code + PADDING + 3, ending + 2, sizeof(*code));
	patch(0);
	/* As in the kernel, other code on the page stays translated. */
	((void (*)(void))(code + PADDING + 3))();
	/* The C library keeps the stack, and an actor would have to lock it with the rest. */
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 192 << 10);
	if (move_to_cpu(0) || pthread_create(&runner, &small, run_code, NULL))
		return false;
	for (unsigned number = 2;
	     number <= UINT16_MAX && times_stale < TELLING && !is_over && clock_now() < deadline;
	     number += 2) {
		patch(number - 1);
		for (uint64_t until = clock_now() + number * 37 % 100 * MICROSECOND;
		     clock_now() < until;)
			;

		/* Any QEMU may go stale if the host stops it in the middle of the store. */
		bool was_quick = patch(number) < 20 * MICROSECOND;
		written = number;
		while (seen != number && !is_over)
			RELAX();
		if (atomic_exchange(&was_stale, false) && was_quick) {
			times_stale++;
			deadline += 5 * TRIAL_TIME;
		}
	}
	is_over = true;
	pthread_join(runner, NULL);
	munmap(code, 1);
	return times_stale == TELLING;
}
