/* Each mutation does what its name says, and what comes of it keeps the generators' rules. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "generators/mutate.h"
#include "program/omission.h"
#include "tests/support/limits.h"
#include "tests/support/traces.h"

enum {
	TRIES = 200,
	GENERATIONS = 12,
};

static const struct areas everything;
static struct features features;
static int64_t families = 60; /* the first argument gives another number */

/* Each line is unlike the others. */
static const char plain[] = "t0: open e0 breakpoint inherit sample_period=77\n"
			    "t0: thread t1\n"
			    "t0: disable e0\n"
			    "t0: write 3\n"
			    "t0: enable e0\n"
			    "t0: period e0 55\n"
			    "t0: reset e0\n"
			    "t0: read e0\n";

static bool is_same_step(const struct op *one, const struct op *other)
{
	return one->kind == other->kind && !memcmp(one->arg, other->arg, sizeof(one->arg)) &&
	       !memcmp(one->attr.word, other->attr.word, sizeof(one->attr.word));
}

static const struct op *find_step(const struct program *program, const struct op *wanted)
{
	for_each(op, program)
		if (is_same_step(op, wanted))
			return op;
	return NULL;
}

static size_t count_missing(const struct program *steps, const struct program *from)
{
	size_t missing = 0;

	for_each(op, steps)
		missing += !find_step(from, op);
	return missing;
}

static bool kinds_come_in_order(const struct program *part, const struct program *whole)
{
	size_t found = 0;

	for_each(op, whole)
		found += found < part->count && op->kind == part->items[found].kind;
	return found == part->count;
}

static bool is_inserted(const struct program *parent, const struct program *child)
{
	return child->count > parent->count && kinds_come_in_order(parent, child);
}

static bool is_deleted(const struct program *parent, const struct program *child)
{
	return child->count < parent->count && !count_missing(child, parent);
}

static bool is_spliced(const struct program *parent, const struct program *child)
{
	return is_inserted(parent, child) && program_has(child, OP_CLOCK);
}

static bool has_one_change(const struct program *parent, const struct program *child)
{
	size_t changes = 0;

	for (size_t i = 0; child->count == parent->count && i < child->count; i++)
		changes += !is_same_step(&parent->items[i], &child->items[i]);
	return changes == 1;
}

static bool is_handed_over(const struct program *parent, const struct program *child)
{
	size_t moved = 0;

	for_each(op, child)
		moved += op->actor != 0 && find_step(parent, op);
	return moved == 1 && child->count == parent->count;
}

static bool is_raced(const struct program *parent, const struct program *child)
{
	uint64_t racers = 0;

	for_each(op, child)
		racers |= op->race && find_step(parent, op) ? BIT(op->actor) : 0;
	return count_bits(racers) == 2 && program_has(child, OP_MOVE);
}

static bool is_shifted(const struct program *parent, const struct program *child)
{
	return !count_missing(parent, child) && !programs_are_equal(parent, child);
}

static void each_mutation_does_what_its_name_says(void **state)
{
	static bool (*const is_done[MUTATIONS])(const struct program *, const struct program *) = {
		[MUTATION_INSERT] = is_inserted,     [MUTATION_DELETE] = is_deleted,
		[MUTATION_SPLICE] = is_spliced,	     [MUTATION_FIELD] = has_one_change,
		[MUTATION_OPERAND] = has_one_change, [MUTATION_ACTOR] = is_handed_over,
		[MUTATION_RACE] = is_raced,	     [MUTATION_SHIFT] = is_shifted,
	};
	struct program parent = parse_operations(plain);
	struct program donor = parse_operations("t0: clock TAI\nt0: nap\nt0: clock BOOTTIME\n");
	struct random random = random_new(1, 0);

	(void)state;
	for (enum mutation mutation = 0; mutation < MUTATIONS; mutation++) {
		int done = 0;

		for (int i = 0; i < TRIES; i++) {
			struct program child =
				mutate_by(mutation, &features, &everything,
					  &(struct parents){ &parent, &donor, NULL }, &random);

			done += is_done[mutation](&parent, &child);
			assert_keeps_rules(&features, &child);
			program_free(&child);
		}
		if (done < TRIES / 2)
			fail_msg("mutation %d does its job %d times in %d", mutation, done, TRIES);
	}
	program_free(&parent);
	program_free(&donor);
}

static void breed_families(const struct features *offered, int64_t count)
{
	for (uint64_t number = 0; number < (uint64_t)count; number++) {
		struct program program = generate(offered, &everything, 5, number);
		struct random random = random_new(6, number);

		for (uint64_t i = 0; i < GENERATIONS; i++) {
			struct program donor = generate(offered, &everything, 7 + i, number);
			struct program child =
				mutate(offered, &everything,
				       &(struct parents){ &program, &donor, NULL }, &random);

			assert_in_range(child.count, 1, 400);
			assert_keeps_rules(offered, &child);
			program_free(&program);
			program_free(&donor);
			program = child;
		}
		program_free(&program);
	}
}

static void descendants_keep_the_rules(void **state)
{
	(void)state;
	breed_families(&features, families);
}

static void descendants_use_only_what_is_offered(void **state)
{
	struct features bare = bare_features(), host = features;

	(void)state;
	host.host_omits = OMITTED_ON_EVERY_HOST | BIT(OMIT_PRIVILEGE);
	host.host_paranoid = 2;
	host.offered &= ~features_withheld(&host);
	breed_families(&bare, families / 3);
	breed_families(&host, families / 3);
}

/* As from a queue that somebody has added to, or from a campaign on another kernel. */
static void a_strangers_program_has_lawful_children(void **state)
{
	struct program stranger = parse_operations(
		"t0: open e700 cpu-clock sample_period=10000\nt0: open e1 page-faults sample_period=1\n"
		"t0: async e1\nt0: fork t9\nt9: thread t15\nt15: open e1 breakpoint target=t9\n"
		"t9: exit\nt0: fork t9\nt9: open e63 breakpoint\nt9: dup e63 e799\nt0: hotplug 0\n"
		"t0: write 1000000\nsignal 1: read e700\nt0: fork t1\nt1: exit\nt0: fork t1\n");
	struct features bare = bare_features();
	struct random random = random_new(2, 0);

	(void)state;
	for (int i = 0; i < TRIES; i++) {
		const struct features *offered = i % 2 ? &features : &bare;
		struct program child =
			mutate_by((enum mutation)(i / 2 % MUTATIONS), offered, &everything,
				  &(struct parents){ &stranger, &stranger, NULL }, &random);

		assert_keeps_rules(offered, &child);
		program_free(&child);
	}
	program_free(&stranger);
}

static void the_random_state_decides_the_child(void **state)
{
	struct program parent = parse_operations(plain), children[3];
	struct random random = random_new(3, 0), again = random;
	struct parents parents = { &parent, NULL, NULL };

	(void)state;
	children[0] = mutate(&features, &everything, &parents, &random);
	children[1] = mutate(&features, &everything, &parents, &again);
	children[2] = mutate(&features, &everything, &parents, &again);
	assert_true(programs_are_equal(&children[0], &children[1]));
	assert_false(programs_are_equal(&children[0], &children[2]));
	for_each_in_array(child, children)
		program_free(child);
	program_free(&parent);
}

static void operands_reach_attributes_and_arguments(void **state)
{
	static const struct operands seen[] = {
		{ 77, 1234 }, { 0, 9 }, { 3, 8 }, { 55, 4321 }, { 99, 1 }
	};
	struct program parent = parse_operations(plain);
	struct random random = random_new(4, 0);
	struct coverage compared = { 0 };
	int periods[2] = { 0 };

	(void)state;
	for_each_in_array(operands, seen)
		*vector_add(&compared.comparisons) = *operands;

	/* Zero is everywhere, 3 never reaches the kernel, and 99 is nowhere. */
	keep_own_comparisons(&compared, &parent);
	assert_int_equal(compared.comparisons.count, 2);
	for (int i = 0; i < TRIES; i++) {
		struct program child =
			mutate_by(MUTATION_OPERAND, &features, &everything,
				  &(struct parents){ &parent, NULL, &compared }, &random);

		assert_true(has_one_change(&parent, &child));
		periods[0] += child.items[0].attr.is.sample_period == 1234;
		periods[1] += child.items[5].arg[ARG_VALUE] == 4321;
		program_free(&child);
	}
	assert_int_equal(periods[0] + periods[1], TRIES);
	assert_true(periods[0] && periods[1]);
	coverage_free(&compared);
	program_free(&parent);
}

/* The kernel compares a clock's period with 10 microseconds, and a frequency with its limit. */
static void no_operand_makes_a_timer_too_fast(void **state)
{
	static struct operands seen[] = { { 500000, 10000 }, { 750000, 1 }, { 100, 100000 } };
	struct program parent = parse_operations("t0: open e0 cpu-clock sample_period=500000\n"
						 "t0: open e1 task-clock freq sample_freq=100\n"
						 "t0: period e0 750000\n");
	struct coverage compared = { .comparisons = { seen, ARRAY_SIZE(seen), 0 } };
	struct random random = random_new(5, 0);

	(void)state;
	for (int i = 0; i < TRIES; i++) {
		struct program child =
			mutate_by(MUTATION_OPERAND, &features, &everything,
				  &(struct parents){ &parent, NULL, &compared }, &random);

		assert_keeps_rules(&features, &child);
		program_free(&child);
	}
	program_free(&parent);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_mutation_does_what_its_name_says),
		cmocka_unit_test(descendants_keep_the_rules),
		cmocka_unit_test(descendants_use_only_what_is_offered),
		cmocka_unit_test(a_strangers_program_has_lawful_children),
		cmocka_unit_test(the_random_state_decides_the_child),
		cmocka_unit_test(operands_reach_attributes_and_arguments),
		cmocka_unit_test(no_operand_makes_a_timer_too_fast),
	};

	features = features_assumed();
	if (argc > 1 && !number_parse(argv[1], &families))
		return STATUS_BAD_INPUT;
	return cmocka_run_group_tests_name("mutate", tests, NULL, NULL);
}
