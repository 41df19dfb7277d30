#include "generators/opening.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <string.h>

#include "generators/arguments.h"
#include "generators/attributes.h"
#include "generators/novelties.h"

enum {
	ATTEMPTS = 8
};

/* Names the event after one of the words, which spaces separate. */
static void name_after_one(struct draft *draft, struct op *open, const char *words)
{
	uint64_t seen = 0;

	for_each_part(word, words, " ")
		if (*word && !random_below(&draft->random, ++seen))
			snprintf(open->name, sizeof(open->name), "%s", word);
}

static void name_hardware_event(struct draft *draft, struct op *open)
{
	const struct catalog *entry = draft->profile.hardware[chance(draft, 15)]
					      ?: hardware_draw(&draft->random, draft->features);

	snprintf(open->name, sizeof(open->name), "%s", entry ? entry->name : CYCLES);
}

void draw_source(struct draft *draft, struct op *open, enum source source)
{
	struct perf_attr *attr = &open->attr.is;

	open->arg[OPEN_SOURCE] = source;
	switch (source) {
	case SOURCE_BREAKPOINT:
		attr->bp_type =
			chance(draft, 20)
				? (uint32_t)one_of(draft, HW_BREAKPOINT_RW, HW_BREAKPOINT_RW,
						   HW_BREAKPOINT_R, HW_BREAKPOINT_X)
				: 0;
		attr->bp_len = attr->bp_type != HW_BREAKPOINT_X && chance(draft, 10)
				       ? (uint64_t)one_of(draft, 1, 2, 4)
				       : 0;
		break;
	case SOURCE_TRACEPOINT:
		name_after_one(draft, open,
			       chance(draft, 85) ? CALL_ENTRY_TRACEPOINT : CALL_EXIT_TRACEPOINT);
		if (chance(draft, draft->profile.changes[OP_NAP] > 8 ? 70 : 3))
			name_after_one(draft, open,
				       chance(draft, 50) ? draft->features->tracepoints
							 : "sched/sched_wakeup");
		/* What an exec or an exit does to an overflow shows only if one comes during it. */
		if (draft->profile.changes[OP_EXEC] &&
		    strstr(draft->features->tracepoints, EXEC_TRACEPOINT) && chance(draft, 40))
			name_after_one(draft, open, EXEC_TRACEPOINT);
		if (chance(draft, draft->profile.changes[OP_EXIT] > 9 ? 80 : 1))
			name_after_one(draft, open, EXIT_TRACEPOINT " " EXIT_TRACEPOINT "_group");
		break;
	case SOURCE_KPROBE:
	case SOURCE_UPROBE:
		attr->config = chance(draft, 25); /* a return probe */
		open->arg[OPEN_WATCH] =
			source == SOURCE_UPROBE ? one_of(draft, 0, 0, 0, 0, 1, 1, 1, 2) : 0;
		break;
	case SOURCE_HARDWARE:
		name_hardware_event(draft, open);
		break;
	case SOURCE_PMU:
		name_after_one(draft, open, draft->features->pmus);
		attr->config = (uint64_t)one_of(draft, 0, 0, 0, 1, 4, 0x11);
		break;
	case SOURCE_RAW:
		attr->type = (uint32_t)one_of(draft, PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE,
					      PERF_TYPE_RAW);
		attr->config = (uint64_t)one_of(draft, 0, 0, 1, 0x11);
		break;
	default:
		break;
	}
}

static bool claim_breakpoint(struct draft *draft, struct op *open)
{
	open->arg[OPEN_WATCH] = free_watch(draft);
	return open->arg[OPEN_WATCH] != NONE &&
	       (uint64_t)count_bits(watched_variables(draft->model)) <
		       draft->features->breakpoint_slots;
}

/* Mostly the CPU that the actor is on. */
static int64_t draw_cpu(struct draft *draft, int actor)
{
	int cpu = draft->model->actors[actor].cpu;

	if (cpu != UNKNOWN_CPU && chance(draft, 75))
		return cpu;
	return any_cpu(draft);
}

static void copy_target(struct op *open, const struct event *other)
{
	open->arg[OPEN_CPU] = other->cpu;
	open->arg[OPEN_CGROUP] = other->cgroup;
	open->attr.is.inherit = other->attr.inherit;
	if (other->task == NONE && other->cgroup == NONE)
		open->arg[OPEN_TARGET] = TARGET_ALL;
	else if (other->task != NONE && other->task != open->actor)
		open->arg[OPEN_TARGET] = other->task;
}

static void draw_target(struct draft *draft, struct op *open, bool will_map)
{
	uint64_t others = draft->task_set.alive & ~BIT(open->actor);
	int task = open->actor;

	/* Faults on a whole CPU include everyone else's, and so are never exact. */
	bool stays_on_task =
		source_is_faults((enum source)open->arg[OPEN_SOURCE]) && chance(draft, 85);

	/* A crowd that is spread over CPUs and cgroups is none. */
	if (draft->focus && draft->focus->task == NONE && draft->profile.habits[CROWDS_PMU] &&
	    tends_to(draft, CROWDS_PMU)) {
		copy_target(open, draft->focus);
		return;
	}
	if (!stays_on_task && tends_to(draft, IN_CGROUP)) {
		open->arg[OPEN_CGROUP] = one_of(draft, CGROUP_A, CGROUP_A, CGROUP_A, CGROUP_A_B,
						CGROUP_A_B, CGROUP_A_C, CGROUP_D);
	} else if (!stays_on_task && tends_to(draft, ON_WHOLE_CPU)) {
		open->arg[OPEN_TARGET] = TARGET_ALL;
	} else {
		if (others && tends_to(draft, ON_OTHER_TASK))
			open->arg[OPEN_TARGET] = task = random_bit_of(&draft->random, others);
		open->attr.is.inherit = tends_to(draft, INHERITS);
		if (!(open->attr.is.inherit && will_map) && !tends_to(draft, ON_ONE_CPU))
			return;
	}
	open->arg[OPEN_CPU] = draw_cpu(draft, task);
}

/* Draws an event that can join the other's group, or share its ring. */
static void draw_companion(struct draft *draft, struct op *open, struct handle other, bool joins,
			   bool will_map)
{
	struct perf_attr *attr = &open->attr.is;

	open->actor = (uint8_t)other.actor;
	copy_target(open, other.event);
	draw_attributes(draft, open, will_map);
	attr->use_clockid = other.event->attr.use_clockid;
	attr->clockid = other.event->attr.clockid;
	attr->write_backward = other.event->attr.write_backward;
	if (joins) {
		open->arg[OPEN_GROUP] = other.name;
		attr->pinned = attr->exclusive = 0;
	}
	if (joins && other.event->source == SOURCE_TEST_AUX && chance(draft, 70))
		draw_aux_use(draft, open);
	if (!other.event->ring || !tends_to(draft, BESIDE_RING))
		return;

	/* A reader can tell the samples of two events apart only if they are laid out alike. */
	if (is_sampling(other.event) && chance(draft, 70)) {
		attr->sample_type = other.event->attr.sample_type;
		attr->sample_id_all = other.event->attr.sample_id_all;
	}
	if (chance(draft, 25)) {
		open->arg[OPEN_GROUP] = other.name;
		open->arg[OPEN_FLAGS] = PERF_FLAG_FD_OUTPUT | (joins ? 0 : PERF_FLAG_FD_NO_GROUP);
	}
}

static int pick_opener(struct draft *draft)
{
	uint64_t special = draft->task_set.unprivileged | draft->task_set.confined;

	if (special && chance(draft, 85))
		return prefer_actor(draft, special);
	return prefer_actor(draft, chance(draft, 70) ? BIT(0) : EVERYONE);
}

bool draw_open(struct draft *draft, struct op *open, bool will_map)
{
	struct event *other = pick_event(draft);
	bool joins = other && tends_to(draft, IN_GROUP);
	struct handle handle = find_descriptor(draft, joins ? leader_of(other) : other, EVERYONE);

	*open = op_with(OP_OPEN, pick_opener(draft), draft->names);
	if (joins && leader_of(other)->source == SOURCE_TEST_AUX && draft->profile.aux_users &&
	    chance(draft, 70))
		draw_source(draft, open, source_draw(&draft->random, draft->profile.aux_users));
	else
		draw_source(draft, open,
			    (enum source)random_weighted(&draft->random, draft->profile.sources,
							 SOURCES));
	if (draft->names == MOST_NAMES - 1 ||
	    (open->arg[OPEN_SOURCE] == SOURCE_BREAKPOINT && !claim_breakpoint(draft, open)))
		return false;
	if (handle.event && (joins || tends_to(draft, BESIDE_RING))) {
		draw_companion(draft, open, handle, joins, will_map);
	} else {
		draw_target(draft, open, will_map);
		draw_attributes(draft, open, will_map);
	}
	if (draft->task_set.unprivileged & BIT(open->actor))
		draw_modest_request(draft, open);
	if (chance(draft, 6))
		open->arg[OPEN_FLAGS] |= PERF_FLAG_FD_CLOEXEC;
	drop_what_is_lacking(draft->features, open);
	if (chance(draft, 12))
		draw_attr_size(draft, open);
	return true;
}

/* Gives a new event its ring and its signal. */
static void equip(struct draft *draft, struct event *event, bool will_map)
{
	struct handle handle = find_descriptor(draft, event, BIT(event->owner));
	bool stays_unmapped = draft->model->ever_mapped.count && tends_to(draft, BESIDE_RING) &&
			      chance(draft, 75);

	/* What the limits on locked memory refuse matters as much. */
	if (will_map && !event->ring && !stays_unmapped)
		(draft->profile.habits[LIMITS_MEMORY] ? draft_add : draft_try)(
			draft, draw_change(draft, OP_MMAP, handle));
	/* What a ring has left of its user's locked memory. */
	if (event->ring && draft->task_set.unprivileged & BIT(event->owner) && chance(draft, 50))
		draft_try(draft, op_new(OP_PIN, event->owner));
	if ((event->source == SOURCE_TEST_AUX || event->source == SOURCE_PMU) && event->ring) {
		if (chance(draft, 80))
			draft_try(draft, draw_change(draft, OP_MMAP_AUX, handle));
		/* Getting a ring has stopped it. */
		if (!event->attr.disabled && draft_try(draft, op_on(OP_DISABLE, handle, 0)))
			draft_try(draft, op_on(OP_ENABLE, handle, 0));
	}
	if (may_signal(draft, event) && tends_to(draft, SIGNALS))
		draft_try(draft, draw_change(draft, OP_ASYNC, handle));
}

bool open_one(struct draft *draft)
{
	bool will_map = tends_to(draft, MAPS);
	struct op open;

	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		if (!draw_open(draft, &open, will_map))
			continue;

		/* What an unprivileged actor or a full group is refused matters as much. */
		bool may_fail = draft->task_set.unprivileged & BIT(open.actor);
		may_fail |= open.arg[OPEN_SOURCE] == SOURCE_HARDWARE &&
			    open.arg[OPEN_GROUP] != NONE && tends_to(draft, CROWDS_PMU);
		if (!may_fail && is_bound_to_fail(draft, &open))
			continue;
		if (draft->profile.tries_novelties && chance(draft, 40))
			add_novel_fields(draft, &open);
		if (!draft_add(draft, open))
			continue;

		struct event *event = model_event(draft->model, open.actor, draft->names++);
		if (event && !is_anchor(event)) {
			draft->focus = event;
			equip(draft, event, will_map);
		}
		return true;
	}
	return false;
}

/* An event that is not inherited keeps the kernel from swapping parent's and child's contexts. */
void open_anchor(struct draft *draft, int actor)
{
	struct op open = op_with(OP_OPEN, actor, draft->names);

	open.arg[OPEN_SOURCE] = SOURCE_DUMMY;
	open.attr.is.disabled = 1;
	open.attr.is.exclude_kernel = draft->task_set.unprivileged >> actor & 1;
	if (draft->names < MOST_NAMES - 1 && draft_try(draft, open))
		draft->names++;
}
