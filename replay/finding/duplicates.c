#include "replay/finding/duplicates.h"

#include <string.h>

enum {
	ENOUGH_CAUSES = 2, /* fewer would be found in the programs of unrelated bugs */
};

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
	CAUSES, /* the rest only show the damage, as a rule */
	LOOKS = CAUSES,
	READ_FORMATS,
	EVENT_SOURCES,
	WORDS,
};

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
		words[only_shows(op) ? LOOKS : CHANGES] |=
			KIND(op_is_birth(op) ? OP_FORK : op->kind);
		if (op->race)
			words[TRAITS] |= BIT(RACES);
		if (op->kind >= OP_ENABLE && op->kind <= OP_RESET && op->arg[ARG_VALUE])
			words[TRAITS] |= BIT(REACHES_GROUP);
		if (op->kind == OP_OPEN)
			add_open(words, op);
	}
}

static bool break_one_area(const struct program *a, const struct program *b)
{
	return strncmp(a->check, b->check, strcspn(a->check, ".") + 1) == 0;
}

bool has_same_ingredients(const struct program *earlier, const struct program *later)
{
	op_set needed[WORDS] = { 0 }, held[WORDS] = { 0 };
	int causes = 0;

	list_ingredients(earlier, needed);
	list_ingredients(later, held);
	for (int word = 0; word < CAUSES; word++)
		causes += count_bits((uint64_t)needed[word]) +
			  count_bits((uint64_t)(needed[word] >> 64));
	for (int word = 0; word < (causes < ENOUGH_CAUSES ? WORDS : CAUSES); word++)
		if (needed[word] & ~held[word])
			return false;
	/* Crashes have no promise in common, so only the very same calls tell. */
	if (starts_with(later->check, "kernel."))
		return memcmp(needed, held, (LOOKS + 1) * sizeof(op_set)) == 0;
	/* If it needs more, and breaks another sort of promise too, little is left in common. */
	return break_one_area(earlier, later) ||
	       (held[CHANGES] == needed[CHANGES] && held[FLAGS] == needed[FLAGS]);
}
