/* Fails if the processor offers CMPXCHG16B, and that instruction changes the carry flag. */
#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static bool has_cmpxchg16b(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_CMPXCHG16B);
}

/* QEMU 7.2 takes the comparison's operand for the flags, if POPF was the last to set them. */
static bool sets_carry(void)
{
	static unsigned __int128 slot;
	uint64_t low = 0, high = 0;
	bool carry;

	asm volatile("lea -128(%%rsp), %%rsp; pushfq; popfq; lea 128(%%rsp), %%rsp\n"
		     "cmp $1, %%rsi; lock cmpxchg16b %[slot]"
		     : "=@ccc"(carry), [slot] "+m"(slot), "+a"(low), "+d"(high)
		     : "b"(0UL), "c"(0UL), "S"(2UL));
	return carry;
}

int main(void)
{
	bool is_sound = !has_cmpxchg16b() || !sets_carry();

	puts(is_sound ? "the flags are sound" : "cmpxchg16b set the carry flag");
	return !is_sound;
}
