/* The executor as a process among others, on the machine's own kernel. */
#pragma once

/* main() under --host. It ends when perfidy hangs up, and takes all its processes along. */
_Noreturn void host_main(void);
