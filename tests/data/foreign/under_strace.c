/*
 * Linked into a program, this starts it again under strace, whose output is the standard error.
 * `perfidy exec` brings one program along, so strace is inside it. STRACE is its path.
 */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/embed.h"

EMBED(strace, STRACE);

__attribute__((constructor)) static void start_under_strace(void)
{
	char self[256] = "";

	if (getenv("UNDER_STRACE"))
		return;
	setenv("UNDER_STRACE", "1", 1);

	int fd = memfd_create("strace", MFD_CLOEXEC);
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) > 0 &&
	    write(fd, strace, EMBEDDED_SIZE(strace)) > 0)
		fexecve(fd, (char *[]){ "strace", "-f", "-v", "-tt", self, NULL }, environ);
	_exit(127);
}
