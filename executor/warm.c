#include "executor/warm.h"

#include "executor/probe.h"
#include "program/fragments/bpf.h"
#include "program/fragments/machine.h"

static VECTOR(struct kind {
	char name[NAME_SIZE]; /* of a tracepoint */
	uint32_t type;
	uint64_t config;
	int fd; /* -1 while it is not held */
}) kinds;

static struct kind *kind_of(uint32_t type, uint64_t config, const char *name)
{
	for_each(kind, &kinds)
		if (kind->type == type &&
		    (*name ? !strcmp(kind->name, name) : kind->config == config))
			return kind;

	struct kind *kind = vector_add(&kinds);
	*kind = (struct kind){ .type = type,
			       .config = *name ? (uint64_t)tracepoint_id(name) : config,
			       .fd = -1 };
	snprintf(kind->name, sizeof(kind->name), "%s", name);
	return kind;
}

uint64_t warm_tracepoint_id(const char *name)
{
	return kind_of(PERF_TYPE_TRACEPOINT, 0, name)->config;
}

static void set_held(struct kind *kind, bool is_held)
{
	if (is_held && kind->fd < 0) {
		kind->fd = probe_open(kind->type, kind->config);
	} else if (!is_held && kind->fd >= 0) {
		close(kind->fd);
		kind->fd = -1;
	}
}

void warm_prepare(const struct program *program)
{
	bool is_held = !program_has(program, OP_COLD);

	/* Any event at all keeps the scheduler's hooks in place. */
	set_held(kind_of(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, ""), is_held);
	for_each(op, program) {
		enum source source = (enum source)op->arg[OPEN_SOURCE];

		if (op->kind == OP_OPEN && source == SOURCE_TRACEPOINT)
			set_held(kind_of(PERF_TYPE_TRACEPOINT, 0, op->name), is_held);
		else if (op->kind == OP_OPEN && source_is_software(source))
			set_held(kind_of(PERF_TYPE_SOFTWARE, source, ""), is_held);
	}
}

void warm_release_all(void)
{
	for_each(kind, &kinds)
		set_held(kind, false);
}

bool warm_tracepoint_has_program(void)
{
	for_each(kind, &kinds)
		if (kind->type == PERF_TYPE_TRACEPOINT && count_programs(kind->fd) > 0)
			return true;
	return false;
}
