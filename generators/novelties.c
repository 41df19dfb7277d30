#include "generators/novelties.h"

#include <sys/ioctl.h>

#include "program/raw.h"

static const struct novelty *pick_novelty(struct draft *draft, bool is_ioctl)
{
	const struct novelty *picked = NULL;
	uint64_t seen = 0;

	for_each(novelty, &draft->features->novelties)
		if ((novelty->kind == NEW_IOCTL) == is_ioctl &&
		    !random_below(&draft->random, ++seen))
			picked = novelty;
	return picked;
}

static uint64_t draw_number(struct draft *draft, unsigned width)
{
	uint64_t all = UINT64_MAX >> (64 - width);

	return all & (uint64_t)one_of(draft, 1, 1, 1, 2, 2, between(draft, 0, 16), 64, 4096, -1,
				      (int64_t)BIT(between(draft, 0, width - 1)),
				      (int64_t)(all >> 1));
}

/* Nothing says how a word is divided. */
static void fill_field(struct draft *draft, struct op *op, unsigned offset, unsigned width)
{
	unsigned part = width == 64 ? (unsigned)one_of(draft, 16, 32, 32, 64, 64) : width;

	offset += part * (unsigned)between(draft, 0, width / part - 1);
	raw_field_add(op, (struct raw_field){ draw_number(draft, part), (uint16_t)offset,
					      (uint16_t)part });
}

void add_novel_fields(struct draft *draft, struct op *open)
{
	for (int64_t left = one_of(draft, 1, 1, 1, 2, 3, 5); left; left--) {
		const struct novelty *novelty = pick_novelty(draft, false);
		struct raw_field field = { .value = 1, .width = 1 };

		if (!novelty)
			return;
		open->attr.is.size = 0; /* so that it follows */
		if (novelty->kind == NEW_FIELD) {
			fill_field(draft, open, novelty->number, novelty->width);
		} else if (novelty->kind == NEW_BITS) {
			field.offset =
				(uint16_t)(novelty->number + between(draft, 0, novelty->width - 1));
			raw_field_add(open, field);
		} else if (novelty->kind == NEW_OPEN_FLAG) {
			open->arg[OPEN_FLAGS] |= (int64_t)BIT(novelty->number);
		} else if (source_is_software((enum source)open->arg[OPEN_SOURCE])) {
			raw_field_add(open, (struct raw_field){
						    novelty->number,
						    8 * offsetof(struct perf_attr, config), 64 });
		}
	}
}

/* The kernel may take either half for an event's descriptor. */
static bool may_be_descriptor(uint64_t number)
{
	return ((uint32_t)number > 2 && (uint32_t)number < CLOSED_FD) ||
	       (number >> 32 > 2 && number >> 32 < CLOSED_FD);
}

bool raw_ioctl_is_bearable(struct draft *draft, const struct op *op)
{
	const struct event *event = model_event(draft->model, op->actor, op->arg[ARG_EVENT]);

	for_each_raw_field(
		field, op) if (may_be_descriptor(field->value << field->offset % 64)) return false;
	/* It may shorten a timer's period. */
	return event && !(is_timer(&event->open) && is_sampling(event)) &&
	       !may_be_descriptor((uint64_t)op->arg[IOCTL_VALUE]);
}

/* Mostly one that is beyond the model already, so that the others stay witnesses. */
static struct event *pick_subject(struct draft *draft)
{
	for_each_event(event, draft->model)
		if (event->is_raw && chance(draft, 80))
			return event;
	return pick_event(draft);
}

bool call_novel_ioctl(struct draft *draft)
{
	const struct novelty *novelty = pick_novelty(draft, true);
	struct handle handle = find_descriptor(draft, pick_subject(draft), EVERYONE);

	if (!novelty || !handle.event)
		return false;

	struct op op = op_on(OP_IOCTL, handle, novelty->number);
	unsigned words = (_IOC_SIZE(novelty->number) + 7) / 8;
	struct handle other = find_descriptor(draft, pick_event(draft), BIT(handle.actor));

	/* _IOW does not decide whether it takes a number or its address. */
	if (chance(draft, _IOC_DIR(novelty->number) & _IOC_READ ? 90 : words ? 50 : 10)) {
		op.arg[IOCTL_BUFFER] = true;
		for (int64_t left = between(draft, 0, 3); left; left--)
			fill_field(draft, &op, 64 * (unsigned)between(draft, 0, MAX(words, 1) - 1),
				   64);
	} else if (other.event && chance(draft, 20)) {
		op.arg[IOCTL_EVENT] = other.name;
	} else if (chance(draft, 70)) {
		op.arg[IOCTL_VALUE] = (int64_t)draw_number(draft, 64);
	}
	return raw_ioctl_is_bearable(draft, &op) && draft_add(draft, op);
}
