/* The executor: PID 1 of a guest or a process under --host, and what an actor executes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "executor/boot.h"
#include "executor/host.h"
#include "executor/runner.h"
#include "executor/serve.h"
#include "program/link.h"

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], LINK_HOST_ARGUMENT) == 0)
		host_main();
	/* An actor in a pid namespace has that number too. */
	if (getpid() != 1 || strcmp(argv[0], "actor") == 0)
		return runner_resume(argc, argv);

	/* A container has a PID 1 too, and its kernel is not ours to play with. */
	if (!getenv(LINK_GUEST_VARIABLE)) {
		fputs("executor: this program runs only in a guest that perfidy starts\n", stderr);
		return STATUS_BAD_INPUT;
	}
	boot();
	serve(boot_map_link(), &(struct features){ 0 });
}
