/* A new guest. */
#pragma once

#include "vm/guest.h"

/* Boots and waits for the executor's greeting, or restores a snapshot of a guest that did. */
struct guest *guest_start(const struct target *target, struct error *error);
