/* Booting a guest, and saying why it did not boot. */
#pragma once

#include "vm/arch.h"
#include "vm/guest.h"

/* Waits for the greeting, and sets the target's planted fault. `snapshot` may be NULL. */
bool guest_boot(struct guest *guest, const struct target *target, const struct snapshot *snapshot,
		struct error *error);
bool guests_use_kvm(const struct arch *arch); /* as far as their boots have shown */
