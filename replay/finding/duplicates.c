#include "replay/finding/duplicates.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "replay/builtin.h"

/* What a common area of promises, and a common complaint, weigh beside the ingredients. */
#define AREA_WEIGHT 1.0
#define KIND_WEIGHT 2.3
/* Of a minimized program's weight, the share that one which was cut short must hold. */
#define MOSTLY 0.8

enum trait {
	SAMPLES,
	IS_MEMBER,
	IS_ON_ONE_CPU,
	IS_ON_ALL_TASKS,
	IS_IN_CGROUP,
	HAS_OPEN_FLAGS,
	RACES,
	REACHES_GROUP,
};

/* Each word is a set. */
enum {
	CHANGES,
	TRAITS,
	FLAGS,
	SAMPLE_TYPES,
	LOOKS,
	READ_FORMATS,
	EVENT_SOURCES,
	WORDS,
	WORD_BITS = sizeof(op_set) * 8,
};

/* One bug shows on many channels, so how a program looks at the damage says little of the cause. */
static const double word_weights[WORDS] = {
	[CHANGES] = 1,	      [TRAITS] = 1,	    [FLAGS] = 1, [EVENT_SOURCES] = 0.7,
	[SAMPLE_TYPES] = 0.5, [READ_FORMATS] = 0.3, [LOOKS] = 0,
};

/* An ingredient tells the more, the fewer of the built-in programs have it. */
static double weights[WORDS][WORD_BITS];

static bool only_shows(const struct op *op)
{
	return op->kind == OP_OPEN || op->kind == OP_ASYNC || op->kind == OP_MMAP ||
	       (op->kind >= OP_READ && op->kind <= OP_TICKS);
}

static void add_open(op_set words[WORDS], const struct op *open)
{
	const struct perf_attr *attr = &open->attr.is;

	words[TRAITS] |= (uint64_t)((attr->sample_period != 0) << SAMPLES |
				    (open->arg[OPEN_GROUP] != NONE) << IS_MEMBER |
				    (open->arg[OPEN_CPU] != NONE) << IS_ON_ONE_CPU |
				    (open->arg[OPEN_TARGET] == TARGET_ALL) << IS_ON_ALL_TASKS |
				    (open->arg[OPEN_CGROUP] != NONE) << IS_IN_CGROUP |
				    (open->arg[OPEN_FLAGS] != 0) << HAS_OPEN_FLAGS);
	words[FLAGS] |= open->attr.word[ATTR_FLAGS_WORD];
	words[SAMPLE_TYPES] |= attr->sample_type;
	words[READ_FORMATS] |= attr->read_format;
	words[EVENT_SOURCES] |= BIT(open->arg[OPEN_SOURCE]);
}

static void list_ingredients(const struct program *program, op_set words[WORDS])
{
	for_each(op, program) {
		words[only_shows(op) ? LOOKS : CHANGES] |= KIND(op_is_birth(op)	      ? OP_FORK
								: op->kind == OP_KILL ? OP_EXIT
										      : op->kind);
		if (op->race)
			words[TRAITS] |= BIT(RACES);
		if (op->kind >= OP_ENABLE && op->kind <= OP_RESET && op->arg[ARG_VALUE])
			words[TRAITS] |= BIT(REACHES_GROUP);
		if (op->kind == OP_OPEN)
			add_open(words, op);
	}
}

static void weigh_ingredients(void)
{
	unsigned uses[WORDS][WORD_BITS] = { 0 };

	for_each(builtin, builtin_programs()) {
		AUTO(program) program = { 0 };
		op_set words[WORDS] = { 0 };

		builtin_parse(builtin->folder, builtin->name, &program);
		list_ingredients(&program, words);
		for (int i = 0; i < WORDS * WORD_BITS; i++)
			uses[i / WORD_BITS][i % WORD_BITS] +=
				words[i / WORD_BITS] >> i % WORD_BITS & 1;
	}
	for (int word = 0; word < WORDS; word++)
		for (int bit = 0; bit < WORD_BITS; bit++)
			weights[word][bit] =
				word_weights[word] * log((double)(builtin_programs()->count + 3) /
							 (uses[word][bit] + 3));
}

static double common_weight(const op_set a[WORDS], const op_set b[WORDS])
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	double sum = 0;

	pthread_once(&once, weigh_ingredients);
	for (int word = 0; word < WORDS; word++)
		for (int bit = 0; bit < WORD_BITS; bit++)
			sum += (a[word] & b[word]) >> bit & 1 ? weights[word][bit] : 0;
	return sum;
}

double likeness(const struct form *a, const struct form *b)
{
	const char *check = a->program->check;
	op_set first[WORDS] = { 0 }, second[WORDS] = { 0 };
	bool is_one_kind = strcmp(a->kind, b->kind) == 0;
	bool is_one_area = strncmp(check, b->program->check, strcspn(check, ".") + 1) == 0;
	bool is_cut_short = !a->is_minimized || !b->is_minimized;

	list_ingredients(a->program, first);
	list_ingredients(b->program, second);

	double common = common_weight(first, second), own = common_weight(first, first),
	       other = common_weight(second, second);
	/* In a program that was cut short, most ingredients may mean nothing. */
	if (is_cut_short && !is_one_kind && !is_one_area)
		return 0;
	if (is_cut_short && is_one_kind && common >= MOSTLY * MIN(own, other))
		return 1;
	/* Crashes have no promise in common, so only the very same calls tell. */
	if (starts_with(check, "kernel."))
		return memcmp(first, second, (LOOKS + 1) * sizeof(op_set)) == 0;
	common += is_one_kind * KIND_WEIGHT + is_one_area * AREA_WEIGHT;
	return common /
	       sqrt((own + KIND_WEIGHT + AREA_WEIGHT) * (other + KIND_WEIGHT + AREA_WEIGHT));
}
