#include "program/dependencies.h"

#include <string.h>

#include "program/task_set.h"

/* The operations that gave a process's names their meaning. */
struct names {
	uint32_t descriptor[MAX_EVENTS], mapping[MAX_EVENTS];
	size_t since; /* what came before, it has inherited, and cannot undo */
};

struct walk {
	struct dependency *all;
	struct task_set task_set;
	struct names names[MAX_ACTORS];
	uint32_t birth[MAX_ACTORS], stop[MAX_ACTORS], workload, send;
};

static void undo(struct walk *walk, uint32_t beginning, uint32_t index)
{
	if (beginning == NO_OP || !walk->all[beginning].is_lasting)
		return;
	walk->all[beginning].is_lasting = false;
	walk->all[beginning].needs[NEED_UNDOING] = index;
}

/* `undoing` is NO_OP where the name is only lost. */
static void give_up_name(struct walk *walk, const struct names *names, uint32_t *name,
			 uint32_t undoing)
{
	if (*name != NO_OP && *name >= names->since)
		undo(walk, *name, undoing);
	*name = NO_OP;
}

static void begin(struct walk *walk, const struct names *names, uint32_t *name, uint32_t index)
{
	give_up_name(walk, names, name, NO_OP);
	*name = index;
	walk->all[index].is_lasting = true;
}

static uint32_t family_of(struct dependency *all, uint32_t event)
{
	while (all[event].family != event)
		event = all[event].family = all[all[event].family].family;
	return event;
}

static void follow_event(struct walk *walk, const struct op *op, uint32_t index)
{
	struct names *names = &walk->names[walk->task_set.process[op->actor]];
	struct dependency *own = &walk->all[index];
	int64_t name = op->arg[ARG_EVENT];
	int64_t other = op->kind == OP_OPEN	    ? op->arg[OPEN_GROUP]
			: op->kind == OP_SET_OUTPUT ? op->arg[ARG_VALUE]
			: op->kind == OP_IOCTL	    ? op->arg[IOCTL_EVENT]
						    : NONE;

	own->needs[NEED_OTHER] = other == NONE ? NO_OP : names->descriptor[other];
	if (op->kind == OP_OPEN) {
		own->event = own->family = index;
		begin(walk, names, &names->descriptor[name], index);
	} else {
		uint32_t subject = op->kind == OP_RECEIVE  ? walk->send
				   : op_is(op, ON_MAPPING) ? names->mapping[name]
							   : names->descriptor[name];

		own->needs[NEED_SUBJECT] = subject;
		own->event = subject == NO_OP ? NO_OP : walk->all[subject].event;
	}
	if (op->kind == OP_MMAP_AUX)
		own->needs[NEED_CONTEXT] = names->mapping[name];
	if (op->kind == OP_DUP || op->kind == OP_RECEIVE)
		begin(walk, names, &names->descriptor[op_new_name(op)], index);
	else if (op->kind == OP_SEND)
		walk->send = index;
	else if (op->kind == OP_MMAP)
		begin(walk, names, &names->mapping[name], index);
	else if (op->kind == OP_CLOSE)
		give_up_name(walk, names, &names->descriptor[name], index);
	else if (op->kind == OP_MUNMAP && !op->arg[MUNMAP_AUX])
		give_up_name(walk, names, &names->mapping[name], index);

	uint32_t tied =
		own->needs[NEED_OTHER] == NO_OP ? NO_OP : walk->all[own->needs[NEED_OTHER]].event;
	if (own->event != NO_OP && tied != NO_OP)
		walk->all[family_of(walk->all, own->event)].family = family_of(walk->all, tied);
}

static void end_process(struct walk *walk, struct names *names)
{
	for (int name = 0; name < MAX_EVENTS; name++) {
		give_up_name(walk, names, &names->descriptor[name], NO_OP);
		give_up_name(walk, names, &names->mapping[name], NO_OP);
	}
}

static void follow_tasks(struct walk *walk, const struct op *op, uint32_t index)
{
	int64_t actor = op->arg[op->kind == OP_OPEN ? OPEN_TARGET : 0];

	if (op_is_birth(op)) {
		walk->birth[actor] = index;
		walk->stop[actor] = NO_OP;
	} else if (arg_is_actor(op, op->kind == OP_OPEN ? OPEN_TARGET : 0)) {
		walk->all[index].needs[NEED_CONTEXT] = walk->birth[actor];
	}
	if (op->kind == OP_FORK) {
		struct names *names = &walk->names[actor];

		*names = walk->names[walk->task_set.process[op->actor]];
		names->since = index;
		memset(names->mapping, 0xff, sizeof(names->mapping));
	} else if (op->kind == OP_CONTINUE) {
		undo(walk, walk->stop[actor], index);
		walk->stop[actor] = NO_OP;
	} else if (op->kind == OP_STOP) {
		/* A second stop shares the first one's end. */
		walk->all[index].needs[NEED_SUBJECT] = walk->stop[actor];
		walk->stop[actor] = walk->stop[actor] == NO_OP ? index : walk->stop[actor];
	}
	walk->all[index].is_lasting |=
		op_is_birth(op) || (op->kind == OP_STOP && walk->stop[actor] == index);
	for_each_bit(ended, task_set_ended_by(&walk->task_set, op)) {
		undo(walk, walk->birth[ended], index);
		undo(walk, walk->stop[ended], NO_OP);
		if (walk->task_set.process[ended] == ended)
			end_process(walk, &walk->names[ended]);
	}
}

struct dependency *dependencies_of(const struct program *program)
{
	AUTO_FREE struct walk *walk = allocate(sizeof(*walk));
	struct dependency *all = allocate((program->count + 1) * sizeof(*all));

	memset(walk, 0xff, sizeof(*walk));
	walk->all = all;
	walk->task_set = task_set_new();
	walk->names[0].since = 0;
	for (uint32_t index = 0; index < program->count; index++) {
		const struct op *op = &program->items[index];

		memset(all[index].needs, 0xff, sizeof(all[index].needs));
		all[index].event = all[index].family = NO_OP;
		all[index].needs[NEED_ACTOR] = walk->birth[op->actor];
		if (op->signal)
			all[index].needs[NEED_CONTEXT] = walk->workload;
		else
			walk->workload = index;
		if (op_names_event(op))
			follow_event(walk, op, index);
		follow_tasks(walk, op, index);
		task_set_apply(&walk->task_set, op);
	}
	for (size_t index = 0; index < program->count; index++)
		if (all[index].event != NO_OP)
			all[index].family = family_of(all, all[index].event);
	return all;
}

void dependencies_complete(const struct dependency *dependencies, size_t count, bool *kept)
{
	AUTO_FREE VECTOR(uint32_t) unmet = { 0 };

	for (uint32_t index = 0; index < count; index++)
		if (kept[index])
			*vector_add(&unmet) = index;
	while (unmet.count) {
		const struct dependency *own = &dependencies[unmet.items[--unmet.count]];

		for_each_in_array(need, own->needs) {
			if (*need == NO_OP || kept[*need])
				continue;
			kept[*need] = true;
			*vector_add(&unmet) = *need;
		}
	}
}

struct program program_slice(const struct program *program, const bool *kept)
{
	struct program slice = *program;

	slice.items = NULL;
	slice.count = slice.capacity = 0;
	for (size_t index = 0; index < program->count; index++)
		if (kept[index])
			program_add(&slice, &program->items[index]);
	program_repair(&slice);
	return slice;
}
