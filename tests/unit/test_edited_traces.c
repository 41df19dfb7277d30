/* Sound traces, edited: for single fields, and for what the fault kernel lacks. */
#include <glob.h>
#include <inttypes.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "model/facts.h"
#include "oracles/verdict.h"
#include "replay/reproduce/failure.h"
#include "tests/support/traces.h"

enum {
	DEFERRED = PERF_RECORD_CALLCHAIN_DEFERRED,
	UNKNOWN_TYPE = 63,
};

/* Adds to a word of what an operation yielded, or of its first record of a type. */
struct edit {
	const char *trace;
	size_t op;
	unsigned type;
	int word; /* if negative, from the record's end */
	int64_t change;
	const char *complaint;
};

static int64_t *words_of(struct recording *run, size_t op)
{
	return (int64_t *)(run->trace.data.data + run->trace.results[op].offset);
}

static int64_t *record_in(struct recording *run, size_t op, unsigned type, long nth)
{
	int64_t *record = (int64_t *)find_record((struct records *)words_of(run, op), type, nth);

	assert_non_null(record);
	return record;
}

/* Frees the run. */
static void assert_complaint(struct recording *run, const char *complaint)
{
	struct verdict verdict = judge(&run->features, &run->program, &run->trace);
	const char *found = "no failure";

	for_each(violation, &verdict.violations)
		if (violation->bug == NONE)
			found = violation->claim.complaint;
	if (!strstr(found, complaint))
		fail_msg("\"%s\" is wrong, and not \"%s\"", found, complaint);
	verdict_free(&verdict);
	recording_free(run);
}

static void each_wrong_word_is_noticed(void **state)
{
	static const char lost[] = "deferred-and-lost", targets[] = "deferred-for-every-target",
			  group[] = "throttled-group-stops", error[] = "error-state-signals",
			  fdinfo[] = "fdinfo-follows-modify", switches[] = "switches-alternate",
			  exclusions[] = "exclusions-hold";
	static const int64_t out = (int64_t)PERF_RECORD_MISC_SWITCH_OUT << 32;
	static const struct edit edits[] = {
		{ lost, 7, DEFERRED, 0, -(INT64_C(1) << 32), "wrong mode" },
		{ lost, 7, DEFERRED, 1, 1, "never came" },
		{ lost, 6, DEFERRED, 1, INT64_C(2) << 32, "have one cookie" }, /* the next one */
		{ lost, 7, DEFERRED, 2, 1, "wrong size" },
		{ lost, 7, DEFERRED, 3, INT64_MIN, "user space" },
		{ lost, 7, DEFERRED, -4, 1, "wrong pid" },
		{ lost, 7, DEFERRED, -4, INT64_C(1) << 32, "wrong tid" },
		{ lost, 7, DEFERRED, -3, INT64_C(1) << 40, "after its cause" },
		{ lost, 7, DEFERRED, -2, 1, "event's id" },
		{ lost, 7, DEFERRED, -1, 1, "wrong cpu" },
		{ lost, 7, PERF_RECORD_SAMPLE, -2, 1, "is not deferred" },
		{ lost, 12, PERF_RECORD_LOST, 2, -2, "do not add up" },
		{ lost, 13, 0, 2, -2, "PERF_FORMAT_LOST" },
		/* Inherited and redirected, a CPU, a cgroup, and another task. */
		{ targets, 15, DEFERRED, 0, UNKNOWN_TYPE - DEFERRED, "never came" },
		{ targets, 16, DEFERRED, 0, UNKNOWN_TYPE - DEFERRED, "number of deferred" },
		{ targets, 17, DEFERRED, 0, UNKNOWN_TYPE - DEFERRED, "do not add up" },
		{ targets, 19, DEFERRED, 0, UNKNOWN_TYPE - DEFERRED, "do not add up" },
		{ group, 13, 0, 0, -1, "the count is wrong" },
		{ group, 14, PERF_RECORD_UNTHROTTLE, 0, -1, "do not alternate" },
		{ group, 15, PERF_RECORD_SAMPLE, 0, PERF_RECORD_UNTHROTTLE - PERF_RECORD_SAMPLE,
		  "a member logs" },
		{ error, 4, 0, SIGNALS_COUNT, -1, "with no SIGIO" },
		{ error, 4, 0, SIGNALS_CODE, POLL_IN - POLL_ERR, "does not say POLL_ERR" },
		{ error, 4, 0, SIGNALS_FD, -1, "wrong descriptor" },
		{ fdinfo, 4, 0, FDINFO_TYPE, 6, "wrong type" },
		{ fdinfo, 4, 0, FDINFO_CONFIG, 1, "wrong config" },
		{ fdinfo, 4, 0, FDINFO_CONFIG1, 1, "wrong config1" },
		{ fdinfo, 4, 0, FDINFO_CONFIG3, 1, "wrong config3" },
		{ fdinfo, 4, 0, FDINFO_CONFIG4, 1, "wrong config4" },
		{ fdinfo, 5, 0, FDINFO_PMU_TYPE, 1, "wrong pmu_type" },
		/* As they were before the breakpoint was modified. */
		{ fdinfo, 5, 0, FDINFO_CONFIG1, -8, "wrong config1" },
		{ fdinfo, 5, 0, FDINFO_CONFIG2, 4, "wrong config2" },
		{ "every-part-of-a-sample", 10, PERF_RECORD_SAMPLE, 2, 1, "wrong raw_pid" },
		{ "every-part-of-a-sample", 10, PERF_RECORD_SAMPLE, 3, INT64_C(1) << 32,
		  "wrong raw_argument" },
		{ "trap-tells-its-cause", 2, 0, SIGNALS_TRAP_ADDRESS, 8, "the address" },
		{ "trap-tells-its-cause", 2, 0, SIGNALS_TRAP_TYPE, 1, "the event's type" },
		{ "trap-tells-its-cause", 2, 0, SIGNALS_TRAP_FLAGS, -1, "TRAP_PERF_FLAG_ASYNC" },
		{ "sleeper-is-woken", 7, 0, 0, 1, "was not woken" },
		{ "pulses-share-counters", 7, 0, 0, -1, "a counter was idle" },
		{ "pulses-share-counters", 14, 0, 0, -1, "what its leader did" },
		{ "ring-passes-both-limits", 3, 0, 1, -4, "beyond perf_event_mlock_kb" },
		{ "pmu-goes-away", 3, 0, 0, -POLLERR, "POLLERR" },
		{ switches, 5, PERF_RECORD_SWITCH, 0, -out, "not followed by a switch out" },
		{ switches, 6, PERF_RECORD_SWITCH_CPU_WIDE, 1, INT64_C(1) << 32, "another task" },
		{ exclusions, 7, PERF_RECORD_SAMPLE, 0, -(INT64_C(1) << 32), "a mode that it" },
		{ exclusions, 8, 0, 0, 1, "the count is wrong" },
		{ exclusions, 9, PERF_RECORD_SAMPLE, 2, -384, "wrong callchain_context" },
		{ exclusions, 9, PERF_RECORD_SAMPLE, 3, INT64_C(1) << 32, "wrong callchain_ip" },
	};

	(void)state;
	for_each_in_array(edit, edits) {
		struct recording run = load_trace(edit->trace, "sound");
		int64_t *words = edit->type ? record_in(&run, edit->op, edit->type, 0)
					    : words_of(&run, edit->op);
		int end = edit->word < 0 ? ((struct perf_event_header *)words)->size / 8 : 0;

		words[end + edit->word] += edit->change;
		assert_complaint(&run, edit->complaint);
	}
}

static bool is_noticed(struct recording *run, int64_t *word)
{
	*word ^= 1;

	AUTO(verdict) verdict = judge(&run->features, &run->program, &run->trace);
	*word ^= 1;
	return first_new_violation(&verdict);
}

static void every_word_of_a_record_is_checked_but_these(void **state)
{
	static const char sample[] = "every-part-of-a-sample", others[] = "every-side-band-record";
	static const struct {
		const char *trace;
		size_t op;
		unsigned type;
		uint64_t unchecked; /* words, counting the header */
	} records[] = {
		/* But for the frame's link to the next. */
		{ sample, 6, PERF_RECORD_SAMPLE, BIT(14) },
		{ others, 8, PERF_RECORD_COMM, 0 },
		{ others, 8, PERF_RECORD_MMAP2, BIT(7) }, /* the inode's generation */
		{ others, 8, PERF_RECORD_NAMESPACES,
		  BIT(3) | BIT(4) | (BIT(17) - BIT(7)) }, /* not uts */
		{ others, 8, PERF_RECORD_CGROUP, 0 },
		{ others, 8, PERF_RECORD_KSYMBOL, BIT(3) }, /* a name, which only the JIT gives */
		{ others, 8, PERF_RECORD_BPF_EVENT, 0 },
		{ others, 8, PERF_RECORD_SWITCH, BIT(2) }, /* the cpu */
		{ others, 14, PERF_RECORD_FORK, BIT(3) },  /* a time by perf's own clock */
		{ others, 15, PERF_RECORD_MMAP2, 0 },
		{ others, 15, PERF_RECORD_EXIT, BIT(3) },
	};

	(void)state;
	for_each_in_array(each, records) {
		struct recording run = load_trace(each->trace, "sound");
		int64_t *words = record_in(&run, each->op, each->type, 0);
		uint64_t unchecked = 0;

		for (int word = 1; word < ((struct perf_event_header *)words)->size / 8; word++)
			unchecked |= is_noticed(&run, &words[word]) ? 0 : BIT(word);
		if (unchecked != each->unchecked)
			fail_msg("type %u has the unchecked words %#" PRIx64, each->type,
				 unchecked);
		recording_free(&run);
	}
}

static void known_bugs_are_excused_in_their_rarer_forms(void **state)
{
	AUTO_FREE char *pattern = format("%s/tests/data/traces/*.excused", source_tree());
	glob_t names;

	(void)state;
	assert_int_equal(glob(pattern, 0, NULL, &names), 0);
	for (size_t i = 0; i < names.gl_pathc; i++) {
		*strrchr(names.gl_pathv[i], '.') = '\0';

		struct recording run = load_trace(strrchr(names.gl_pathv[i], '/') + 1, "excused");
		assert_complaint(&run, "no failure");
	}
	globfree(&names);
}

static void only_a_host_may_have_a_low_rate_that_nobody_set(void **state)
{
	(void)state;
	for (int is_on_host = 0; is_on_host < 2; is_on_host++) {
		struct recording run = load_trace("low-rate-throttles", "excused");

		run.program.items[0].arg[0] = USUAL_SAMPLE_RATE;
		run.features.host_omits = is_on_host ? OMITTED_ON_EVERY_HOST : 0;
		assert_complaint(&run, is_on_host ? "no failure" : "samples");
	}
}

static void a_period_that_stays_and_an_idle_sample_are_noticed(void **state)
{
	struct recording run = load_trace("tick-adapts-period", "sound");

	(void)state;
	record_in(&run, 5, PERF_RECORD_SAMPLE, 2)[1] = 1;
	assert_complaint(&run, "still 1");
	run = load_trace("tick-adapts-period", "sound");
	words_of(&run, 5)[0] = 0;
	run.trace.results[5].size = 8;
	assert_complaint(&run, "samples");
	run = load_trace("exclusions-hold", "sound");
	record_in(&run, 7, PERF_RECORD_SAMPLE, 0)[1] = 0;
	assert_complaint(&run, "the idle task");
}

static void a_clock_that_stands_and_a_fifth_slot_are_noticed(void **state)
{
	struct recording run = load_trace("clock-grows-between-samples", "sound");

	(void)state;
	record_in(&run, 3, PERF_RECORD_SAMPLE, 1)[1] = record_in(&run, 3, PERF_RECORD_SAMPLE, 0)[1];
	assert_complaint(&run, "stood still");
	for (size_t op = 4; op <= 5; op++) {
		run = load_trace("slots-add-up", "sound");
		run.trace.results[op].value = 20;
		assert_complaint(&run, "slot is taken");
	}
}

static void wrong_bodies_and_missing_signals_are_new(void **state)
{
	struct recording run = load_trace("mmap-record", "wrong");

	(void)state;
	assert_complaint(&run, "wrong len");
	run = load_trace("timer-never-hangs-up", "wrong");
	assert_complaint(&run, "does not say POLL_HUP");
	run = load_trace("timer-never-hangs-up", "wrong");
	words_of(&run, 5)[SIGNALS_CODE] = POLL_HUP;
	assert_complaint(&run, "no failure");
	run = load_trace("watermark-sends-no-signal", "known");
	features_note_bug(&run.features, "watermark-sends-no-signal", EVIDENCE_NOT_IN_BASELINE);
	assert_complaint(&run, "no SIGIO came");
	run = load_trace("ring-passes-both-limits", "sound");
	run.trace.results[8].value = 0;
	assert_complaint(&run, "both limits");
}

static void only_those_that_ask_get_callchains(void **state)
{
	struct recording run = load_trace("deferred-and-lost", "sound");

	(void)state;
	run.program.items[1].attr.is.defer_output = 0;
	assert_complaint(&run, "number of deferred callchains");

	run = load_trace("deferred-and-lost", "sound");
	run.program.items[0].attr.is.exclude_callchain_user = 1;
	assert_complaint(&run, "do not add up");

	run = load_trace("exit-drops-callchain", "known");
	run.program.items[1].attr.is.defer_callchain = 0;
	assert_complaint(&run, "nothing asked for that");
}

static void a_timers_cookies_are_answered_too(void **state)
{
	struct recording run = load_trace("deferred-timer", "sound");

	(void)state;
	record_in(&run, run.program.count - 1, DEFERRED, 0)[1]++;
	assert_complaint(&run, "never came");
}

static void a_member_stops_only_where_groups_are_throttled(void **state)
{
	struct recording run = load_trace("throttled-group-stops", "sound");

	(void)state;
	assert_int_equal(words_of(&run, 11)[0], 0);
	run.features.offered &= ~BIT(FEATURE_GROUP_THROTTLE);
	assert_complaint(&run, "the count is wrong");
}

static void a_member_that_stays_stopped_is_a_known_bug(void **state)
{
	struct recording run = load_trace("throttled-member-restarts", "wrong");

	(void)state;
	assert_int_equal(words_of(&run, run.program.count - 1)[0], 0);
	assert_complaint(&run, "no failure");

	run = load_trace("throttled-member-restarts", "wrong");
	features_note_bug(&run.features, "spent-event-stays-stopped", EVIDENCE_NOT_IN_BASELINE);
	assert_complaint(&run, "the count is wrong");
}

static void a_leader_must_log_for_its_member(void **state)
{
	struct recording run = load_trace("throttled-member-shares-ring", "sound");
	size_t drain = run.program.count - 1;
	const struct records *records = (struct records *)words_of(&run, drain);

	(void)state;
	for (unsigned type = PERF_RECORD_THROTTLE; type <= PERF_RECORD_UNTHROTTLE; type++)
		while (count_records(records, type))
			*record_in(&run, drain, type, 0) += UNKNOWN_TYPE - type;
	assert_complaint(&run, "without being throttled");
}

static void an_older_kernel_may_not_signal_the_error_state(void **state)
{
	struct recording run = load_trace("error-state-signals", "sound");

	(void)state;
	run.features.offered &= ~BIT(FEATURE_POLL_ERROR);
	assert_complaint(&run, "number of SIGIOs");
}

static void a_signal_may_be_late_only_under_preempt_rt_and_never_early(void **state)
{
	struct recording run = load_trace("late-signal-on-rt", "sound");

	(void)state;
	run.trace.results[4].progress = 2;
	assert_complaint(&run, "wrong point");
	run = load_trace("late-signal-on-rt", "sound");
	*strstr(run.features.version, "_RT") = '\0';
	assert_complaint(&run, "wrong point");
}

static void a_starved_task_is_not_called_stuck(void **state)
{
	struct recording run = load_trace("paused-ring-faults", "broken");

	(void)state;
	run.trace.header.ending = ENDING_STARVED;
	assert_complaint(&run, "no failure");
	run = load_trace("paused-ring-faults", "broken");
	run.trace.header.ending = ENDING_TIME_LIMIT;
	assert_complaint(&run, "never returned");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_wrong_word_is_noticed),
		cmocka_unit_test(every_word_of_a_record_is_checked_but_these),
		cmocka_unit_test(known_bugs_are_excused_in_their_rarer_forms),
		cmocka_unit_test(only_a_host_may_have_a_low_rate_that_nobody_set),
		cmocka_unit_test(a_period_that_stays_and_an_idle_sample_are_noticed),
		cmocka_unit_test(a_clock_that_stands_and_a_fifth_slot_are_noticed),
		cmocka_unit_test(wrong_bodies_and_missing_signals_are_new),
		cmocka_unit_test(only_those_that_ask_get_callchains),
		cmocka_unit_test(a_timers_cookies_are_answered_too),
		cmocka_unit_test(a_member_stops_only_where_groups_are_throttled),
		cmocka_unit_test(a_member_that_stays_stopped_is_a_known_bug),
		cmocka_unit_test(a_leader_must_log_for_its_member),
		cmocka_unit_test(an_older_kernel_may_not_signal_the_error_state),
		cmocka_unit_test(a_signal_may_be_late_only_under_preempt_rt_and_never_early),
		cmocka_unit_test(a_starved_task_is_not_called_stuck),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
