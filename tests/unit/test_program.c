/* The text of programs and traces: round trips, the ways people save files, and malformed input. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include <cmocka.h>

#include "base/random.h"
#include "generators/generate.h"
#include "program/parse.h"
#include "replay/show.h"
#include "tests/support/traces.h"

#define HEADING "perfidy program 1\n"

static const char sample[] =
	HEADING "check count.exact\n"
		"waiting spin\n"
		"t0: open e0 breakpoint watch=1 sample_type=TID|TIME disabled\n"
		"t0: fork t1\n"
		"t1: write 3 watch=1\n"
		"    signal 1: read e0 size=8\n"
		"race\n"
		"    t0: enable e0 group\n"
		"    t1: exit\n"
		"end\n";

static struct error error;

static bool parse(struct program *program, const char *source)
{
	struct text text = { 0 };

	text_add(&text, "%s", source);

	bool parsed = program_parse(program, "p.txt", &text, &error);
	text_free(&text);
	return parsed;
}

static void assert_prints_as(const char *source, const char *expected)
{
	struct text printed = { 0 };
	struct program program;

	assert_string_equal(parse(&program, source) ? "" : error.message, "");
	program_print(&program, &printed);
	assert_string_equal(printed.data, expected);
	text_free(&printed);
	program_free(&program);
}

static struct program generated(uint64_t number)
{
	struct features features = features_assumed();
	struct program program = generate(&features, &(struct areas){ 0 }, 1, number);

	program.is_untuned = number % 3 == 0;
	return program;
}

static void assert_same_programs(const struct program *a, const struct program *b)
{
	assert_int_equal(a->count, b->count);
	assert_int_equal(a->spins, b->spins);
	assert_int_equal(a->is_untuned, b->is_untuned);
	for (size_t i = 0; i < a->count; i++) {
		const struct op *x = &a->items[i], *y = &b->items[i];

		assert_true(x->kind == y->kind && x->actor == y->actor && x->signal == y->signal);
		assert_int_equal(!x->race, !y->race);
		assert_true(!i || (x->race == x[-1].race) == (y->race == y[-1].race));
		assert_memory_equal(x->arg, y->arg, sizeof(x->arg));
		assert_memory_equal(x->attr.word, y->attr.word, sizeof(x->attr.word));
		assert_string_equal(x->name, y->name);
	}
}

static void assert_survives_printing(const struct program *program)
{
	struct text text = { 0 };
	struct program again;

	program_print(program, &text);
	assert_string_equal(parse(&again, text.data) ? "" : error.message, "");
	assert_same_programs(program, &again);
	text_free(&text);
	program_free(&again);
}

static void generated_programs_survive_printing(void **state)
{
	(void)state;
	for (uint64_t number = 0; number < 300; number++) {
		struct program program = generated(number);

		assert_survives_printing(&program);
		program_free(&program);
	}
}

static void every_attribute_bit_survives_printing(void **state)
{
	(void)state;
	for (int bit = 0; bit < 64 * ATTR_WORDS; bit++) {
		struct op open = op_new(OP_OPEN, 0);

		open.arg[OPEN_SOURCE] = SOURCE_RAW;
		open.attr.word[bit / 64] = BIT(bit % 64);
		assert_survives_printing(&(struct program){ .items = &open, .count = 1 });
	}
}

static void repair_leaves_a_program_that_parses(void **state)
{
	struct random random = random_new(2, 0);

	(void)state;
	for (uint64_t number = 0; number < 200; number++) {
		struct program whole = generated(number), part = { 0 };

		for_each(op, &whole)
			if (op == whole.items || random_percent(&random, 70))
				program_add(&part, op);
		program_repair(&part);
		assert_survives_printing(&part);
		program_free(&whole);
		program_free(&part);
	}
}

static void assert_reads_with(const char *before, char original, const char *replacement)
{
	struct text text = { 0 };

	text_add(&text, "%s", before);
	for (const char *at = sample; *at; at++)
		text_add(&text, "%s", *at == original ? replacement : (char[]){ *at, 0 });
	assert_prints_as(text.data, sample);
	text_free(&text);
}

static void programs_are_read_as_people_save_them(void **state)
{
	char *unterminated = format("%.*s", (int)strlen(sample) - 1, sample);

	(void)state;
	assert_prints_as(unterminated, sample);
	assert_reads_with("\xef\xbb\xbf", '\n', "\r\n");
	assert_reads_with("", '\n', "\r");
	assert_reads_with("\n# a note\n", '\n', "  # and: another\n\n");
	assert_reads_with("> ", '\n', " \t\n> > ");
	assert_reads_with("", ' ', "\t");
	assert_reads_with("", ' ', "\xc2\xa0");
	assert_reads_with("", ':', " :");
	assert_reads_with("", '|', " | ");
	assert_reads_with("", '=', " = ");
	free(unterminated);
}

static void a_malformed_program_gets_its_line_and_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "", "p.txt:1: expected the heading" },
		{ "t0: nap\n", "p.txt:1: expected the heading" },
		{ "perfidy program 2\n", "p.txt:1: this program has version 2" },
		{ "\xff\xfep", "p.txt:1: the file is UTF-16" },
		{ HEADING, "p.txt:1: the program has no operations" },
		{ HEADING "\r\n# note\r\nnap\r\n", "p.txt:4: expected an actor and a colon" },
		{ HEADING "t0: doze", "p.txt:2: unknown operation \"doze\"" },
		{ HEADING "t16: nap", "p.txt:2: expected an actor from t0 to t15" },
		{ HEADING "t1: nap", "p.txt:2: the actor has not been started" },
		{ HEADING "t0: read", "p.txt:2: read lacks its event" },
		{ HEADING "t0: read 3", "p.txt:2: expected an event from e0 to e799" },
		{ HEADING "t0: read e0 size", "p.txt:2: size needs a value" },
		{ HEADING "t0: read e0 fast", "p.txt:2: read takes no \"fast\"" },
		{ HEADING "t0: write 0", "p.txt:2: times is a number from 1 to 1000000" },
		{ HEADING "t0: write 1,000", "p.txt:2: times is a number" },
		{ HEADING "t0: period e0 99999999999999999999", "p.txt:2: period is a number" },
		{ HEADING "t0: open e0 cycles",
		  "p.txt:2: unknown source \"cycles\": it is one of" },
		{ HEADING "t0: open e0 dummy precise_ip=4",
		  "p.txt:2: 4 does not fit in the 2 bits" },
		{ HEADING "t0: open e0 dummy read_format=ID|X", "p.txt:2: \"ID|X\" is no value" },
		{ HEADING "t0: open e0 dummy size=64 size=72", "p.txt:2: size is given twice" },
		{ HEADING "t0: open e0 dummy cpu=0 cpu=1", "p.txt:2: cpu is given twice" },
		{ HEADING "t0: open e0 tracepoint", "p.txt:2: name= goes with a tracepoint" },
		{ HEADING "t0: open e0 pmu name=../x", "p.txt:2: \"../x\" is no name" },
		{ HEADING "t0: open e0 breakpoint bp_addr=8",
		  "p.txt:2: a program names no address" },
		{ HEADING "t0: open e0 dummy target=1", "p.txt:2: expected an actor" },
		{ HEADING "t0: exit", "p.txt:2: t0 cannot exit" },
		{ HEADING "t0: fork t1\nt0: fork t1", "p.txt:3: that actor is alive already" },
		{ HEADING "t0: fork t1\nt0: stop t1\nt1: nap", "p.txt:4: the actor is stopped" },
		{ HEADING "t0: fork t1\nt0: kill t1\nt1: nap", "p.txt:4: the actor has ended" },
		{ HEADING "t0: drop_privilege\nt0: join a", "p.txt:3: this needs the privilege" },
		{ HEADING "t0: nap\nsignal 1: read e0", "p.txt:3: a handler must follow" },
		{ HEADING "t0: write 1\nsignal 1: nap", "p.txt:3: this operation cannot run in a" },
		{ HEADING "race\nt0: nap", "p.txt:3: the race has no \"end\"" },
		{ HEADING "race\nrace", "p.txt:3: a race inside a race" },
		{ HEADING "race\nt0: fork t1\nt1: nap", "p.txt:4: an actor that a race starts" },
		{ HEADING "t0: fork t1\nrace\nt0: fork t2\nt1: open e0 dummy target=t2",
		  "p.txt:5: the target may not have started" },
		{ HEADING "waiting long", "p.txt:2: waiting is spin or sleep" },
	};
	struct program program;

	(void)state;
	for_each_in_array(row, cases) {
		assert_false(parse(&program, (*row)[0]));
		assert_int_equal(error.status, STATUS_BAD_INPUT);
		if (!starts_with(error.message, (*row)[1]))
			assert_string_equal(error.message, (*row)[1]);
	}
}

static void a_program_has_a_longest_length(void **state)
{
	struct text text = { 0 };
	struct program program;

	(void)state;
	text_add(&text, HEADING);
	for (int i = 0; i < MAX_OPS; i++)
		text_add(&text, "t0: nap\n");
	assert_prints_as(text.data, text.data);
	text_add(&text, "t0: nap\n");
	assert_false(parse(&program, text.data));
	assert_non_null(strstr(error.message, "more than the limit"));
	text_free(&text);
}

static struct recording random_recording(struct random *random, uint64_t number)
{
	struct recording recording = { .features = features_assumed(),
				       .program = generated(number) };
	struct trace *trace = &recording.trace;

	*trace = trace_new(recording.program.count);
	trace->header.ending = (uint32_t)random_below(random, ENDINGS);
	for_each_in_array(tid, trace->header.tids)
		*tid = (int32_t)random_below(random, 4000000);
	for (size_t op = 0; op < trace->count; op++) {
		uint64_t words[8];

		if (random_percent(random, 10))
			continue;
		for_each_in_array(word, words)
			*word = random_next(random) >> random_below(random, 64);
		trace->results[op] = (struct result){ .value = (int64_t)words[0] - 20,
						      .begin = words[1],
						      .end = words[2],
						      .progress = (uint32_t)words[3],
						      .is_done = true };
		trace_yield(trace, op, words, 8 * random_below(random, ARRAY_SIZE(words)));
	}
	return recording;
}

static void assert_same_traces(const struct trace *a, const struct trace *b)
{
	assert_memory_equal(&a->header, &b->header, sizeof(a->header));
	assert_int_equal(a->count, b->count);
	assert_memory_equal(a->results, b->results, a->count * sizeof(*a->results));
	assert_int_equal(a->data.length, b->data.length);
	assert_memory_equal(text_string(&a->data), text_string(&b->data), a->data.length);
}

static void recordings_survive_printing(void **state)
{
	struct random random = random_new(3, 0);

	(void)state;
	for (uint64_t number = 0; number < 100; number++) {
		struct recording recording = random_recording(&random, number), again;
		struct text text = { 0 };

		recording_print(&recording, &text);
		struct lines lines;
		assert_true(lines_open(&lines, "t", &text, &error) && looks_like_recording(&lines));
		lines_close(&lines);
		assert_string_equal(
			recording_parse(&again, "t", &text, &error) ? "" : error.message, "");
		assert_memory_equal(&recording.features, &again.features,
				    offsetof(struct features, catalog));
		for_each(op, &recording.program)
			if (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] == SOURCE_HARDWARE)
				assert_memory_equal(
					catalog_find(recording.features.catalog, op->name),
					catalog_find(again.features.catalog, op->name),
					offsetof(struct catalog, next));
		assert_same_programs(&recording.program, &again.program);
		assert_same_traces(&recording.trace, &again.trace);
		text_free(&text);
		recording_free(&recording);
		recording_free(&again);
	}
}

/* Whatever is read is also shown, so that the sanitizers see both. */
static void a_damaged_recording_is_read_or_refused(void **state)
{
	static const char strays[] = "0123456789 -x\n:=|#te";
	struct random random = random_new(4, 0);
	int refused = 0, rounds = 500;

	(void)state;
	for (int round = 0; round < rounds; round++) {
		struct recording recording = random_recording(&random, (uint64_t)round);
		struct text text = { 0 };

		recording_print(&recording, &text);
		recording_free(&recording);
		text.data[random_below(&random, text.length)] = random_item(&random, strays);
		if (recording_parse(&recording, "t", &text, &error)) {
			trace_show(&recording.program, &recording.trace, &text);
			recording_free(&recording);
		} else {
			assert_true(starts_with(error.message, "t:"));
			refused++;
		}
		text_free(&text);
	}
	assert_in_range(refused, rounds / 3, rounds * 2 / 3);
}

static void a_reply_is_not_taken_on_trust(void **state)
{
	struct op nap = op_new(OP_NAP, 0);
	struct program program = { .items = &nap, .count = 1 };
	struct text reply = { 0 };
	struct trace trace;

	(void)state;
	assert_false(trace_decode(&trace, &program, &reply));

	size_t size = sizeof(struct trace_header) + sizeof(struct result) + 8;
	struct trace_header *header = memset(text_extend(&reply, size), 0, size);
	struct result *result = (struct result *)(header + 1);
	result->size = 8;
	assert_true(trace_decode(&trace, &program, &reply));
	trace_free(&trace);
	result->offset = 8;
	assert_false(trace_decode(&trace, &program, &reply));
	*result = (struct result){ .size = 4 };
	assert_false(trace_decode(&trace, &program, &reply));
	result->size = 0;
	header->ending = ENDINGS;
	assert_false(trace_decode(&trace, &program, &reply));
	text_free(&reply);
}

/* Stored programs have these names, from before the bits were published. */
static void former_names_keep_their_bits(void **state)
{
	struct program program =
		parse_operations("t0: open e0 dummy __reserved_1=0x2000003 unpublished=7\n");
	struct text printed = { 0 };

	(void)state;
	op_print(&program.items[0], &printed);
	assert_string_equal(
		printed.data,
		"open e0 dummy defer_callchain defer_output __flags_from_40=8388608 config4=7");
	assert_int_equal(op_attr(&program.items[0], NULL).is.size, 144);
	text_free(&printed);
	program_free(&program);
}

/* The executor makes room for those words, and the kernel writes as many as the request says. */
static void an_ioctl_names_the_words_that_it_yields(void **state)
{
	(void)state;
	for_each_in_array(spec, op_specs) {
		size_t named = 0;

		while (named < MAX_NAMED_WORDS && spec->yields.words[named])
			named++;
		if (spec->ioctl && spec->yields.type)
			assert_int_equal(named, (MAX(_IOC_SIZE(spec->ioctl), 1) + 7) / 8);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_ioctl_names_the_words_that_it_yields),
		cmocka_unit_test(former_names_keep_their_bits),
		cmocka_unit_test(generated_programs_survive_printing),
		cmocka_unit_test(every_attribute_bit_survives_printing),
		cmocka_unit_test(repair_leaves_a_program_that_parses),
		cmocka_unit_test(programs_are_read_as_people_save_them),
		cmocka_unit_test(a_malformed_program_gets_its_line_and_cause),
		cmocka_unit_test(a_program_has_a_longest_length),
		cmocka_unit_test(recordings_survive_printing),
		cmocka_unit_test(a_damaged_recording_is_read_or_refused),
		cmocka_unit_test(a_reply_is_not_taken_on_trust),
	};

	return cmocka_run_group_tests_name("program", tests, NULL, NULL);
}
