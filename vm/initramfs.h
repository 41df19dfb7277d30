/* A guest's whole file system: the executor, the devices that it cannot wait for, and any cargo. */
#pragma once

#include "vm/cargo.h"

/* `cargo` may be NULL. */
bool initramfs_write(const struct arch *arch, const struct cargo *cargo, int fd,
		     struct error *error);
/* The native executor by itself. On failure errno says why. */
bool initramfs_write_executor(int fd);
/* The foreign one is built in only where there were tools to compile it. */
bool initramfs_has_executor(const struct arch *arch);
