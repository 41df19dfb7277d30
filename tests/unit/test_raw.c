/* Fields by their offset and ioctls by their number: their text, the model, and the generators. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/ioctl.h>

#include <cmocka.h>

#include "fuzzer/profile/novelties.h"
#include "generators/generate.h"
#include "generators/mutate.h"
#include "model/model.h"
#include "oracles/verdict.h"
#include "program/raw.h"
#include "replay/minimize/minimize.h"
#include "tests/support/limits.h"
#include "tests/support/traces.h"

static struct op op_of_text(const char *text)
{
	AUTO_FREE char *line = format("t0: %s", text);
	AUTO(program) program = parse_operations(line);

	return program.items[0];
}

static void each_spelling_prints_in_one_way(void **state)
{
	static const char *const cases[][2] = {
		{ "open e0 dummy u1@45:1=1 u32@0xb4 = 7", "open e0 dummy u1@40:41 u32@180=7" },
		{ "open e0 dummy u1@40:0=0 u64@4088=-1", "open e0 dummy u1@40:0=0 u64@4088=-1" },
		{ "ioctl e0 _IOW('$', 12, __u32) value=3", "ioctl e0 _IOW('$', 12, 4) value=3" },
		{ "ioctl e0 _IOWR( '$',13,struct x *) buffer",
		  "ioctl e0 _IOWR('$', 13, 8) buffer" },
		{ "ioctl e0 0x2405 event=e1", "ioctl e0 _IO('$', 5) event=e1" },
		{ "ioctl e0 _IOR('$', 1, 0)", "ioctl e0 0x80002401" },
	};

	(void)state;
	for_each_in_array(each, cases) {
		struct op op = op_of_text((*each)[0]);
		AUTO(text) text = { 0 };

		op_print(&op, &text);
		assert_string_equal(text.data, (*each)[1]);
	}
}

static void a_bad_one_gets_its_line_and_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "open e0 dummy s32@8=1", "write uWIDTH@BYTE" },
		{ "open e0 dummy u65@8=1", "a width is from 1 to 64" },
		{ "open e0 dummy u8@4096=1", "in the first 4096 bytes" },
		{ "open e0 dummy u8@-8=1", "in the first 4096 bytes" },
		{ "open e0 dummy u64@180=1", "within one 64-bit word" },
		{ "open e0 dummy u8@176=256", "does not fit" },
		{ "open e0 dummy u8@176", "needs a number" },
		{ "open e0 dummy u8@5=1", "write size=" },
		{ "open e0 dummy u16@176=1 u1@176:15", "overlaps" },
		{ "open e0 dummy u1@8 u1@9 u1@10 u1@11 u1@12 u1@13 u1@14", "at most six" },
		{ "read e0 u8@0=1", "takes no" },
		{ "ioctl e0 0x5412", "no request of perf's" },
		{ "ioctl e0 0x100002400", "no request of perf's" },
		{ "ioctl e0 _IO('T', 18)", "no request of perf's" },
		{ "ioctl e0 _IO('$', 256)", "no request of perf's" },
		{ "ioctl e0 _IOR('$', 12)", "no request of perf's" },
		{ "ioctl e0 _IOR('$', 12, 4097)", "no request of perf's" },
		{ "ioctl e0 _IO('$', 12) value=1 buffer", "one argument" },
		{ "ioctl e0 _IO('$', 12) u8@0=1", "lie in its buffer" },
	};

	(void)state;
	for_each_in_array(each, cases) {
		AUTO(text) text = { 0 };
		struct program program;
		struct error error;

		text_add(&text, "perfidy program 1\nt0: %s\n", (*each)[0]);
		assert_false(program_parse(&program, "p.txt", &text, &error));
		if (!starts_with(error.message, "p.txt:2: ") || !strstr(error.message, (*each)[1]))
			fail_msg("%s", error.message);
	}
}

static void a_field_overwrites_its_bits_and_the_size_follows(void **state)
{
	struct op open = op_of_text("open e0 dummy disabled inherit u2@40:1=2 u16@202=9");
	uint64_t words[26] = { [ATTR_FLAGS_WORD] = open.attr.word[ATTR_FLAGS_WORD] };

	(void)state;
	raw_apply(&open, words, ARRAY_SIZE(words));
	assert_int_equal(words[ATTR_FLAGS_WORD], 5);
	assert_int_equal(words[25], 9 << 16);
	assert_int_equal(op_attr(&open, NULL).is.size, 208);
	open.attr.is.size = 136;
	assert_int_equal(op_attr(&open, NULL).is.size, 136);
}

static void a_host_refuses_them(void **state)
{
	static const char *const lines[] = { "open e0 dummy u1@40:0", "ioctl e0 _IO('$', 0)" };
	struct features guest = features_assumed(), host = guest;

	(void)state;
	host.host_omits = OMITTED_ON_EVERY_HOST;
	for_each_in_array(line, lines) {
		struct op op = op_of_text(*line);

		assert_int_equal(op_omission(&host, &op), OMIT_RAW);
		assert_int_equal(op_omission(&guest, &op), NONE);
	}
}

/* The events whose counts are found wrong, when e0, e1 and e2 count 99 each, and not 5. */
static uint64_t blamed(const char *field, const char *call, int64_t result)
{
	static const int64_t words[] = { 99, INT64_C(0x0101010101010101) * READ_FILLER };
	struct features features = features_assumed();
	uint64_t events = 0;

	for (int event = 0; event < 3; event++) {
		AUTO_FREE char *source = format("t0: open e0 tracepoint name=%1$s %2$s\n"
						"t0: open e1 tracepoint name=%1$s group=e0\n"
						"t0: open e2 tracepoint name=%1$s\n"
						"t0: %3$s\nt0: call 5\nt0: read e%4$d\n",
						CALL_ENTRY_TRACEPOINT, field, call, event);
		AUTO(program) program = parse_operations(source);
		AUTO(trace) trace = model_predict(&features, &program);

		trace.results[3].value = result;
		trace.results[4].is_done = true;
		trace_yield(&trace, 5, words, sizeof(words));

		AUTO(verdict) verdict = judge(&features, &program, &trace);
		for_each(violation, &verdict.violations)
			events |= violation->claim.op == 5 ? BIT(event) : BIT(63);
	}
	return events;
}

static void only_the_bystanders_are_judged(void **state)
{
	(void)state;
	assert_int_equal(blamed("", "nap", 0), 07);
	assert_int_equal(blamed("u1@40:41", "nap", 0), 04);
	assert_int_equal(blamed("u16@110=1", "nap", 0), 04);
	assert_int_equal(blamed("", "ioctl e1 _IO('$', 12)", 77), 04);
	assert_int_equal(blamed("", "ioctl e2 _IO('$', 12)", -EINVAL), 03);
	assert_int_equal(blamed("", "ioctl e2 _IO('$', 12) event=e1", 0), 0);
	assert_int_equal(blamed("", "ioctl e2 _IO('$', 12) event=e1", -ENOTTY), 07);
}

static struct attempt crashes_with_flag(void *context, unsigned job, const struct program *program)
{
	uint64_t words[ATTR_WORDS] = { 0 };

	(void)context;
	(void)job;
	for_each(op, program)
		raw_apply(op, words, ARRAY_SIZE(words));
	return (struct attempt){ .showing = words[ATTR_FLAGS_WORD] ? SHOWING_YES : SHOWING_NO };
}

static void settle(void *context, void *evidence, bool is_best)
{
	(void)context;
	(void)is_best;
	assert_null(evidence);
}

static void minimizing_drops_the_fields_that_do_not_matter(void **state)
{
	AUTO(program) program =
		parse_operations("t0: open e0 task-clock u8@176=1 u1@40:41 u8@177=1\n"
				 "t0: ioctl e0 _IO('$', 12)");
	AUTO(text) text = { 0 };

	(void)state;
	assert_true(minimize(&program, &(struct minimizing){ .attempt = crashes_with_flag,
							     .settle = settle,
							     .rate = { 3, 3 } }));
	program_print(&program, &text);
	assert_string_equal(text.data, "perfidy program 1\nt0: open e0 task-clock u1@40:41\n");
}

static struct features newer_kernel(void)
{
	static const struct novelty novelties[] = {
		{ NEW_BITS, 8 * 40 + 41, 1 },
		{ NEW_FIELD, 8 * 176, 64 },
		{ NEW_IOCTL, _IOWR('$', 12, char[16]), 0 },
		{ NEW_SOFTWARE_EVENT, 12, 0 },
		{ NEW_OPEN_FLAG, 4, 0 },
	};
	struct features features = features_assumed();

	for_each_in_array(novelty, novelties)
		features.novelties.items[features.novelties.count++] = *novelty;
	return features;
}

static void novelties_print_as_a_program_writes_them(void **state)
{
	struct features features = newer_kernel();
	AUTO(text) text = { 0 };

	(void)state;
	novelties_print(&features, &text);
	assert_string_equal(text.data,
			    "  open u1@40:41\n  open u64@176\n  ioctl _IOWR('$', 12, 16)\n"
			    "  open dummy u64@8=12\n  open flags=0x10\n");
}

/* The attributes' words that a raw field is in, and above them the ioctl's kinds of argument. */
static uint64_t novelties_in(const struct program *program)
{
	uint64_t used = 0;

	for_each(op, program) {
		if (op->kind == OP_IOCTL)
			used |= BIT(op->arg[IOCTL_BUFFER]	   ? 32
				    : op->arg[IOCTL_EVENT] != NONE ? 33
								   : 34);
		if (op->kind == OP_OPEN && op->arg[OPEN_FLAGS] & 0x10)
			used |= BIT(35);
		for_each_raw_field(field, op) used |=
			op->kind == OP_OPEN ? BIT(field->offset / 64) : 0;
	}
	return used;
}

static void generators_try_each_novelty_and_keep_the_rules(void **state)
{
	struct features newer = newer_kernel(), usual = features_assumed();
	struct random random = random_new(9, 0);
	const struct areas all = { 0 };
	uint64_t used = 0, programs = 0, mutants = 0;

	(void)state;
	for (uint64_t number = 0; number < 500; number++) {
		AUTO(program) plain = generate(&usual, &all, 9, number);
		AUTO(program) program = generate(&newer, &all, 9, number);
		AUTO(program) mutant = mutate(
			&newer, &all, &(struct parents){ &program, &program, NULL }, &random);

		assert_int_equal(novelties_in(&plain), 0);
		assert_keeps_rules(&newer, &program);
		assert_keeps_rules(&newer, &mutant);
		used |= novelties_in(&program);
		programs += novelties_in(&program) != 0;
		mutants += novelties_in(&program) && novelties_in(&mutant);
	}
	assert_int_equal(used, BIT(1) | BIT(ATTR_FLAGS_WORD) | BIT(22) | UINT64_C(0xf) << 32);
	assert_in_range(programs, 75, 150);
	assert_in_range(mutants, programs * 3 / 4, programs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_spelling_prints_in_one_way),
		cmocka_unit_test(a_bad_one_gets_its_line_and_cause),
		cmocka_unit_test(a_field_overwrites_its_bits_and_the_size_follows),
		cmocka_unit_test(a_host_refuses_them),
		cmocka_unit_test(only_the_bystanders_are_judged),
		cmocka_unit_test(minimizing_drops_the_fields_that_do_not_matter),
		cmocka_unit_test(novelties_print_as_a_program_writes_them),
		cmocka_unit_test(generators_try_each_novelty_and_keep_the_rules),
	};

	return cmocka_run_group_tests_name("raw", tests, NULL, NULL);
}
