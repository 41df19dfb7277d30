/* A workload of which all that a sample may tell is known. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "program/fragments/workloads.h"

/* In the second register, and as the return address of the only frame. */
#define MARK 0x600d

/* `ip` is in the first register, `address` in the sixth, and `frame` in the next two. */
struct site {
	long address, ip, frame, entry, physical;
};

#ifdef __x86_64__
#define IN_FRAME(instruction)                                                                      \
	_Alignas(16) long frame[2] = { 0, MARK }, *sp = frame, *bp = frame;                        \
	__asm__ volatile("xchg %1, %%rsp; xchg %2, %%rbp; lea 0f(%%rip), %0;" instruction          \
			 "; 0: mov %1, %%rsp; mov %2, %%rbp"                                       \
			 : "=&a"(site->ip), "+S"(sp), "+d"(bp)                                     \
			 : "b"((long)MARK), "D"(site->address)                                     \
			 : "rcx", "memory");                                                       \
	site->frame = (long)frame
#else
#define IN_FRAME(instruction)                                                                      \
	_Alignas(16) long frame[2] = { 0, MARK };                                                  \
	__asm__ volatile("mov x1, %1; mov x5, %2; mov x6, %3; mov x7, %3; mov x9, sp;"             \
			 "mov x10, x29; mov sp, x7; mov x29, x6; adr x0, 0f; 0:" instruction       \
			 "; mov sp, x9; mov x29, x10; mov %0, x0"                                  \
			 : "=r"(site->ip)                                                          \
			 : "r"((long)MARK), "r"(site->address), "r"(frame)                         \
			 : "x0", "x1", "x2", "x5", "x6", "x7", "x9", "x10", "memory");             \
	site->frame = (long)frame
#endif

static inline void store_once(struct site *site)
{
#ifdef __x86_64__
	IN_FRAME("mov %%rbx, (%%rdi)");
#else
	IN_FRAME("str x1, [x5]");
#endif
}

static inline void load_once(struct site *site)
{
#ifdef __x86_64__
	IN_FRAME("mov (%%rdi), %%rcx");
#else
	IN_FRAME("ldr x2, [x5]");
#endif
}

/* perf goes by the code segment, so this task is a 32-bit one for the one instruction. */
static inline void store_as_32_bit(struct site *site)
{
#ifdef __x86_64__
	static struct __attribute__((packed)) low {
		uint32_t frame[4], there;
		uint16_t code_32;
		uint8_t store_and_jump[4];
		uint32_t back;
		uint16_t code_64;
		uint8_t jump_to_r8[3];
	} * low;

	if (!low) {
		struct low *page =
			mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT | MAP_POPULATE, -1, 0);

		/* mov %ebx, %ss:(%edi); ljmp $0x33, $back; back: jmp *%r8 */
		*page = (struct low){ { 0, MARK },
				      (uint32_t)(long)page->store_and_jump,
				      0x23,
				      { 0x36, 0x89, 0x1f, 0xea },
				      (uint32_t)(long)page->jump_to_r8,
				      0x33,
				      { 0x41, 0xff, 0xe0 } };
		low = page;
	}
	site->frame = (long)low;
	site->ip = low->there + 3;
	__asm__ volatile("lea 0f(%%rip), %%r8; mov %%rsp, %%r9; mov %%rbp, %%r10; mov %3, %%rsp;"
			 "mov %3, %%rbp; ljmp *16(%3); 0: mov %%r9, %%rsp; mov %%r10, %%rbp"
			 :
			 : "a"(site->ip), "b"((long)MARK), "D"(site->address), "S"(low)
			 : "rcx", "rdx", "r8", "r9", "r10", "memory");
#else
	(void)site;
#endif
}

/* 0 if this task may not know. */
static inline long physical_address(long address)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);
	long entry, page = getpagesize();
	long size = pread(fd, &entry, 8, address / page * 8), number = entry & ((1L << 55) - 1);

	close(fd);
	return size == 8 && number ? number * page + address % page : 0;
}

/* A signal's handler would run on the false frame, so each waits until the access is over. */
static inline struct site access_times(volatile long *variable, long times,
				       void (*volatile once)(struct site *))
{
	struct site site = { .address = (long)variable, .entry = (long)once };
	sigset_t all, before;

	sigfillset(&all);
	variable[8] = 0; /* unwatched; the page is this process's own from here on */
	for (progress = 1; progress <= times; progress++) {
		sigprocmask(SIG_BLOCK, &all, &before);
		once(&site);
		variable[8] = 0; /* QEMU forgets a hit only at a write nearby */
		sigprocmask(SIG_SETMASK, &before, NULL);
	}
	site.physical = physical_address(site.address);
	return site;
}

/* For an ioctl that writes one word, as a 32-bit task makes it. */
static inline int compat_ioctl(int fd, unsigned long request, long *word)
{
	long result = -ENOSYS;

#ifdef __x86_64__
	long *low = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT | MAP_POPULATE, -1, 0);

	request -= 4 << _IOC_SIZESHIFT; /* the size of a pointer */
	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(54), "b"(fd), "c"(request), "d"(low)
			 : "r8", "r9", "r10", "r11", "memory");
	*word = *low;
	munmap(low, 1);
#else
	(void)fd, (void)request, (void)word;
#endif
	errno = -(int)result;
	return errno > 0 ? -1 : (int)result;
}
