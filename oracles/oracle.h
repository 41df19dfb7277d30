/* What an oracle is, and the words in which it makes claims. */
#pragma once

#include "model/model.h"
#include "oracles/verdict.h"

struct checker;

enum {
	MAX_RESTATED = 12
};

struct oracle {
	struct promise about;
	void (*on[FACT_KINDS])(const struct fact *fact, struct checker *out);

	/*
	 * Some promises say what an operation does, and show in what other oracles check
	 * afterwards. Where this oracle is concerned, the claims of those it restates are its own
	 * as well.
	 */
	bool (*is_concerned)(const struct fact *fact);
	const struct oracle *restates[MAX_RESTATED];
};

/* From the most general to the most specific. */
// clang-format off
#define ORACLES(X) \
	X(call_result) X(call_privilege) X(call_release) X(read_layout_kept) X(read_identity) \
	X(time_order) X(time_monotonic) X(count_monotonic) X(read_agree) X(time_stands) \
	X(time_ceiling) X(time_advances) X(time_running) X(time_clock) X(count_exact) \
	X(ring_framing) X(period_spacing) X(period_throttle) X(overflow_signal) \
	X(ring_conservation) X(ring_content) X(ring_sideband) X(ring_poll) X(ring_callchain) \
	X(count_bystander) \
	X(read_group) X(time_cgroup) X(count_inherit) X(count_reset) X(overflow_refresh) \
	X(period_update) X(ring_redirect) X(control_scope) X(control_exec) X(control_modify) \
	X(call_atomic) X(pmu_rotation) X(pmu_pinned) X(pmu_group) X(pmu_userread) \
	X(kernel_crash) X(kernel_hang)
// clang-format on

#define DECLARE_ORACLE(name) extern const struct oracle name;
ORACLES(DECLARE_ORACLE)

extern const struct oracle *const oracles[];

/* Those that notice when an event is on, or off, against expectation. */
#define STATE_ORACLES                                                                              \
	&count_exact, &time_stands, &time_ceiling, &time_advances, &time_running, &time_clock,     \
		&period_spacing, &overflow_signal

/* Adds the fact's slack, and its premises and the model's. */
void claim_make(struct checker *out, struct claim *claim);

/* `given` may be NULL. */
void claim_that(struct checker *out, const struct premises *given, struct sum seen,
		enum relation relation, struct sum bound, const char *complaint);
/* For two sides that come from different clocks. */
void claim_roughly(struct checker *out, struct sum seen, enum relation relation, struct sum bound,
		   const char *complaint);
/* For two of the kernel's values: either may be out by the fact's slack, and by `skew`. */
void claim_near(struct checker *out, struct sum seen, enum relation relation, struct sum bound,
		int64_t skew, const char *complaint);
void claim_within(struct checker *out, const struct premises *given, struct sum seen,
		  struct range range, const char *complaint);
/* That the time at `offset` in the fact's record, which is a `what`, is that of its cause. */
void claim_in_time(struct checker *out, const struct fact *fact, int offset, const char *what);

/* Bits of enum cause: what has happened to the event or the ring that the fact is about. */
unsigned causes_of(const struct fact *fact);
/* "time_enabled" or "time_running", and then the rest of a complaint. */
#define ABOUT_TIME(interval, rest)                                                                 \
	((interval)->quantity == ENABLED ? "time_enabled " rest : "time_running " rest)

static inline bool is_measured(const struct observation *observation)
{
	return observation->channel > CHANNEL_RESET;
}

static inline bool is_on_one_channel(const struct interval *interval)
{
	return interval->first->channel == interval->last->channel;
}

/* A SIGIO that is sent while another waits is dropped, code and all. */
static inline struct premises no_signal_merged(const struct fact *fact)
{
	return (struct premises){ 1,
				  { { word_of(fact->op, SIGNALS_COUNT, "count"), IS_EQUAL,
				      (int64_t)fact->signals->overflows.least } } };
}
