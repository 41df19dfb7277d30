/* What the host gives its guests: KVM and a PMU, or else the reason and what to do about it. */
#pragma once

#include "vm/arch.h"

/* Whether the guest is of the host's architecture, and $PERFIDY_ACCEL does not ask for "tcg". */
bool kvm_is_wanted(const struct arch *arch);
/* NULL if KVM seems to work. */
const char *kvm_obstacle(const struct arch *arch);

/* For a guest that has no counters. */
const char *kvm_explain_no_pmu(const struct arch *arch, bool uses_kvm);

static inline bool kvm_is_usable(const struct arch *arch)
{
	return kvm_is_wanted(arch) && !kvm_obstacle(arch);
}
