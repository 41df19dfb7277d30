#include "generators/arguments.h"

#include "generators/attributes.h"

static bool is_on(const struct event *event)
{
	return event && event->covers && event->children[next_bit(event->covers, 0)].is_on == YES;
}

/* Mostly the one that changes something. */
static bool turns_off(struct draft *draft, const struct event *event)
{
	return chance(draft, is_on(event) ? 85 : 10);
}

static bool reaches_group(struct draft *draft, const struct event *event)
{
	return chance(draft, group_size(draft->model, event) > 1 ? 40 : 8);
}

static int64_t draw_output(struct draft *draft, struct handle handle)
{
	uint64_t names = 0;

	for (int name = 0; name < draft->names; name++) {
		const struct event *other = model_event(draft->model, handle.actor, name);

		if (other && other->ring && other->ring != handle.event->ring)
			names |= BIT(name);
	}
	return handle.event->ring && chance(draft, 30) ? NONE
						       : random_bit_of(&draft->random, names);
}

static struct op draw_mmap(struct draft *draft, struct handle handle)
{
	const struct event *event = handle.event;
	struct op op = op_on(OP_MMAP, handle, one_of(draft, 1, 2, 4, 4, 8));

	if (event->ring)
		op.arg[MMAP_PAGES] = (int64_t)(event->ring->size / draft->features->page_size);
	else if (tends_to(draft, FILLS_RING))
		op.arg[MMAP_PAGES] = 1;
	else if (chance(draft, event->attr.sample_type ? 2 : 25))
		op.arg[MMAP_PAGES] = 0;
	op.arg[MMAP_READ_ONLY] = event->ring ? event->ring->overwrites
					     : chance(draft, event->attr.write_backward ? 60 : 6);
	return op;
}

static struct op draw_modify(struct draft *draft, struct handle handle)
{
	const struct event *event = handle.event;
	int elsewhere = free_watch(draft);
	struct op op = op_on(OP_MODIFY, handle,
			     elsewhere != NONE && chance(draft, 70) ? elsewhere : event->watch);

	op.arg[MODIFY_DISABLED] = chance(draft, 25);
	if (chance(draft, 15))
		op.arg[MODIFY_LENGTH] = one_of(draft, 1, 2, 4);
	if (chance(draft, 25))
		op.arg[MODIFY_TYPE] = one_of(draft, HW_BREAKPOINT_W, HW_BREAKPOINT_RW);
	if (event->attr.sigtrap)
		op.arg[MODIFY_SIG_DATA] = between(draft, 1, 1000);
	return op;
}

static struct op draw_async(struct draft *draft, struct handle handle)
{
	/* Only the actor that does the work can handle a signal in step with it. */
	struct handle worker = find_descriptor(draft, handle.event, watched_by(handle.event));

	if (signals_feed_back(&handle.event->open))
		return op_new(OP_ASYNC, NONE);
	return op_on(OP_ASYNC, worker.event && chance(draft, 85) ? worker : handle, 0);
}

/* Readers differ in what they ask for. */
static int64_t draw_poll_events(struct draft *draft)
{
	const struct arg_spec *spec = &op_specs[OP_POLL].args[ARG_VALUE];

	return chance(draft, 60) ? spec->usual
				 : (int64_t)some_of(draft, symbols_mask(spec->symbols), 60);
}

struct op draw_change(struct draft *draft, enum op_kind kind, struct handle handle)
{
	struct event *event = handle.event;

	if (!event)
		return op_new(kind, NONE);

	struct op op = op_on(kind, handle, 0);
	switch (kind) {
	case OP_ENABLE:
	case OP_DISABLE:
		kind = turns_off(draft, event) ? OP_DISABLE : OP_ENABLE;
		return op_on(kind, handle, reaches_group(draft, event));
	case OP_RESET:
		return op_on(kind, handle, reaches_group(draft, event));
	case OP_ENABLE_OWN:
	case OP_DISABLE_OWN:
		return op_new(turns_off(draft, event) ? OP_DISABLE_OWN : OP_ENABLE_OWN,
			      handle.actor);
	case OP_REFRESH:
		return op_on(kind, handle, one_of(draft, 1, 1, 1, 1, 2, 2, 3, 5, 0));
	case OP_PERIOD:
		return op_on(kind, handle, draw_period(draft, &event->open));
	case OP_DUP:
		return op_on(kind, handle, draft->names);
	case OP_SET_OUTPUT:
		return op_on(kind, handle, draw_output(draft, handle));
	case OP_SET_FILTER:
		return op_on(kind, handle, one_of(draft, FILTER_ZERO, FILTER_NONZERO));
	case OP_SET_BPF:
		op.arg[ARG_VALUE] = chance(draft, 35);
		op.arg[SET_BPF_LINK] =
			offers(draft->features, FEATURE_BPF_LINKS) && chance(draft, 50);
		return op;
	case OP_BPF_OUTPUT:
		return op_on(kind, handle, between(draft, 1, 1000));
	case OP_ID:
		return op_on(kind, handle,
			     offers(draft->features, FEATURE_COMPAT) && chance(draft, 15));
	case OP_MMAP_AUX:
		op.arg[MMAP_PAGES] = one_of(draft, 1, 1, 2, 4);
		op.arg[MMAP_READ_ONLY] = chance(draft, 30);
		return op;
	case OP_MUNMAP:
		return op_on(kind, handle,
			     event->ring && event->ring->aux.size && chance(draft, 70));
	case OP_PAUSE:
		return op_on(kind, handle,
			     chance(draft, event->ring && event->ring->is_paused ? 10 : 90));
	case OP_MODIFY:
		return draw_modify(draft, handle);
	case OP_ASYNC:
		return draw_async(draft, handle);
	case OP_MMAP:
		return draw_mmap(draft, handle);
	case OP_POLL:
		op.arg[ARG_VALUE] = draw_poll_events(draft);
		op.arg[POLL_BY_EPOLL] = tends_to(draft, USES_EPOLL);
		return op;
	default:
		if (op_specs[kind].ioctl)
			return op_on(kind, handle,
				     draw_argument(draft, &op_specs[kind].args[ARG_VALUE]));
		return op_with(kind, handle.actor, handle.name);
	}
}
