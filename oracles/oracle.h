/* The words in which an oracle states its promise. */
#pragma once

#include "oracles/checker.h"
#include "oracles/list.h"

/* `premises` may be NULL. */
void claim_that(struct checker *out, const struct premises *premises, struct sum seen,
		enum relation relation, struct sum bound, const char *complaint);
#define claim_equal(out, seen, ...) claim_that(out, NULL, seen, IS_EQUAL, __VA_ARGS__)
#define claim_at_most(out, seen, ...) claim_that(out, NULL, seen, IS_AT_MOST, __VA_ARGS__)
#define claim_at_least(out, seen, ...) claim_that(out, NULL, seen, IS_AT_LEAST, __VA_ARGS__)
/* For two sides that come from different clocks. */
void claim_roughly(struct checker *out, struct sum seen, enum relation relation, struct sum bound,
		   const char *complaint);
void claim_within(struct checker *out, const struct premises *premises, struct sum seen,
		  struct range range, const char *complaint);

/* For claim_too(). */
#define AS(oracle) BIT(oracle##_index)
#define COUNTS (AS(count_exact) | AS(time_clock))
#define TIMES (AS(time_stands) | AS(time_ceiling) | AS(time_advances) | AS(time_running))
#define OVERFLOWS (AS(period_spacing) | AS(overflow_signal))

/* What has borne so on the fact's event and ring, or else on any event. */
op_set history(const struct fact *fact, enum bearing bearing);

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
	return given(word_of(fact->op, SIGNALS_COUNT, "count"), IS_EQUAL,
		     (int64_t)fact->signals->overflows.least);
}
