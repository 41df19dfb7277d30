#include "oracles/oracle.h"

static void check(struct value enabled, struct value running, int64_t skew, struct checker *out)
{
	if (value_exists(enabled))
		claim_at_least(out, just(enabled), constant(0), "time_enabled is negative");
	if (value_exists(running))
		claim_at_least(out, just(running), constant(0), "time_running is negative");
	if (value_exists(enabled) && value_exists(running))
		claim_near(out, just(running), IS_AT_MOST, just(enabled), skew,
			   "time_running exceeds time_enabled");
}

static void check_observation(const struct fact *fact, struct checker *out)
{
	check(fact->observation->value[ENABLED], fact->observation->value[RUNNING],
	      fact->observation->skew, out);
}

static void check_read_record(const struct fact *fact, struct checker *out)
{
	struct read_layout layout = read_layout(fact->event->attr.read_format, 1);

	if (fact->record->type == PERF_RECORD_READ)
		check(word_after(field_named(fact, "values"), layout.enabled, "enabled"),
		      word_after(field_named(fact, "values"), layout.running, "running"), 0, out);
}

const struct oracle time_order = {
	.about = { .name = "time.order",
		   .promise = "running <= enabled, and neither is negative",
		   .source = "perf_event_open(2), PERF_FORMAT_TOTAL_TIME_RUNNING" },
	.on = { [FACT_OBSERVATION] = check_observation, [FACT_RECORD] = check_read_record },
};
