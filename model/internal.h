/* Between the model's own files. Each calls only those that come before it here. */
#pragma once

#include "model/event.h"

/* noise.c */
bool may_count_exec(const struct model *model, const struct event *event, int actor);
bool event_is_noisy(const struct model *model, const struct event *event);
bool is_about_its_task(const struct event *event);
bool counts_delays(const struct event *event);
void lose_event_limit(struct model *model, struct event *event);
bool may_count_noise(const struct model *model, const struct event *event, int actor,
		     bool anyone_faults);

/* hook.c and bounds.c: see model/hook.h. */

/* clocks.c */
/* The cgroups that may be on a CPU, themselves or through one below them. */
uint64_t cgroups_on(const struct model *model, int cpu);
void watch_clocks(struct model *model);
/* The event may be throttled from here on. */
void throttle_group(struct model *model, struct event *event);

/* timeline.c */
void timeline_update(struct model *model, struct event *event);
void timeline_prove(struct model *model, int actor);
void timeline_pause(struct model *model, struct event *event);
void timeline_leap(struct model *model, struct event *event);
bool timeline_longest(const struct event *event, enum span_kind kind, struct moment from,
		      struct moment to, struct sum *time);
/* `is_sound`: a read at the end shows that the event is not in the error state. */
void timeline_shortest(const struct event *event, bool running, bool is_sound, struct moment from,
		       struct moment to, struct sum *time);

/* signals.c */
void signal_overflows(struct model *model, struct event *event, int actor, struct range overflows);
void restart_signals(struct event *event);
void signal_perhaps(struct model *model, const struct event *event);
void signal_anyhow(struct model *model, const struct event *event); /* SIGTRAP too, to anyone */
void signal_error(struct model *model, struct event *pinned); /* it may enter the error state */

/* expect.c */
void must_fail(struct expectation *expectation, int error, const char *reason);
void may_fail(struct expectation *expectation, int error);
void refuse_if(bool condition, struct expectation *expectation, const char *reason); /* EINVAL */
/* For a call that some limit of the machine's applies to. On the host, others move that limit. */
void expect_limit(const struct model *model, struct expectation *expectation, bool is_beyond,
		  int error, const char *reason);
void expect_frequency(const struct model *model, struct expectation *expectation,
		      uint64_t frequency);
void expect_injected_fault(struct expectation *expectation, bool succeeded);
void expect_output(const struct event *event, const struct event *output,
		   struct expectation *expectation);

/* locked.c */
struct charge charge_for(const struct model *model, int actor, uint64_t pages);
struct range pinned_kilobytes(const struct model *model, int process);
void expect_pin(const struct model *model, int actor, struct expectation *expectation);
void expect_locked_memory(struct model *model, int actor, uint64_t pages,
			  struct expectation *expectation);

/* wakeups.c */
void wake_reader(struct ring *ring, const struct event *event, unsigned type, struct range written,
		 size_t size);
void note_waiter(struct ring *ring, enum waiter waiter, struct value seen);
void look_at_sleeper(struct model *model, size_t index);

/* ring.c */
void map_ring(struct model *model, const struct op *op, struct event *event);
int64_t ring_kilobytes(const struct model *model, const struct ring *ring); /* with its page */
void unmap_aux_area(struct model *model, struct ring *ring);
void unmap_ring(struct model *model, struct event *event, int process);
void attach_ring(struct event *event, struct ring *ring);
void ring_write(struct model *model, struct event *event, unsigned type, struct range records,
		const struct burst *burst);

/* aux.c */
void map_aux_area(struct model *model, const struct op *op, struct event *event);
void write_aux(struct model *model, struct event *event, const struct op *work, struct range hits);

/* sideband.c */
void sideband(struct model *model, int actor, unsigned type, struct range records);
void sideband_data_mapping(struct model *model, int actor, struct range records);
void sideband_of_operation(struct model *model, const struct op *op);
void sideband_noise(struct model *model, struct event *event);

/* deferred.c */
bool event_defers(const struct model *model, const struct event *event);
/* `is_noise`: they are not the samples of an exact workload. */
void sample_callchains(struct model *model, const struct burst *burst, struct range overflows,
		       bool is_noise);
void unwind_after_hits(struct model *model, int actor, uint64_t hits);
void watch_callchains(struct model *model);
/* The actor has finished an operation that began after the step `since`. */
void note_return_to_user(struct model *model, int actor, uint32_t since);
/* A drain may come between another task's sample and its record. */
void part_callchains(struct model *model, struct ring *ring, int reader);

/* overflow.c */
struct burst sample_burst(const struct model *model, struct event *event, int actor);
void start_period(struct event *event, struct child_event *child);
void change_period(struct model *model, struct event *event, uint64_t value);
/* From here on the next overflow is at most so far away, and up to two may be extra. */
void blur_phase(struct child_event *child, uint64_t longest);
void blur_periods(struct event *event);
uint64_t hits_until_overflow(struct model *model, struct event *event, int actor, uint64_t nth);
void event_hit(struct model *model, struct event *event, int actor, struct range hits,
	       uint64_t done_before);

/* pmu.c */
enum {
	LOWEST_RANK = 3
};

unsigned counters_for(const struct event *event); /* 0 if it takes none, or is not known to fit */
bool asks_for_user_reads(const struct event *event);
void join_pmu(struct model *model, struct event *event);
int rank_of(const struct event *event);
bool may_compete(const struct event *event, const struct event *other);
/* Whether the group surely fits beside every group whose rank is at most `rank`. */
bool fits_beside(const struct model *model, const struct event *leader, int rank);
void compete_for_counters(struct model *model);
void note_ticks(struct model *model, int actor);
/* `sees` has, for each open event, whether it counts these pulses. */
void share_pulses(struct model *model, int actor, uint64_t hits, const enum certainty *sees);

/* hits.c */
void count_cycles(struct model *model, int actor);
void count_ticks(struct model *model, const struct op *ticks);
void output_by_bpf(struct model *model, struct event *event, int actor);
void count_exec(struct model *model, int actor);
void count_switch(struct model *model, int actor, bool migrates);
void count_noise(struct model *model, bool anyone_faults);
enum certainty event_hears(struct model *model, struct event *event, int actor);

/* step.c */
void model_lose_if(struct model *model, enum blind_spot spot, bool condition);
void model_step(struct model *model, size_t op);
void model_settle(struct model *model);
struct observation observation_now(const struct model *model, size_t index, enum channel channel);
struct result *model_prediction(struct model *model, size_t op);
int64_t model_result(const struct model *model, size_t op); /* the trace's, or the predicted */

/* control.c */
void switch_child(struct model *model, struct event *event, int actor, enum certainty is_on);
void switch_event(struct model *model, struct event *event, enum certainty is_on);
void control_each(struct model *model, const struct op *op);
void note_scheduled_in(struct model *model, int actor);
bool op_reaches(struct model *model, const struct op *op, struct event *event);

/* lifetime.c */
struct event event_from(const struct model *model, const struct op *op);
void open_event(struct model *model, const struct op *op, const struct expectation *expectation);
void name_event(struct model *model, int actor, int64_t name, struct event *event);
void close_event(struct model *model, int actor, int64_t name);
void replug(struct model *model);
void follow_raw_ioctl(struct model *model, const struct op *op, struct event *event);
void release_if_unused(struct model *model, struct event *event);
void drop_holdings(struct model *model, int process, bool is_exec);
void event_free(struct event *event);

/* tasks.c */
void abort_fork(struct model *model, int parent);
void task_operation(struct model *model, const struct op *op);

/* expect_hardware.c */
void expect_hardware(struct model *model, const struct event *event, const struct event *leader,
		     struct expectation *expectation);

/* expect_open.c */
void expect_open(struct model *model, const struct op *op, struct expectation *expectation);

/* calls.c */
void control_event(struct model *model, const struct op *op, struct event *event);

/* interval.c */
void add_observation(struct model *model, struct event *event, struct observation observation);
void observe_values(struct model *model, struct event *event, struct observation observation,
		    struct value first_word, int member_count);
void observe_id(struct model *model, struct event *event, struct value id, enum channel channel,
		const struct premises *premises);

/* drain.c */
void drain_ring(struct model *model, size_t index, struct event *event);

/* observe.c */
void observe(struct model *model, size_t index);
bool was_switched_since_page(struct event *event);

/* perform.c */
void model_perform(struct model *model, size_t index);

/* workload.c */
size_t run_workload(struct model *model, size_t index);

/* race.c */
size_t run_race(struct model *model, size_t first);
