/* Passes over arguments and attributes: away with them, or else make them smaller. */
#include "replay/minimize/passes.h"

/* One argument or attribute of one operation, or a single bit of it. */
struct place {
	size_t op;
	int arg; /* if there is no field */
	const struct attr_field *field;
	uint64_t bit; /* 0 for all of it */
};

struct places {
	struct place *items;
	size_t count, capacity;
};

static int64_t get(const struct program *program, const struct place *place)
{
	const struct op *op = &program->items[place->op];

	return place->field ? attr_get(&op->attr, place->field) : op->arg[place->arg];
}

static void set(struct program *program, const struct place *place, int64_t value)
{
	struct op *op = &program->items[place->op];

	if (place->field)
		attr_set(&op->attr, place->field, value);
	else
		op->arg[place->arg] = value;
}

static const struct arg_spec *spec_of(const struct program *program, const struct place *place)
{
	return &op_spec(&program->items[place->op])->args[place->arg];
}

static int64_t usual(const struct program *program, const struct place *place)
{
	return place->field ? 0 : spec_of(program, place)->usual;
}

static void reset(struct program *program, const struct place *place)
{
	struct op *op = &program->items[place->op];

	set(program, place,
	    place->bit ? get(program, place) & (int64_t)~place->bit : usual(program, place));
	/* An event needs a task or a CPU, and a cgroup's event needs a CPU. */
	if (op->kind == OP_OPEN && !place->field && place->arg == OPEN_CPU) {
		op->arg[OPEN_CGROUP] = NONE;
		if (op->arg[OPEN_TARGET] == TARGET_ALL)
			op->arg[OPEN_TARGET] = TARGET_SELF;
	}
}

static void add_place(struct places *places, const struct program *program, struct place place,
		      bool is_bits)
{
	int64_t value = get(program, &place);

	if (value == usual(program, &place))
		return;
	if (!is_bits) {
		*vector_add(places) = place;
		return;
	}
	for_each_bit(bit, (uint64_t)value) {
		place.bit = BIT(bit);
		*vector_add(places) = place;
	}
}

/* Those that differ from their usual value. The caller frees `items`. */
static struct places unusual_places(const struct program *program)
{
	struct places places = { 0 };

	for (size_t i = 0; i < program->count; i++) {
		const struct op *op = &program->items[i];

		for (int arg = 0; arg < MAX_ARGS; arg++) {
			const struct arg_spec *spec = &op_spec(op)->args[arg];

			if (spec->is_optional || spec->type == ARG_IS_NUMBER ||
			    (spec->type == ARG_IS_CHOICE && op->kind != OP_OPEN &&
			     op->kind != OP_SYSCTL))
				add_place(&places, program, (struct place){ .op = i, .arg = arg },
					  spec->type == ARG_IS_BITS);
		}
		for (size_t f = 0; op->kind == OP_OPEN && f < attr_field_count; f++)
			add_place(&places, program,
				  (struct place){ .op = i, .field = &attr_fields[f] },
				  attr_fields[f].bits);
	}
	return places;
}

static void reset_chosen(struct program *program, const bool *chosen, const void *edits)
{
	const struct places *places = edits;

	for (size_t i = 0; i < places->count; i++)
		if (chosen[i])
			reset(program, &places->items[i]);
}

/* In runs first, since most are of no account and some can only go together. */
static void reset_in_chunks(struct shrinker *shrinker, const struct places *places)
{
	size_t length = shrinker->best->count;

	for (size_t size = 8; size; size /= 2) {
		for (size_t first = 0; first < places->count && shrinker->best->count == length;
		     first += size) {
			struct program candidate = program_copy(shrinker->best);

			for (size_t i = first; i < MIN(first + size, places->count); i++)
				reset(&candidate, &places->items[i]);
			shrinker_try(shrinker, &candidate);
		}
	}
}

/* A faster timer or counter makes nothing plainer, and drowns an emulator in interrupts. */
static bool is_timer_period(const struct program *program, const struct place *place)
{
	const struct op *op = &program->items[place->op];

	if (place->field ? place->field != attr_field_named("sample_period")
			 : op->kind != OP_PERIOD)
		return false;
	for_each(open, program)
		if (open->kind == OP_OPEN && open->arg[ARG_EVENT] == op->arg[ARG_EVENT])
			return is_timer(open);
	return false;
}

static bool is_amount(const struct program *program, const struct place *place)
{
	if (is_timer_period(program, place))
		return false;
	if (place->field)
		return !place->field->bits && !place->field->choices && place->field->width > 1;
	return spec_of(program, place)->type == ARG_IS_NUMBER;
}

/* Upwards, so that the first value that works is the last that is tried. */
static void lower(struct shrinker *shrinker, const struct place *place)
{
	static const uint64_t round_numbers[] = { 0,  1,  2,   3,    4,	    5,	    8,	    10,
						  20, 50, 100, 1000, 10000, 100000, 1000000 };
	uint64_t value = (uint64_t)get(shrinker->best, place);

	if (value == (uint64_t)usual(shrinker->best, place))
		return;
	for_each_in_array(number, round_numbers) {
		if (*number >= value)
			return;

		struct program candidate = program_copy(shrinker->best);
		set(&candidate, place, (int64_t)*number);
		if (shrinker_try(shrinker, &candidate))
			return;
	}
}

static bool is_period_or_work(const struct program *program, const struct place *place)
{
	const struct op *op = &program->items[place->op];

	if (is_timer_period(program, place))
		return false;
	if (place->field)
		return place->field == attr_field_named("sample_period");
	return op->kind == OP_PERIOD || (op_is(op, IS_WORKLOAD) && place->arg == WORK_TIMES);
}

/* Periods and workloads often matter only in proportion. */
static bool halve_together(struct shrinker *shrinker, const struct places *places)
{
	struct program candidate = program_copy(shrinker->best);

	for_each(place, places)
		if (is_period_or_work(&candidate, place) && get(&candidate, place) > 1)
			set(&candidate, place, (get(&candidate, place) + 1) / 2);
	return shrinker_try(shrinker, &candidate);
}

/* Events and workloads must agree on a variable, so they change it together. */
static void watch_first_variable(struct shrinker *shrinker)
{
	struct program candidate = program_copy(shrinker->best);

	for_each(op, &candidate) {
		if (op->kind == OP_OPEN)
			op->arg[OPEN_WATCH] = 0;
		else if (op->kind == OP_WRITE || op->kind == OP_ACCESS)
			op->arg[WORK_OBJECT] = 0;
	}
	shrinker_try(shrinker, &candidate);
}

/* The members of a group must agree on some fields, so they lose them together. */
static void reset_everywhere(struct shrinker *shrinker)
{
	for (size_t f = 0; f < attr_field_count; f++) {
		struct program candidate = program_copy(shrinker->best);

		for_each(op, &candidate)
			if (op->kind == OP_OPEN)
				attr_set(&op->attr, &attr_fields[f], 0);
		shrinker_try(shrinker, &candidate);
	}
}

/* Likewise events and the actors that they watch, on a CPU. */
static void stay_on_first_cpu(struct shrinker *shrinker)
{
	struct program candidate = program_copy(shrinker->best);

	for (size_t i = candidate.count; i--;) {
		struct op *op = &candidate.items[i];

		if (op->kind == OP_OPEN && op->arg[OPEN_CPU] > 0 && op->arg[OPEN_CPU] < GUEST_CPUS)
			op->arg[OPEN_CPU] = 0;
		else if (op->kind == OP_MOVE)
			remove_operations(&candidate, i, 1);
	}
	shrinker_try(shrinker, &candidate);
}

static void join_workloads(struct shrinker *shrinker)
{
	for (size_t i = shrinker->best->count; i-- > 1;) {
		const struct op *second = &shrinker->best->items[MIN(i, shrinker->best->count - 1)];

		if (second == shrinker->best->items || !op_is(second, IS_WORKLOAD) ||
		    second[-1].kind != second->kind || second[-1].actor != second->actor)
			continue;

		size_t at = (size_t)(second - shrinker->best->items);
		struct program candidate = program_copy(shrinker->best);
		candidate.items[at - 1].arg[WORK_TIMES] += second->arg[WORK_TIMES];
		remove_operations(&candidate, at, 1);
		shrinker_try(shrinker, &candidate);
	}
}

void simplify_fields(struct shrinker *shrinker)
{
	const struct program *best = shrinker->best;

	watch_first_variable(shrinker);
	stay_on_first_cpu(shrinker);
	join_workloads(shrinker);

	AUTO_FREE struct places places = unusual_places(best);
	size_t length = best->count; /* places go by position, and repair may remove an operation */
	if (shrinker->how->is_costly) {
		shrinker_sieve(shrinker, reset_chosen, &places, places.count);
	} else {
		reset_in_chunks(shrinker, &places);
		while (best->count == length && halve_together(shrinker, &places))
			;
	}
	for_each(place, &places)
		if (best->count == length && is_amount(best, place))
			lower(shrinker, place);
	if (!shrinker->how->is_costly)
		reset_everywhere(shrinker);
}
