/* What an actor may do. */
#pragma once

#include <stdbool.h>

/* Confines this process and all its descendants. False if the kernel has no seccomp filters. */
bool sandbox_enter(void);
