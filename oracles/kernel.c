/* These two are kept by the console's reader: each program that returns is a claim that held. */
#include "oracles/oracle.h"

const struct oracle kernel_crash = {
	.about = { .name = "kernel.crash",
		   .promise = "no oops, panic, WARN, or report of lockdep or a sanitizer",
		   .source = "the kernel's console" },
};

const struct oracle kernel_hang = {
	.about = { .name = "kernel.hang",
		   .promise = "no stall, and no task that cannot be killed",
		   .source = "the kernel's watchdogs, or its silence" },
};
