#include "program/reshape.h"

#include <string.h>

#include "program/dependencies.h"
#include "program/task_set.h"

/* What the executor does between two programs. */
static void add_clearing_up(struct program *joined, const struct program *part,
			    const struct task_set *task_set)
{
	for_each_bit(actor, task_set->alive & ~BIT(0))
		if (task_set->process[actor] == actor)
			*vector_add(joined) = op_with(OP_KILL, 0, actor + 1);
	if (task_set->has_sent)
		*vector_add(joined) = op_with(OP_RECEIVE, 1, MAX_EVENTS - 1);
	*vector_add(joined) = op_with(OP_EXIT, 1, 0);
	for_each(op, part) {
		if (op->kind != OP_SYSCTL)
			continue;
		*vector_add(joined) = op_with(OP_SYSCTL, 0, op->arg[0]);
		joined->items[joined->count - 1].arg[ARG_VALUE] = USUAL_SYSCTL(op->arg[0]);
	}
	if (program_has(part, OP_PARANOID))
		*vector_add(joined) = op_with(OP_PARANOID, 0, USUAL_PARANOID);
	if (program_has(part, OP_SAMPLE_RATE))
		*vector_add(joined) = op_with(OP_SAMPLE_RATE, 0, USUAL_SAMPLE_RATE);
	if (program_has(part, OP_HOTPLUG))
		*vector_add(joined) = op_with(OP_HOTPLUG, 0, 1);
}

/* False if the operation is about an actor for which no name is left. */
static bool shift_names(struct op *op)
{
	bool fits = ++op->actor < MAX_ACTORS;

	for (int arg = 0; arg < MAX_ARGS; arg++)
		if (arg_is_actor(op, arg))
			fits &= ++op->arg[arg] < MAX_ACTORS;
	return fits;
}

/* The model follows nothing after such a race, so a later program's wrong result would not show. */
static void put_wild_races_in_lockstep(struct program *part)
{
	for_each(op, part) {
		uint32_t race = op_is(op, RACES_TAMELY) ? 0 : op->race;

		if (!race)
			continue;
		for_each(other, part)
			if (other->race == race)
				other->race = 0;
	}
}

static bool add_part(struct program *joined, const struct program *part, bool is_last,
		     uint32_t *races)
{
	struct task_set task_set = task_set_new();
	uint32_t race = 0;

	if (!is_last)
		*vector_add(joined) = op_with(OP_FORK, 0, 1);
	for_each(op, part) {
		struct op moved = *op;

		if (op->kind == OP_HOLD && !is_last)
			continue;
		*races += op->race && op->race != race;
		race = op->race;
		moved.race = race ? *races : 0;
		moved.pin = is_last ? op->pin : 0;
		if (!is_last && !shift_names(&moved))
			return false;
		program_add(joined, &moved);
		task_set_apply(&task_set, op);
	}
	if (!is_last)
		add_clearing_up(joined, part, &task_set);
	return true;
}

bool log_join(const struct log *log, struct program *joined)
{
	bool fits = log->op_count <= MAX_OPS;
	bool needs_model = log->check[0] && !starts_with(log->check, "kernel.");
	uint32_t races = 0;

	*joined = (struct program){ 0 };
	for (size_t index = 0; fits && index < log->programs.count; index++) {
		AUTO(program) part = log_program(log, index);
		bool is_last = index + 1 == log->programs.count;

		if (needs_model && !is_last)
			put_wild_races_in_lockstep(&part);
		fits = add_part(joined, &part, is_last, &races);
		joined->spins = part.spins;
		joined->expects = part.expects;
		joined->is_untuned = part.is_untuned;
	}
	memcpy(joined->check, log->check, sizeof(joined->check));
	program_repair(joined);
	program_part_names(joined);
	if (fits && joined->count <= MAX_OPS)
		return true;
	program_free(joined);
	return false;
}

/* What lasts, the last operation of each kind on it, and the most recent ones. */
static bool *choose_what_carries_over(const struct program *piece, size_t recent)
{
	AUTO_FREE struct dependency *dependencies = dependencies_of(piece);
	AUTO_FREE op_set *kinds_seen = allocate((piece->count + 1) * sizeof(*kinds_seen));
	bool *kept = allocate(piece->count);

	for (size_t index = piece->count; index--;) {
		const struct dependency *own = &dependencies[index];
		uint32_t subject = own->event != NO_OP ? own->event : own->needs[NEED_ACTOR];
		op_set *seen = &kinds_seen[subject == NO_OP ? piece->count : subject];
		op_set kind = KIND(piece->items[index].kind);

		kept[index] =
			own->is_lasting || index + recent >= piece->count ||
			((subject == NO_OP || dependencies[subject].is_lasting) && !(*seen & kind));
		*seen |= kind;
	}
	dependencies_complete(dependencies, piece->count, kept);
	return kept;
}

static void carry_over(struct program *piece, size_t recent, size_t limit)
{
	AUTO_FREE bool *kept = choose_what_carries_over(piece, recent);
	size_t count = 0;

	/* There must be room to go on, even if the oldest of what is needed is lost. */
	for (size_t index = piece->count; index--;) {
		kept[index] &= count < limit - limit / 4 - 1;
		count += kept[index];
	}

	struct program rest = program_slice(piece, kept);
	program_free(piece);
	*piece = rest;
}

static void add_piece(struct log *pieces, struct program *piece)
{
	program_repair(piece);
	log_add_program(pieces, piece);
}

void log_cut_into_pieces(struct log *log, size_t limit)
{
	struct log pieces = { 0 };
	bool is_needed = false;

	for_each(entry, &log->programs)
		is_needed |= entry->count > limit;
	if (!is_needed)
		return;
	for (size_t index = 0; index < log->programs.count; index++) {
		const struct log_entry *entry = &log->programs.items[index];
		AUTO(program) piece = { .spins = entry->spins, .is_untuned = entry->is_untuned };
		struct log_reader reader = log_read(log, index);

		piece.expects = entry->count <= limit ? entry->expects : NULL;
		for (struct op op; log_next(&reader, &op);) {
			if (piece.count == limit) {
				add_piece(&pieces, &piece);
				carry_over(&piece, limit / 4, limit);
			}
			program_add(&piece, &op);
		}
		add_piece(&pieces, &piece);
	}
	memcpy(pieces.check, log->check, sizeof(pieces.check));
	log_free(log);
	*log = pieces;
}

static void add_with_parted_names(struct log *pieces, const struct program *piece)
{
	AUTO(program) copy = program_copy(piece);

	program_repair(&copy);
	program_part_names(&copy);
	log_add_program(pieces, &copy);
}

/* It ends early if the actors that last leave no name free. */
static void add_judgeable_pieces(struct log *pieces, const struct program *program, size_t limit)
{
	AUTO(program) piece = { .spins = program->spins, .is_untuned = program->is_untuned };
	size_t births = 0;

	for_each(op, program) {
		if (op_is_birth(op) && births == MAX_ACTORS - 1) {
			add_with_parted_names(pieces, &piece);
			carry_over(&piece, 0, MAX_OPS);
			births = program_count(&piece, OP_FORK) + program_count(&piece, OP_THREAD);
			if (births >= MAX_ACTORS - 1 || pieces->op_count > limit)
				break;
		}
		births += op_is_birth(op);
		program_add(&piece, op);
	}
	if (piece.count <= MAX_OPS)
		add_with_parted_names(pieces, &piece);
}

void log_prepend_judgeable_pieces(struct log *log, size_t limit)
{
	struct log pieces = { 0 };

	for (size_t index = 0; index < log->programs.count && pieces.op_count < limit; index++) {
		AUTO(program) program = log_program(log, index);

		if (program_first_reuse(&program) < program.count)
			add_judgeable_pieces(&pieces, &program, limit);
	}
	if (!pieces.op_count)
		return;
	for (size_t index = 0; index < log->programs.count; index++) {
		AUTO(program) program = log_program(log, index);

		log_add_program(&pieces, &program);
	}
	log_free(log);
	*log = pieces;
}
