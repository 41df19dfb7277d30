/* What an oracle is, and the list of them all. */
#pragma once

#include "model/facts.h"
#include "oracles/violation.h"

struct checker;

struct oracle {
	struct promise about;
	void (*on[FACT_KINDS])(const struct fact *fact, struct checker *out);
	/* Hears every fact before those do, for the sake of claim_too(). */
	void (*on_any)(const struct fact *fact, struct checker *out);
};

/* From general to specific: of those that fail together, the last names the finding. */
// clang-format off
#define ORACLES(X) \
	X(call_result) X(call_privilege) X(call_release) X(read_layout_kept) X(read_identity) \
	X(time_order) X(time_monotonic) X(count_monotonic) X(read_agree) X(time_stands) \
	X(time_ceiling) X(time_advances) X(time_running) X(time_clock) X(count_exact) \
	X(ring_framing) X(period_spacing) X(period_throttle) X(overflow_signal) \
	X(ring_conservation) X(ring_state) X(ring_content) X(ring_bodies) X(ring_sideband) \
	X(ring_poll) X(ring_callchain) X(ring_aux) X(period_frequency) X(count_bystander) \
	X(read_group) X(time_cgroup) X(count_inherit) X(count_reset) X(overflow_refresh) \
	X(period_update) X(ring_redirect) X(control_scope) X(control_exec) X(control_modify) \
	X(call_atomic) X(call_returns) X(pmu_rotation) X(pmu_pinned) X(pmu_group) X(pmu_userread) \
	X(program_expect) X(kernel_crash) X(kernel_hang)
// clang-format on

#define DECLARE_ORACLE(name) extern const struct oracle name;
#define NUMBER_ORACLE(name) name##_index,
ORACLES(DECLARE_ORACLE)
enum {
	ORACLES(NUMBER_ORACLE) ORACLE_COUNT
};

extern const struct oracle *const oracles[ORACLE_COUNT];
