/* A guest's whole file system: the executor, the devices that it cannot wait for, and any cargo. */
#pragma once

#include "vm/cargo.h"

/* `cargo` may be NULL. */
bool initramfs_write(const struct arch *arch, const struct cargo *cargo, int fd,
		     struct error *error);
/* The foreign one is empty unless there were tools to compile it. */
struct mapping executor_for(const struct arch *arch);
