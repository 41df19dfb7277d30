/* The generators: what they make is valid and repeatable, and reaches the whole interface. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "generators/generate.h"
#include "model/model.h"
#include "oracles/verdict.h"
#include "program/expect.h"
#include "tests/support/limits.h"

enum {
	SEED = 7,
	MANY = 6000,
	SOME = 600
};

enum target_kind {
	ON_SELF,
	ON_THREAD,
	ON_CHILD,
	ON_GRANDCHILD,
	ON_CPU,
	ON_TASK_AND_CPU,
	TARGET_KINDS,
};

/* What a run of programs has used. Sets are bit masks. */
struct census {
	op_set kinds, handler_kinds, race_kinds;
	uint64_t sources, targets, cgroups, flags, sizes;
	uint64_t needs, actors;
	union event_attr attr; /* the bits of every open that may succeed */
	union event_attr tried;
	bool names_pmu, names_other_tracepoint;
	unsigned programs_with[OP_KINDS];
	unsigned calls, failed_calls, lost_before_end, lost_by_injection;
};

static const struct areas everything;
static struct error error;

static struct features full_kernel(void)
{
	struct features features = features_assumed();

	strcpy(features.pmus, "msr power");
	strcpy(features.tracepoints, "sched/sched_switch task/task_rename");
	return features;
}

static uint64_t targets_of(const struct op *open, const struct task_set *task_set,
			   const int *parents)
{
	int64_t task = open->arg[OPEN_TARGET];
	uint64_t on_cpu = open->arg[OPEN_CPU] >= 0 ? BIT(ON_TASK_AND_CPU) : 0;

	if (open->arg[OPEN_CGROUP] != NONE)
		return 0;
	if (task == TARGET_ALL)
		return BIT(ON_CPU);
	if (task == TARGET_SELF || task == open->actor)
		return on_cpu | BIT(ON_SELF);
	if (task_set->process[task] == task_set->process[open->actor])
		return on_cpu | BIT(ON_THREAD);
	if (parents[task] == open->actor)
		return on_cpu | BIT(ON_CHILD);
	return on_cpu |
	       (parents[task] > 0 && parents[parents[task]] == open->actor ? BIT(ON_GRANDCHILD)
									   : 0);
}

static void count_open(struct census *census, const struct op *open, bool succeeds)
{
	union event_attr attr = op_attr(open, NULL);
	enum source source = (enum source)open->arg[OPEN_SOURCE];

	census->sources |= BIT(source);
	for (int word = 0; word < ATTR_WORDS; word++) {
		census->tried.word[word] |= attr.word[word];
		census->attr.word[word] |= succeeds ? attr.word[word] : 0;
	}
	if (!succeeds)
		return;
	census->flags |= (uint64_t)open->arg[OPEN_FLAGS];
	census->cgroups |= open->arg[OPEN_CGROUP] == NONE ? 0 : BIT(open->arg[OPEN_CGROUP]);
	census->sizes |= attr.is.size <= ATTR_NEWEST_SIZE ? BIT(attr.is.size / 8) : 0;
	census->names_pmu |= !strcmp(open->name, "power");
	census->names_other_tracepoint |= !strcmp(open->name, "task/task_rename");
}

static void count_ops(struct census *census, const struct program *program,
		      const struct trace *trace)
{
	struct task_set task_set = task_set_new();
	int parents[MAX_ACTORS] = { NONE };
	op_set kinds = 0;

	for_each(op, program) {
		bool succeeds = trace->results[op - program->items].value >= 0;

		assert_null(task_set_objection(&task_set, op));
		task_set_apply(&task_set, op);
		kinds |= KIND(op->kind);
		census->handler_kinds |= op->signal ? KIND(op->kind) : 0;
		census->race_kinds |= op->race ? KIND(op->kind) : 0;
		census->calls += op_is(op, CAN_FAIL);
		census->failed_calls += op_is(op, CAN_FAIL) && !succeeds;
		if (op->kind == OP_FORK || op->kind == OP_THREAD)
			parents[op->arg[0]] = op->actor;
		if (op->kind == OP_OPEN)
			count_open(census, op, succeeds);
		if (op->kind == OP_OPEN && succeeds)
			census->targets |= targets_of(op, &task_set, parents);
	}
	census->kinds |= kinds;
	census->actors |= task_set.born;
	for (int kind = 0; kind < OP_KINDS; kind++)
		census->programs_with[kind] += !!(kinds & KIND(kind));
}

static void count_states(struct census *census, const struct features *features,
			 const struct program *program)
{
	struct model *model = model_new(features, program, NULL);
	bool injects = program_has(program, OP_FAIL_NTH) || program_has(program, OP_TRY_FORK);
	struct turn turn = { 0 };

	while (program_next_turn(program, &turn)) {
		*(injects ? &census->lost_by_injection : &census->lost_before_end) +=
			model->is_lost;
		model_advance(model, turn.end);
	}
	model_delete(model);
}

static struct census take_census(const struct features *features, const struct areas *areas,
				 uint64_t programs)
{
	struct census census = { 0 };

	for (uint64_t number = 0; number < programs; number++) {
		struct program program = generate(features, areas, SEED, number);
		struct trace trace = model_predict(features, &program);

		if (number % 4 == 0)
			assert_keeps_rules(features, &program);
		census.needs |= program_needs(&program);
		count_ops(&census, &program, &trace);
		count_states(&census, features, &program);
		trace_free(&trace);
		program_free(&program);
	}
	return census;
}

static struct census census_of_size(const char *only, uint64_t programs)
{
	struct features features = full_kernel();
	struct areas areas;

	assert_true(areas_parse(&areas, only, &error));
	return take_census(&features, &areas, programs);
}

static struct census census_of(const char *only)
{
	return census_of_size(only, SOME);
}

static int take_full_census(void **state)
{
	static struct census census;
	struct features features = full_kernel();

	census = take_census(&features, &everything, MANY);
	*state = &census;
	return 0;
}

static struct text text_of(uint64_t seed, uint64_t number)
{
	struct features features = full_kernel();
	struct program program = generate(&features, &everything, seed, number);
	struct text text = { 0 };

	program_print(&program, &text);
	program_free(&program);
	return text;
}

static void seed_and_number_decide_the_program(void **state)
{
	(void)state;
	for (uint64_t number = 0; number < 100; number++) {
		struct text texts[] = { text_of(1, number), text_of(2, number),
					text_of(1, number + 1), text_of(1, number) };

		assert_string_not_equal(texts[0].data, texts[1].data);
		assert_string_not_equal(texts[0].data, texts[2].data);
		assert_string_equal(texts[0].data, texts[3].data);
		for_each_in_array(text, texts)
			text_free(text);
	}
}

static void every_operation_source_and_target_appears(void **state)
{
	const struct census *census = *state;

	for (int kind = 0; kind < OP_KINDS; kind++)
		if (!(census->kinds & KIND(kind)) && kind != OP_IOCTL) /* see test_raw.c */
			fail_msg("%s is never generated", op_specs[kind].name);
	assert_int_equal(census->sources, BIT(SOURCES) - 1);
	assert_int_equal(census->targets, BIT(TARGET_KINDS) - 1);
	assert_int_equal(census->cgroups, BIT(CGROUPS) - 1);
	assert_true(census->names_pmu);
	assert_true(census->names_other_tracepoint);
	assert_true(census->handler_kinds & KIND(OP_PERIOD));
	assert_true(census->handler_kinds & KIND(OP_REFRESH));
	assert_true(census->race_kinds & KIND(OP_READ));
	assert_true(census->race_kinds & KIND(OP_CLOSE));
}

static void every_field_size_flag_and_bit_appears(void **state)
{
	static const unsigned sizes[] = { 64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176 };
	const struct census *census = *state;
	uint64_t sample_types = symbols_mask(sample_type_bits);

	for (size_t i = 0; i < attr_field_count; i++)
		if (!attr_get(&census->tried, &attr_fields[i]))
			fail_msg("%s is never set", attr_fields[i].name);
	for_each_in_array(size, sizes)
		assert_true(census->sizes & BIT(*size / 8));
	assert_int_equal(census->flags,
			 PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_CLOEXEC);
	assert_int_equal(census->tried.is.sample_type, sample_types | BIT(63));
	assert_int_equal(census->attr.is.sample_type | PERF_SAMPLE_BRANCH_STACK, sample_types);
	assert_int_equal(census->attr.is.read_format, symbols_mask(read_format_bits));
}

static void programs_keep_the_rules(void **state)
{
	const struct census *census = *state;

	assert_int_equal(census->actors, BIT(4) - 1);
	assert_int_equal(census->lost_before_end, 0);

	/* Only a blind program starves a call that the model cannot follow, and these are guided.
	 */
	struct census guided = census_of("call.atomic");
	assert_true(guided.programs_with[OP_FAIL_NTH] && guided.programs_with[OP_TRY_FORK]);
	assert_int_equal(guided.lost_by_injection, 0);
}

static void most_calls_succeed_and_some_fail(void **state)
{
	const struct census *census = *state;

	assert_in_range(100 * census->failed_calls / census->calls, 2, 10);
}

static void nothing_that_the_kernel_lacks_is_used(void **state)
{
	struct features old = bare_features();

	(void)state;

	struct census census = take_census(&old, &everything, SOME);
	assert_int_equal(census.needs, 0);
	assert_int_equal(census.sources & ~old.software_events & ~BIT(SOURCE_RAW), 0);
	assert_int_equal(census.attr.word[ATTR_FLAGS_WORD] & ~old.attr_flags, 0);
	assert_int_equal(census.attr.is.sample_type & ~old.sample_types, 0);
	assert_int_equal(census.attr.is.read_format & ~old.read_formats, 0);
	assert_int_equal(census.attr.is.sig_data, 0);
	assert_in_range(100 * census.failed_calls / census.calls, 0, 10);
}

static void nothing_disturbs_a_host(void **state)
{
	struct features features = full_kernel();

	(void)state;
	for (int is_user = 0; is_user <= 1; is_user++) {
		features.host_omits = OMITTED_ON_EVERY_HOST | (is_user ? BIT(OMIT_PRIVILEGE) : 0);
		features.host_paranoid = 2;
		features.offered &= ~features_withheld(&features);

		struct census census = take_census(&features, &everything, SOME);
		for (int kind = 0; kind < OP_KINDS; kind++)
			if (census.kinds & KIND(kind))
				assert_false(op_specs[kind].traits &
					     (CHANGES_MACHINE | (is_user ? PRIVILEGED : 0)));
		assert_false(census.kinds &
			     (KIND(OP_SET_BPF) | KIND(OP_JOIN) | KIND(OP_RESOURCES)));
		assert_false(census.targets & BIT(ON_CPU));
		assert_false(census.needs & BIT(FEATURE_CGROUPS));
		assert_true(census.failed_calls < census.calls / 3);
	}
}

static void only_narrows_the_sources(void **state)
{
	/* A dummy event is what keeps contexts from being swapped. */
	uint64_t wanted = BIT(SOURCE_KPROBE) | BIT(SOURCE_TASK_CLOCK);

	(void)state;
	assert_int_equal(census_of("kprobe,task-clock").sources & ~BIT(SOURCE_DUMMY), wanted);
	/* Few themes take the rarest software events. */
	assert_int_equal(census_of_size("software", MANY / 2).sources, BIT(SOURCE_BREAKPOINT) - 1);
	assert_int_equal(census_of("sysfs").sources & ~BIT(SOURCE_DUMMY), BIT(SOURCE_PMU));
	assert_true(census_of("pmu").sources & BIT(SOURCE_HARDWARE));
}

static void only_narrows_the_topics(void **state)
{
	static const struct {
		const char *only;
		enum op_kind kind;
	} cases[] = {
		{ "control.exec", OP_EXEC },	  { "time.cgroup", OP_JOIN },
		{ "call.release", OP_RESOURCES }, { "call.privilege", OP_DROP_PRIVILEGE },
		{ "ring.poll", OP_POLL },	  { "overflow", OP_SIGNALS },
	};
	const struct census *usual = *state;

	for_each_in_array(narrow, cases) {
		unsigned percent = 100 * census_of(narrow->only).programs_with[narrow->kind] / SOME;

		assert_in_range(percent, 60, 100);
		assert_in_range(100 * usual->programs_with[narrow->kind] / MANY, 1, percent / 2);
	}
}

static void only_takes_every_oracle(void **state)
{
	struct areas areas;

	(void)state;
	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		const char *name = oracle_promise(oracle)->name;
		bool is_generated = strcmp(name, EXPECT_ORACLE) != 0;

		assert_int_equal(areas_parse(&areas, name, &error), is_generated);
		assert_int_equal(count_bits(areas.topics), is_generated);
	}
	assert_true(areas_parse(
		&areas, "time,count,read,period,overflow,ring,control,call,pmu,kernel", &error));
	assert_int_equal(count_bits(areas.topics), oracle_count() - 1);
}

static void an_unknown_area_is_refused_with_the_choices(void **state)
{
	static const char *const cases[][3] = {
		{ "time,tim", "unknown area \"tim\"",
		  "(call, read, time, count, ring, period, overflow, control, pmu, kernel)" },
		{ "brakepoint", "unknown area \"brakepoint\"", "breakpoint, tracepoint" },
		{ "period.updat", "unknown oracle \"period.updat\"", "period.update" },
		{ "time.", "unknown oracle \"time.\"", "time.order" },
		{ "time,", "unknown area \"\"", "time, count" },
		{ "", "unknown area \"\"", "time, count" },
	};
	struct areas areas;

	(void)state;
	for_each_in_array(words, cases) {
		assert_false(areas_parse(&areas, (*words)[0], &error));
		assert_int_equal(error.status, STATUS_BAD_INPUT);
		assert_non_null(strstr(error.message, (*words)[1]));
		assert_non_null(strstr(error.message, (*words)[2]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(seed_and_number_decide_the_program),
		cmocka_unit_test(every_operation_source_and_target_appears),
		cmocka_unit_test(every_field_size_flag_and_bit_appears),
		cmocka_unit_test(programs_keep_the_rules),
		cmocka_unit_test(most_calls_succeed_and_some_fail),
		cmocka_unit_test(nothing_that_the_kernel_lacks_is_used),
		cmocka_unit_test(nothing_disturbs_a_host),
		cmocka_unit_test(only_narrows_the_sources),
		cmocka_unit_test(only_narrows_the_topics),
		cmocka_unit_test(only_takes_every_oracle),
		cmocka_unit_test(an_unknown_area_is_refused_with_the_choices),
	};

	return cmocka_run_group_tests(tests, take_full_census, NULL);
}
