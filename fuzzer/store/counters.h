/*
 * A campaign's counters. This table drives resuming, the summary, merging and what is shown. A new
 * one goes last: from FORMER on, the state of an earlier release may lack them.
 */
#pragma once

/* clang-format off */
#define COUNTERS(X) \
	X(RESUMES, "resumes", "resumes", "resumes", NULL, "times that it went on after a stop or a kill") \
	X(PROGRAMS, "programs", "programs", NULL, NULL, "programs that ran, less reruns and candidates") \
	X(BOOTS, "boots", "boots", NULL, NULL, "guests that were started") \
	X(CALLS, "calls", "calls", NULL, NULL, "calls that can fail") \
	X(FAILED_CALLS, "failed_calls", NULL, NULL, NULL, "calls that did") \
	X(PERF_CALLS, "perf_calls", "perf_calls_succeeded", NULL, NULL, "successful system calls that open or act on events") \
	X(EXACT_READS, "exact_reads", "exact_reads", NULL, NULL, "counts read from exact events in lockstep") \
	X(EXACT_CHECKS, "exact_reads_checked", NULL, NULL, NULL, "those that had one right answer") \
	X(UNTRIAGED, NULL, "untriaged", "untriaged", "failures", "only counted: they resemble a saved one, or there was no time to minimize them") \
	X(OMITTED, "omitted_programs", "omitted_programs", NULL, "programs", "left out by --host") \
	X(SHORTENED, "shortened_programs", "shortened_programs", "shortened", "programs", "cut off before a crash that keeps coming") \
	X(TIME_LIMIT, "time_limit", "unfinished.time_limit", "unfinished", "programs", "cut off at the time limit") \
	X(ABANDONED, "abandoned", "unfinished.abandoned", "unfinished", "programs", "abandoned: an actor was lost, or could not start") \
	X(LOST_PROGRAMS, "lost_programs", "unfinished.lost", "unfinished", "programs", "given up after losing three guests in a row") \
	X(LOST_GUESTS, "lost_guests", "lost_guests", "lost", "guests", "lost with no finding to show for it, and replaced; see lost/") \
	X(UNDECIDED, "undecided_claims", "undecided_claims", NULL, "claims", "undecided: their premises did not hold") \
	X(UNSTEADY, NULL, "diff.unsteady", "unsteady", "differences", "gone at the next runs; see aside/") \
	X(SHARED_CRASHES, NULL, "diff.shared_crashes", "crashes", "crashes", "on both kernels alike; see aside/") \
	X(FORMER, "former_programs", "former_programs", NULL, NULL, "programs that ran to their end before the last --new-kernel") \
	X(UNTUNED, "untuned_programs", "untuned_programs", "settings", NULL, "programs that ran with the kernel's own settings") \
	X(RACES, "races", "races", "races", NULL, "programs that had a race") \
	X(HELD, "held_races", "held_races", "held", NULL, "races in which a task was held inside the kernel")

#define COUNTER_NAME(name, ...) COUNTER_##name,
#define COUNTER_ROW(name, ...) { __VA_ARGS__ },

enum counter { COUNTERS(COUNTER_NAME) COUNTER_COUNT };

/* All but the words may be NULL. */
static const struct counter_spec {
	const char *key;     /* in state.json */
	const char *path;    /* in summary.json */
	const char *heading; /* of its line in the closing summary */
	const char *skipped; /* what it counts, if the report lists that as not checked */
	const char *words;
} counters[] = { COUNTERS(COUNTER_ROW) };
/* clang-format on */
