/* The guest's whole file system: the executor as /init, and the devices that it cannot wait for. */
#pragma once

#include "vm/arch.h"

bool initramfs_write(const struct arch *arch, int fd, struct error *error);
/* The native executor by itself. On failure errno says why. */
bool initramfs_write_executor(int fd);
/* The foreign one is built in only where there were tools to compile it. */
bool initramfs_has_executor(const struct arch *arch);
