#include "replay/emit/plan.h"

#include <search.h>
#include <stdlib.h>

#include "base/clock.h"
#include "program/task_set.h"
#include "replay/emit/ring.h"
#include "replay/emit/signals.h"

enum {
	LONG_SPIN = 5000, /* microseconds: five slices, of which one is enough */
};

const struct op *birth_of(const struct program *program, int64_t actor, size_t index)
{
	while (actor && index--)
		if (op_is_birth(&program->items[index]) && program->items[index].arg[0] == actor)
			return &program->items[index];
	return NULL;
}

bool is_named_after(const struct program *program, const struct op *op, int64_t event)
{
	while (++op < program->items + program->count)
		for (int arg = 0; arg < MAX_ARGS; arg++)
			if (arg_is_event(op, arg) && op->arg[arg] == event)
				return true;
	return false;
}

/* With room for what the executor does ahead of time. */
unsigned time_limit(const struct program *program)
{
	return 2 + (unsigned)(3 * program_time_limit(program) / SECOND);
}

/* By operation; a call's result comes before what the call yielded. */
static int compare_claims(const void *left, const void *right)
{
	const struct claim *a = *(const struct claim *const *)left;
	const struct claim *b = *(const struct claim *const *)right;

	if (a->op != b->op)
		return a->op < b->op ? -1 : 1;
	return claim_is_about(b, VALUE_RESULT) - claim_is_about(a, VALUE_RESULT)
		       ?: (a > b) - (a < b);
}

static void keep_values(struct emitter *emitter, const struct claim *claim)
{
	struct values values = values_of(claim);

	for_each(value, &values) {
		if (value->kind == VALUE_TID) {
			emitter->named_tasks |= BIT(value->op);
			continue;
		}

		struct step *step = &emitter->steps[value->op];
		step->kept |=
			BIT(value->kind) |
			(value->kind > VALUE_TID || value->kind == VALUE_RETURNED ? BIT(VALUE_WORD)
										  : 0);
		if (value->kind != VALUE_WORD)
			continue;
		step->first_word = step->words ? MIN(step->first_word, value->nth) : value->nth;
		step->words = MAX(step->words, value->nth + 1);
		step->used_words |= value->nth < 64 ? BIT(value->nth) : 0;
	}
}

static void plan_claims(struct emitter *emitter)
{
	for (size_t n = 0; n < emitter->reproducer->claim_count; n++) {
		const struct claim *claim = &emitter->reproducer->claims[n];

		if (!claim->count || !claim_is_complete(claim))
			continue;
		*vector_add(&emitter->claims) = claim;
		emitter->must_finish |= claim_is_about(claim, VALUE_RETURNED);
		if (claim_is_about(claim, VALUE_RESULT))
			emitter->first_open_call = MIN(emitter->first_open_call, claim->op);
	}
	if (emitter->claims.count)
		qsort(emitter->claims.items, emitter->claims.count, sizeof(*emitter->claims.items),
		      compare_claims);
}

static enum handling handling_of(const struct emitter *emitter, size_t index)
{
	const struct op *op = &emitter->program->items[index];
	const struct result *result = &emitter->trace->results[index];
	const struct claim *last =
		emitter->claims.count ? emitter->claims.items[emitter->claims.count - 1] : NULL;

	if (op_spec(op)->args[0].type == ARG_IS_ACTOR && op_is(op, CAN_FAIL))
		return CALL_MUST_SUCCEED;
	if (result->value == NOT_MAPPED)
		return CALL_IS_UNCHECKED;
	if (!op_is(op, CAN_FAIL) || !result->is_done || emitter->reproducer->is_crash)
		return CALL_IS_UNCHECKED;
	if (index < emitter->first_open_call || op->kind >= OP_FORK)
		return result->value < 0 ? CALL_MUST_FAIL : CALL_MUST_SUCCEED;
	if (last &&
	    (index < last->op || (index == last->op && !claim_is_about(last, VALUE_RESULT))))
		return CALL_IS_CHECKED_LATER;
	return CALL_IS_UNCHECKED;
}

static bool stays_on_one_cpu(const struct emitter *emitter)
{
	for_each(op, emitter->program)
		if (op_is_birth(op) || op->kind == OP_MOVE || op->kind == OP_HOTPLUG ||
		    (op->kind == OP_OPEN && op->arg[OPEN_CPU] > 0))
			return false;
	return true;
}

/* One word of a user page needs no lock, unless another CPU writes it. */
static const char *lone_word(const struct step *step, enum op_kind kind, bool is_on_one_cpu)
{
	static const char *const of_page[] = {
		"$r = __atomic_load_n(&$0->offset, __ATOMIC_ACQUIRE)",
		"$r = __atomic_load_n(&$0->time_enabled, __ATOMIC_ACQUIRE)",
		"$r = __atomic_load_n(&$0->time_running, __ATOMIC_ACQUIRE)",
	};

	if (kind == OP_RESOURCES && step->words <= 1)
		return "$r = all_free_breakpoint_slots()";
	if (step->words != step->first_word + 1)
		return NULL;
	if (kind == OP_PEEK && is_on_one_cpu && step->first_word < ARRAY_SIZE(of_page))
		return of_page[step->first_word];
	if (kind == OP_RESOURCES && step->first_word == 1)
		return "$r = read_number(\"/proc/self/status\", \"VmPin:\")";
	return NULL;
}

static void plan_steps(struct emitter *emitter)
{
	unsigned seen[OP_KINDS] = { 0 };
	bool is_on_one_cpu = stays_on_one_cpu(emitter);

	for (struct turn turn = { 0 }, before = turn; program_next_turn(emitter->program, &turn);
	     before = turn)
		for (size_t index = turn.first; index < turn.end; index++)
			emitter->steps[index].turn_before = before;
	for (size_t index = 0; index < emitter->program->count; index++) {
		enum op_kind kind = emitter->program->items[index].kind;
		struct step *step = &emitter->steps[index];

		step->handling = handling_of(emitter, index);
		if (step->handling == CALL_IS_CHECKED_LATER)
			step->kept |= BIT(VALUE_RESULT);
		step->lone_word = lone_word(step, kind, is_on_one_cpu);
		step->ordinal = emitter->of_kind[kind] > 1 ? ++seen[kind] : 0;
		if (step_keeps(step, VALUE_WORD) && (kind == OP_READ || kind == OP_BPF_READ ||
						     kind == OP_PEEK || kind == OP_USER_READ))
			step->reading = ++emitter->readings;
	}
}

/* One process's names for events. */
struct table {
	struct name {
		const struct op *opener;
		bool is_open, is_read_in_place;
	} names[MAX_EVENTS];
};

static void follow_event(struct emitter *emitter, size_t index, struct table *table,
			 struct name *sent, bool *is_used)
{
	const struct op *op = &emitter->program->items[index];
	bool succeeded = emitter->trace->results[index].value >= 0;
	struct step *step = &emitter->steps[index];
	struct name *event = op->kind == OP_RECEIVE ? sent : &table->names[op->arg[ARG_EVENT]];

	for (int arg = 0; arg < MAX_ARGS; arg++)
		if (arg_is_event(op, arg) && table->names[op->arg[arg]].is_open)
			step->open_args |= BIT(arg);
	step->opener = op->kind == OP_OPEN ? op : event->opener;
	step->is_read_in_place = event->is_read_in_place;
	if (op_new_name(op) != NONE) {
		int64_t name = op_new_name(op);

		table->names[name].opener = step->opener;
		table->names[name].is_open = succeeded;
		is_used[name] = true;
	} else if (op->kind == OP_SEND) {
		*sent = *event;
	} else if (op->kind == OP_CLOSE) {
		event->is_open = false;
	} else if (op->kind == OP_MMAP && succeeded && step->opener) {
		event->is_read_in_place = ring_is_read_in_place(step->opener, op);
	}
}

static void follow_program(struct emitter *emitter)
{
	AUTO_FREE struct table *tables = allocate(MAX_ACTORS * sizeof(*tables));
	struct task_set task_set = task_set_new();
	unsigned lives[MAX_ACTORS] = { 0 };
	bool is_used[MAX_EVENTS] = { 0 };
	struct name sent = { 0 };

	for (size_t index = 0; index < emitter->program->count; index++) {
		const struct op *op = &emitter->program->items[index];
		struct table *table = &tables[task_set.process[op->actor]];
		struct step *step = &emitter->steps[index];

		if (op_names_event(op))
			follow_event(emitter, index, table, &sent, is_used);
		else if (op->kind == OP_FORK)
			tables[op->arg[0]] = *table;
		else if (op->kind == OP_STOP)
			step->stops = task_set_threads_of(&task_set, (int)op->arg[0]);
		if (op_is_birth(op))
			step->life = lives[op->arg[0]]++;
		emitter->reuses_names |= step->life > 0;
		emitter->named_tasks |= step->stops;
		task_set_apply(&task_set, op);
	}
	for (int name = 0; name < MAX_EVENTS; name++)
		if (is_used[name])
			*vector_add(&emitter->events) = name;
}

static void note_cgroup(struct emitter *emitter, int64_t cgroup)
{
	for (int outer = 0; outer < CGROUPS; outer++)
		if (cgroup_contains((enum cgroup)outer, (int)cgroup))
			emitter->cgroups |= BIT(outer);
}

static void note_needs(struct emitter *emitter, const struct op *op)
{
	emitter->of_kind[op->kind]++;
	if (op->kind == OP_OPEN) {
		emitter->of_source[op->arg[OPEN_SOURCE]]++;
		emitter->has_marker |= is_marker(op);
		emitter->open_flags |= (uint64_t)op->arg[OPEN_FLAGS];
		emitter->defers_callchains |=
			op->attr.is.defer_callchain || op->attr.is.defer_output;
	}
	emitter->killed |= op->kind == OP_KILL ? BIT(op->arg[0]) : 0;
	emitter->actors |= BIT(op->actor);
	emitter->has_race |= op->race != 0;
	if (op->kind == OP_HOLD && op->name[0])
		emitter->hold = op;
	emitter->has_exec |= op->kind == OP_EXEC;
	emitter->has_handlers |= op->signal != 0;
	emitter->takes_turns |= op->actor != 0;
	emitter->catches_signals |= op->kind == OP_ASYNC || op->attr.is.sigtrap;
	emitter->changes_machine |= op_is(op, CHANGES_MACHINE) || is_appended(op);
	emitter->has_grandchildren |= op->kind == OP_FORK && op->actor != 0;
	/* Only the first task's own children can be made to die with it. */
	emitter->is_supervised |= op->kind == OP_DROP_PRIVILEGE || emitter->has_grandchildren ||
				  (op->kind == OP_FORK && op->arg[FORK_PID_NAMESPACE]);
	/* perf_event_max_stack can be put back only when the events have gone. */
	emitter->is_supervised |= op->kind == OP_SYSCTL;
	emitter->sysctls |= op->kind == OP_SYSCTL ? BIT(op->arg[0]) : 0;
	emitter->watches_low_page |= op->kind == OP_EXEC ||
				     (op->kind == OP_ACCESS && op->arg[ACCESS_BY] == ACCESS_COMPAT);
	if (op->kind == OP_OPEN && op->arg[OPEN_CGROUP] != NONE)
		note_cgroup(emitter, op->arg[OPEN_CGROUP]);
	else if (op->kind == OP_OPEN && op->arg[OPEN_TARGET] >= 0)
		emitter->named_tasks |= BIT(op->arg[OPEN_TARGET]);
	else if (op->kind == OP_JOIN || op->kind == OP_MAKE_CGROUP)
		note_cgroup(emitter, op->arg[0]);
	else if (op_spec(op)->args[0].type == ARG_IS_ACTOR)
		emitter->named_tasks |= BIT(op->arg[0]);
}

/* A spin that was switched out in the recording as well is not what the claim rests on. */
bool spin_must_run(const struct emitter *emitter, size_t op)
{
	int64_t ran;

	return emitter->program->items[op].kind == OP_SPIN &&
	       step_keeps(&emitter->steps[op], VALUE_WORD) &&
	       (!value_evaluate(word_of(op, 0, NULL), emitter->trace, &ran) || ran);
}

/* A parent on the same CPU can simply wait for its child to stop. */
bool stops_by_waiting(const struct emitter *emitter, const struct op *stop)
{
	const struct program *program = emitter->program;

	return emitter->sleepers & BIT(stop->arg[0]) && !stop->race &&
	       birth_of(program, stop->arg[0], (size_t)(stop - program->items))->actor ==
		       stop->actor &&
	       emitter->of_kind[OP_STOP] == 1 && !emitter->of_kind[OP_MOVE];
}

/* A lone child whose results are not checked, and that names no task, shares only the turns. */
static bool child_only_works(const struct emitter *emitter)
{
	const struct program *program = emitter->program;

	for_each(op, program) {
		bool names_task = op_spec(op)->args[0].type == ARG_IS_ACTOR ||
				  (op->kind == OP_OPEN && op->arg[OPEN_TARGET] >= 0);

		if (op->actor != 0 && (emitter->steps[op - program->items].kept || names_task))
			return false;
	}
	return emitter->of_kind[OP_FORK] == 1 && !emitter->of_kind[OP_THREAD];
}

/* The exit of a lone child that has one turn, from its birth to its end. NULL if there is none. */
static const struct op *exit_to_await(const struct emitter *emitter)
{
	const struct program *program = emitter->program;
	const struct op *op = program->items, *end = op + program->count;

	if (emitter->of_kind[OP_FORK] != 1 || emitter->of_kind[OP_THREAD] || emitter->has_exec ||
	    emitter->must_finish || emitter->counts_faults || !emitter->uses_semaphores ||
	    emitter->named_tasks > BIT(0))
		return NULL;
	while (op->kind != OP_FORK)
		op++;
	if (step_keeps(&emitter->steps[op - program->items], VALUE_END) ||
	    op->arg[FORK_PID_NAMESPACE])
		return NULL;
	while (++op < end && op->actor != 0)
		if (op->kind == OP_EXIT)
			return op;
	return NULL;
}

static void plan_turns(struct emitter *emitter)
{
	emitter->uses_semaphores =
		emitter->takes_turns && !emitter->has_race && !emitter->program->spins;
	emitter->awaited_exit = exit_to_await(emitter);
	if (emitter->awaited_exit)
		emitter->takes_turns = emitter->uses_semaphores = false;
	for_each(op, emitter->program) {
		if (op->kind == OP_EXIT && !emitter->awaited_exit)
			emitter->named_tasks |= BIT(op->actor);
		/* A child that is to die with the first task asks whether that is still there. */
		if (op->kind == OP_FORK && !emitter->is_supervised && !emitter->awaited_exit &&
		    !(emitter->sleepers & BIT(op->arg[0])))
			emitter->named_tasks |= BIT(0);
	}
}

/* Of all that a lone task had before its last exec, it needs only its events' descriptors. */
static bool passes_only_events(const struct emitter *emitter)
{
	unsigned execs = emitter->of_kind[OP_EXEC];

	for (size_t index = 0; execs; index++) {
		if (emitter->steps[index].kept)
			return false;
		execs -= emitter->program->items[index].kind == OP_EXEC;
	}
	/* A copy of a descriptor would outlive a close. */
	return emitter->has_exec && is_one_task(emitter) && !emitter->of_kind[OP_CLOSE] &&
	       !(emitter->open_flags & PERF_FLAG_FD_CLOEXEC) && !emitter->cgroups &&
	       !emitter->named_tasks && !emitter->of_kind[OP_BPF_READ] &&
	       !emitter->of_kind[OP_DROP_PRIVILEGE] &&
	       emitter->program->count < FIRST_PASSED_FD / 2 &&
	       (!emitter->events.count ||
		emitter->events.items[emitter->events.count - 1] < FIRST_PASSED_FD / 2);
}

static void plan_tasks(struct emitter *emitter)
{
	const struct program *program = emitter->program;
	bool is_crash = emitter->reproducer->is_crash, forks = emitter->of_kind[OP_FORK];

	for_each(op, program) {
		if (op->kind == OP_FORK && !emitter->catches_signals && !emitter->counts_faults &&
		    !emitter->reuses_names && !program->spins)
			emitter->sleepers |= BIT(op->arg[0]);
		emitter->sleepers &= ~BIT(op->actor);
		if (spin_must_run(emitter, (size_t)(op - program->items))) {
			emitter->rests_on_spin = true;
			emitter->retries_spin |= op->arg[0] < LONG_SPIN;
		}
	}
	emitter->has_race &= emitter->takes_turns;
	emitter->hold = emitter->has_race ? emitter->hold : NULL;
	emitter->is_flaky = emitter->has_race || emitter->reproducer->runs_to_show;
	/* A crash costs a guest, so it is run too few times to tell that it always comes. */
	emitter->is_repeated = emitter->is_flaky || is_crash;
	emitter->changes_machine |= emitter->cgroups != 0;
	emitter->tracks_events =
		emitter->has_race || emitter->has_exec || is_crash || emitter->reuses_names;
	emitter->is_supervised |= emitter->is_flaky || emitter->must_finish ||
				  (emitter->changes_machine && (forks || emitter->tracks_events)) ||
				  program_appends_uprobe(emitter->program) ||
				  (is_crash && emitter->of_kind[OP_STOP]) ||
				  (emitter->has_exec && (forks || emitter->takes_turns));
	emitter->ends_group = emitter->is_supervised && forks;
	emitter->runs_in_child = emitter->is_supervised || is_crash || emitter->retries_spin;
	emitter->passes_only_events = passes_only_events(emitter);
	emitter->has_own_signal_handler = can_have_own_signal_handler(emitter);
	emitter->shares_memory = (emitter->has_exec && !emitter->passes_only_events) ||
				 (forks && (emitter->counts_faults ||
					    (emitter->takes_turns && !child_only_works(emitter))));
}

struct emitter emitter_new(const struct reproducer *reproducer)
{
	const struct program *program = reproducer->program;
	struct emitter emitter = {
		.reproducer = reproducer,
		.program = program,
		.trace = reproducer->trace,
		.steps = allocate((program->count + 1) * sizeof(struct step)),
		.first_open_call = reproducer->is_crash ? 0 : SIZE_MAX,
		.counts_faults = program_counts_faults(program),
	};

	for_each(op, program)
		note_needs(&emitter, op);
	plan_claims(&emitter);
	follow_program(&emitter);
	plan_ring(&emitter);
	for_each(claim, &emitter.claims)
		keep_values(&emitter, *claim);
	plan_steps(&emitter);
	plan_tasks(&emitter);
	plan_turns(&emitter);
	return emitter;
}

static void leave_alone(void *name)
{
	(void)name;
}

void emitter_free(struct emitter *emitter)
{
	tdestroy(emitter->declared, leave_alone);
	for_each(string, &emitter->strings)
		free(*string);
	free(emitter->strings.items);
	free(emitter->variables.items);
	free(emitter->attrs.items);
	free(emitter->claims.items);
	free(emitter->events.items);
	free(emitter->ring_values.items);
	free(emitter->steps);
}
