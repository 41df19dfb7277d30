/* The cgroups that programs name. */
#pragma once

#include "program/op.h"

/* Replaces them with new ones, as a cgroup keeps perf's clock from one program to the next. */
void cgroups_renew(void);
void cgroups_open(int fds[CGROUPS]);
