/* What a trace does with an open event: ioctls, reads and polls. */
#include <stdio.h>
#include <sys/ioctl.h>

#include "replay/import/builder.h"

#define SIZE_BITS (_IOC_SIZEMASK << _IOC_SIZESHIFT)

enum op_kind ioctl_kind(uint32_t request)
{
	for_each_in_array(spec, op_specs) {
		uint32_t of_32_bit_task = (spec->ioctl & ~SIZE_BITS) | 4 << _IOC_SIZESHIFT;

		if ((spec->ioctl && request == spec->ioctl) ||
		    (spec->traits & HAS_COMPAT_NUMBER && request == of_32_bit_task))
			return (enum op_kind)(spec - op_specs);
	}
	return OP_KINDS;
}

void call_name_ioctl(struct builder *builder, enum op_kind kind)
{
	if (kind != OP_KINDS)
		snprintf(builder->call.name, CALL_NAME_SIZE, "ioctl %s",
			 op_specs[kind].ioctl_name + strlen("PERF_EVENT_IOC_"));
}

int variable_at(struct builder *builder, uint64_t address)
{
	struct scene *scene = &builder->scene;

	call_changed(builder, "the breakpoint is set on a watched variable");
	for (size_t i = 0; i < scene->watched_count; i++)
		if (scene->watched[i] == address / 8)
			return (int)i;
	if (scene->watched_count == WATCHED_VARIABLES)
		return (int)(address / 8 % WATCHED_VARIABLES);
	scene->watched[scene->watched_count] = address / 8;
	return (int)scene->watched_count++;
}

/* Where the call may have failed for its descriptor, it is made to fail here. */
static int event_or_unopened(struct builder *builder, int fd)
{
	int event = event_of(builder, fd);

	if (event != NONE)
		return event;
	if (builder->call.outcome != OUTCOME_SUCCESS)
		return UNOPENED_EVENT;
	call_left_out(builder, "the open of its event is missing");
	return NONE;
}

static enum filter choose_filter(struct builder *builder, const char *text)
{
	for (const struct symbol *filter = filter_choices; text && filter->word; filter++)
		if (is_named(text, filter->in_c))
			return (enum filter)filter->value;
	call_changed(builder, "the filter is one of the three of `set_filter`");
	return builder->call.outcome == OUTCOME_SUCCESS ? FILTER_ZERO : FILTER_MALFORMED;
}

static bool fill_modify(struct builder *builder, struct op *op, const union event_attr *attr)
{
	if (!attr) {
		call_left_out(builder, "the trace lacks the new attributes");
		return false;
	}
	op->arg[MODIFY_WATCH] = variable_at(builder, attr->is.bp_addr);
	op->arg[MODIFY_DISABLED] = attr->is.disabled != 0;
	op->arg[MODIFY_SIG_DATA] = (int64_t)attr->is.sig_data;
	if (attr->is.bp_len)
		op->arg[MODIFY_LENGTH] =
			build_clamped(builder, OP_MODIFY, MODIFY_LENGTH, (int64_t)attr->is.bp_len);
	call_changed(builder, "only the address, bp_len, disabled and sig_data are modified");
	return true;
}

static bool fill_argument(struct builder *builder, struct op *op, const struct foreign_ioctl *ioctl)
{
	int64_t *argument = &op->arg[ARG_VALUE], value = ioctl->value;
	enum arg_type type = op_spec(op)->args[ARG_VALUE].type;

	switch (op->kind) {
	case OP_REFRESH:
		*argument = build_clamped(builder, OP_REFRESH, ARG_VALUE, (int32_t)value);
		break;
	case OP_PAUSE:
		*argument = value != 0;
		break;
	case OP_SET_OUTPUT:
		return (int)value == -1 ||
		       (*argument = event_or_unopened(builder, (int)value)) != NONE;
	case OP_SET_FILTER:
		*argument = choose_filter(builder, ioctl->filter);
		break;
	case OP_SET_BPF:
		call_changed(builder, "the BPF program is one that keeps every occurrence");
		*argument = 1;
		break;
	case OP_MODIFY:
		return fill_modify(builder, op, ioctl->attr);
	default:
		if (type == ARG_IS_SWITCH && op->kind <= OP_RESET)
			*argument = value & PERF_IOC_FLAG_GROUP;
		else if (type == ARG_IS_NUMBER)
			*argument = build_clamped(builder, op->kind, ARG_VALUE, value);
	}
	return true;
}

void build_ioctl(struct builder *builder, int fd, const struct foreign_ioctl *ioctl)
{
	enum op_kind kind = ioctl_kind(ioctl->request);

	if (kind == OP_KINDS) {
		if (ioctl->request == FIOASYNC && ioctl->value)
			build_async(builder, fd);
		else if (event_of(builder, fd) != NONE)
			call_left_out(builder, "the request is none that perfidy knows");
		return;
	}

	struct op op = op_with(kind, builder->call.actor, event_or_unopened(builder, fd));
	call_name_ioctl(builder, kind);
	if (op.arg[ARG_EVENT] != NONE && fill_argument(builder, &op, ioctl))
		build_op(builder, &op);
}

void build_async(struct builder *builder, int fd)
{
	int event = event_of(builder, fd);

	if (event != NONE)
		build_simple(builder, OP_ASYNC, event, 0);
}

void build_read(struct builder *builder, int fd, uint64_t size)
{
	int event = event_of(builder, fd);

	if (event == NONE)
		return;
	if (builder->call.outcome == OUTCOME_SUCCESS && builder->call.result > MAX_READ_SIZE)
		call_changed(builder, "the buffer is cut down to 2048 bytes");
	build_simple(builder, OP_READ, event, (int64_t)MIN(size, MAX_READ_SIZE));
}

void build_poll(struct builder *builder, int fd, uint64_t asked, bool waits, bool *polled)
{
	uint64_t known = symbols_mask(op_specs[OP_POLL].args[ARG_VALUE].symbols);
	int event = event_of(builder, fd);

	if (event == NONE || polled[event])
		return;
	polled[event] = true;
	if (waits)
		call_changed(builder, "it does not wait");
	/* HUP and ERR are reported unasked, and no event has more to say. */
	build_simple(builder, OP_POLL, event, (int64_t)(asked & known));
	build_drains(builder, event);
}
