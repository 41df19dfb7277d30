/* The shape of a program: a stage, then steps that change, work and look, then a closing round. */
#include "generators/generate.h"

#include "generators/actors.h"
#include "generators/aimed_races.h"
#include "generators/blind.h"
#include "generators/changes.h"
#include "generators/fault_injection.h"
#include "generators/looks.h"
#include "generators/mistakes.h"
#include "generators/novelties.h"
#include "generators/opening.h"
#include "generators/races.h"
#include "generators/work.h"

enum {
	BLIND_PERCENT = 5,
	COLD_PERCENT = 2,
};

static void set_stage(struct draft *draft)
{
	const struct profile *profile = &draft->profile;

	if (chance(draft, COLD_PERCENT))
		draft_add(draft, op_new(OP_COLD, 0));
	if (profile->habits[RELEASES_ALL])
		draft_add(draft, op_new(OP_RESOURCES, 0));
	if (profile->changes[OP_SAMPLE_RATE] && chance(draft, 50))
		change_actors(draft, OP_SAMPLE_RATE);
	if (tends_to(draft, LIMITS_MEMORY))
		set_sysctl(draft, SYSCTL_MLOCK_KB);
	if (tends_to(draft, LIMITS_STACKS))
		set_sysctl(draft, SYSCTL_MAX_STACK);
	if (tends_to(draft, DROPS_PRIVILEGE))
		start_unprivileged_child(draft);
	if (tends_to(draft, STARTS_CHILD_FIRST))
		start_child(draft,
			    profile->changes[OP_STOP] || chance(draft, 50) ? OP_FORK : OP_THREAD);
	for (unsigned i = 0; i < profile->first_events; i++)
		open_one(draft);
	if (tends_to(draft, STARTS_HEIR))
		start_child(draft, chance(draft, 65) ? OP_FORK : OP_THREAD);
	if (chance(draft, 50))
		work(draft);
	if (chance(draft, profile->looks))
		look(draft);
}

void take_step(struct draft *draft)
{
	if (!find_descriptor(draft, draft->focus, EVERYONE).event || chance(draft, 20))
		draft->focus = pick_event(draft);
	if (!draft->focus && !open_one(draft))
		return;
	if ((tends_to(draft, ERRS) && make_mistake(draft)) ||
	    (tends_to(draft, INJECTS_FAULTS) && inject_fault(draft))) {
		/* They cost little. */
		while (draft->profile.habits[ERRS] > 20 && chance(draft, 70) && make_mistake(draft))
			;
		work(draft);
		look(draft);
		return;
	}
	while (draft->profile.tries_novelties && chance(draft, 40))
		call_novel_ioctl(draft);
	if (!tends_to(draft, RACES) || !race_tamely(draft)) {
		for (int64_t left = one_of(draft, 1, 1, 1, 1, 2, 2, 3); left; left--)
			change_something(draft);

		/* A look between change and work pins each of them down by itself. */
		if (chance(draft, draft->profile.looks / 4))
			look(draft);
		for (int64_t left = one_of(draft, 0, 1, 1, 1, 1, 1, 2); left; left--)
			work(draft);
	}
	if (chance(draft, draft->profile.looks))
		look(draft);
}

/* Each task that an event may follow works, and perhaps a new one. */
static void put_all_to_work(struct draft *draft, unsigned newcomer_percent)
{
	if (chance(draft, newcomer_percent))
		start_child(draft, chance(draft, 50) ? OP_FORK : OP_THREAD);
	for_each_event(event, draft->model)
		for_each_bit(actor, watched_by(event) & task_set_ready(&draft->task_set))
			if (!is_anchor(event) && (event == draft->focus || chance(draft, 50)))
				work_for(draft, event, actor);
}

static void finish(struct draft *draft, bool has_raced)
{
	/* A child event that the race has lost shows when the next change misses it. */
	if (has_raced && chance(draft, 40))
		change_something(draft);
	if (has_raced)
		put_all_to_work(draft, 40);
	else if (chance(draft, 60))
		work(draft);
	look_at_everything(draft);
	if (draft->model->second_cpu_is_offline)
		draft_add(draft, op_with(OP_HOTPLUG, 0, 1));
	if (draft->profile.habits[RELEASES_ALL])
		release_everything(draft);
	else if (draft->profile.habits[INJECTS_FAULTS])
		inject_into_hit(draft);
}

static void write_with_model(struct draft *draft)
{
	draft->model = model_new(draft->features, &draft->program, NULL);
	set_stage(draft);

	/* A step may find nothing to do, so their number is bounded too. */
	size_t end = draft->program.count + draft->profile.length;
	for (size_t steps = 0; steps < end && draft->program.count < end; steps++)
		take_step(draft);

	bool aims_race = tends_to(draft, AIMS_RACE);
	/* What a race does with a task's share shows only if it has one. */
	if (aims_race)
		put_all_to_work(draft, 0);
	finish(draft, aims_race && race_pair(draft));
	model_delete(draft->model);
}

static bool has_racing_nap(const struct program *program)
{
	for_each(op, program)
		if (op->race && op->kind == OP_NAP)
			return true;
	return false;
}

struct program generate_rematch(const struct features *features, const struct areas *areas,
				const struct program *earlier, const struct op *hold,
				struct random *random)
{
	struct draft draft = draft_new(features, random_new(random_next(random), 0));

	draft.profile = profile_draw(&draft.random, features, areas);
	draft.profile.habits[RELEASES_ALL] = program_has(earlier, OP_RESOURCES);
	draft.profile.habits[INJECTS_FAULTS] = 0;
	draft.model = model_new(features, &draft.program, NULL);
	for (const struct op *op = earlier->items; op->race != hold->race; op++) {
		program_add(&draft.program, op);
		task_set_apply(&draft.task_set, op);
		draft.names = MAX(draft.names, (int)op_new_name(op) + 1);
		draft.races = MAX(draft.races, op->race);
	}
	draft_catch_up(&draft);
	if (race_anew(&draft, earlier, hold))
		finish(&draft, true);
	else
		draft.program.count = 0;
	draft.program.spins = earlier->spins || has_racing_nap(&draft.program);
	model_delete(draft.model);
	return draft.program;
}

struct program generate(const struct features *features, const struct areas *areas, uint64_t seed,
			uint64_t number)
{
	struct draft draft = draft_new(features, random_new(seed, number));

	if (areas_want(areas, "call.result,kernel") && chance(&draft, BLIND_PERCENT)) {
		write_blindly(&draft, areas_sources(areas, features));
	} else {
		draft.profile = profile_draw(&draft.random, features, areas);
		write_with_model(&draft);
	}
	/* A racer that leaves its CPU then switches to another actor, and not to the idle task. */
	draft.program.spins = count_bits(draft.task_set.born) > 1 &&
			      chance(&draft, has_racing_nap(&draft.program) ? 80 : 30);
	return draft.program;
}
