#include "generators/actors.h"

#include "generators/opening.h"
#include "generators/work.h"

static bool would_be_cloned(const struct model *model, int parent)
{
	bool passes_on = false;

	for_each_event(event, model) {
		if (!is_in_task(event, parent))
			continue;
		if (!leader_of(event)->attr.inherit)
			return false;
		passes_on = true;
	}
	return passes_on;
}

bool start_child(struct draft *draft, enum op_kind kind)
{
	int child = count_bits(draft->task_set.born);
	int parent = prefer_actor(draft, watched_by(draft->focus));

	if (child == MOST_ACTORS)
		return false;
	if (draft->profile.prevents_swaps && would_be_cloned(draft->model, parent))
		open_anchor(draft, parent);

	struct op birth = op_with(kind, parent, child);
	birth.arg[FORK_PID_NAMESPACE] = kind == OP_FORK && tends_to(draft, CONFINES_CHILD);
	if (!draft_add(draft, birth))
		return false;
	draft->newcomer = child;
	if (chance(draft, draft->focus && draft->focus->cpu != NONE ? 15 : 45))
		draft_try(draft, op_with(OP_MOVE, child, other_cpu(draft, parent)));
	return true;
}

static int64_t draw_paranoid_level(struct draft *draft)
{
	return one_of(draft, -1, 0, 1, 2, 3);
}

void start_unprivileged_child(struct draft *draft)
{
	int child = count_bits(draft->task_set.born);

	if (chance(draft, 75))
		draft_add(draft, op_with(OP_PARANOID, 0, draw_paranoid_level(draft)));
	if (!start_child(draft, OP_FORK))
		return;
	if (tends_to(draft, LIMITS_MEMORY))
		draft_add(draft, op_with(OP_MEMLOCK, child, one_of(draft, 0, 8, 12, 20, 32, 64)));
	else if (chance(draft, 50))
		draft_add(draft, op_with(OP_MEMLOCK, child, 32));
	if (!draft_add(draft, op_with(OP_DROP_PRIVILEGE, child,
				      one_of(draft, 0, 0, 0, KEEPS_PERFMON, KEEPS_USER_NAMESPACE))))
		draft_add(draft, op_new(OP_DROP_PRIVILEGE, child));
}

static uint64_t first_threads(const struct task_set *task_set)
{
	uint64_t first = 0;

	for_each_bit(actor, task_set->alive)
		first |= BIT(task_set->process[actor]);
	return first;
}

/* What becomes of a task's share shows only if it has one. */
static void give_share(struct draft *draft, int actor)
{
	struct event *event = draft->focus;

	if (actor != NONE && event && watched_by(event) & BIT(actor) &&
	    !event_child(event, actor)->count.least && chance(draft, 70))
		work_for(draft, event, actor);
	/* A share of time must outweigh the hand-offs around it, for which no floor is known. */
	if (actor != NONE && tends_to(draft, SPINS))
		draft_add(draft, op_with(OP_SPIN, actor, LONGEST_SPIN));
}

static bool end(struct draft *draft, int actor)
{
	give_share(draft, actor);
	return draft_add(draft, op_new(OP_EXIT, actor));
}

/* Stops, continues or kills one of these child processes; the one being watched, if it can. */
static bool signal_child(struct draft *draft, enum op_kind kind, uint64_t candidates)
{
	const struct task_set *task_set = &draft->task_set;

	candidates &= first_threads(task_set) & ~BIT(0);

	int target =
		random_bit_of(&draft->random, candidates & watched_by(draft->focus) ?: candidates);
	if (target == NONE)
		return false;

	if (kind == OP_KILL)
		give_share(draft, target);

	int sender =
		pick_actor(draft, ~task_set_threads_of(task_set, target) & ~task_set->unprivileged);
	return draft_add(draft, op_with(kind, sender, target));
}

static bool exec(struct draft *draft)
{
	uint64_t able = first_threads(&draft->task_set);

	able = able & watched_by(draft->focus) ?: able;

	/* The first actor's exec would take away the mappings, and perhaps the event. */
	int actor = pick_actor(draft, able > BIT(0) && chance(draft, 75) ? able & ~BIT(0) : able);
	if (program_count(&draft->program, OP_EXEC) == MOST_EXECS ||
	    !draft_add(draft, op_with(OP_EXEC, actor, chance(draft, 12))))
		return false;
	draft->newcomer = actor;
	return true;
}

static bool hotplug(struct draft *draft)
{
	return program_count(&draft->program, OP_HOTPLUG) < MOST_HOTPLUGS &&
	       draft_add(draft, op_with(OP_HOTPLUG, 0, draft->model->second_cpu_is_offline));
}

bool set_sysctl(struct draft *draft, enum sysctl sysctl)
{
	struct op op = op_with(OP_SYSCTL, 0, sysctl);

	op.arg[ARG_VALUE] = sysctl == SYSCTL_MAX_STACK ? one_of(draft, 1, 2, 4, 200)
						       : one_of(draft, 0, 4, 8, 16);
	return draft_add(draft, op);
}

/* To another process, if there is one; the sender may let go of it meanwhile. */
bool pass_descriptor(struct draft *draft, struct event *event)
{
	struct handle sender = find_descriptor(draft, event, EVERYONE);

	if (!sender.event || draft->names == NEVER_OPENED ||
	    !draft_add(draft, op_on(OP_SEND, sender, 0)))
		return false;
	if (chance(draft, 40))
		draft_add(draft, op_on(OP_CLOSE, sender, 0));

	int receiver = prefer_actor(draft, ~task_set_threads_of(&draft->task_set, sender.actor));
	draft->names += draft_add(draft, op_with(OP_RECEIVE, receiver, draft->names));
	return true;
}

static bool map_some_file(struct draft *draft, int actor)
{
	struct op op = op_with(OP_MAP_FILE, actor,
			       offers(draft->features, FEATURE_OVERLAYFS) && chance(draft, 35));

	op.arg[FILE_DATA] = chance(draft, draft->focus && draft->focus->attr.mmap_data ? 60 : 10);
	op.arg[FILE_SHARED] = chance(draft, 25);
	return draft_add(draft, op);
}

bool change_actors(struct draft *draft, enum op_kind kind)
{
	int actor = prefer_actor(draft, chance(draft, 85) ? watched_by(draft->focus) : EVERYONE);

	switch (kind) {
	case OP_FORK:
	case OP_THREAD:
		return start_child(draft, kind);
	case OP_EXIT:
		return end(draft, actor ?: pick_actor(draft, ~BIT(0)));
	case OP_EXEC:
		return exec(draft);
	case OP_KILL:
		return signal_child(draft, kind, EVERYONE);
	case OP_STOP:
		return signal_child(draft, kind, ~draft->task_set.stopped);
	case OP_CONTINUE:
		return signal_child(draft, kind, draft->task_set.stopped);
	case OP_MOVE:
		draft->newcomer = actor;
		return draft_try(draft, op_with(kind, actor, other_cpu(draft, actor)));
	case OP_JOIN:
		draft->newcomer = actor;
		return draft_add(draft, op_with(kind, actor, between(draft, 0, CGROUPS - 1)));
	case OP_MAKE_CGROUP:
		return draft_add(draft, op_with(kind, actor, between(draft, 0, CGROUPS - 1)));
	case OP_PARANOID:
		return draft_add(draft, op_with(kind, 0, draw_paranoid_level(draft)));
	case OP_SAMPLE_RATE:
		return draft_add(draft,
				 op_with(kind, 0, one_of(draft, 1, 100, 250, 500, 1000, 100000)));
	case OP_HOTPLUG:
		return hotplug(draft);
	case OP_REPLUG:
		return !program_has(&draft->program, kind) && draft_add(draft, op_new(kind, 0));
	case OP_SYSCTL:
		return set_sysctl(draft, (enum sysctl)between(draft, 0, SYSCTLS - 1));
	case OP_MAP_FILE:
		return map_some_file(draft, actor);
	case OP_TICKS:
		return !program_has(&draft->program, kind) &&
		       draft_add(draft, op_with(kind, actor, one_of(draft, 3, 6)));
	default:
		return draft_add(draft, op_new(kind, actor));
	}
}
