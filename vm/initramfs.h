/* The guest's whole file system: the executor as /init, and the devices that it cannot wait for. */
#pragma once

#include "base/error.h"

bool initramfs_write(int fd, struct error *error);
