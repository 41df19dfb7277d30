/* Tells a guest that is slow from one that the host has starved. */
#pragma once

#include "vm/guest.h"

/* Since it started: the time in which it ran, or slept of its own accord. */
uint64_t guest_usable_time(struct guest *guest);
