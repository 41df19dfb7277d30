#include <errno.h>

#include "model/hook.h"

static bool keep_size(struct scene *scene)
{
	struct event *event = scene->event;
	uint64_t read_format = event->attr.read_format;

	if (!event->was_ever_member || !(read_format & PERF_FORMAT_GROUP))
		return false;

	size_t *surplus = bug_memo(scene, event, sizeof(*surplus));
	if (event->leader)
		*surplus = 8 * (size_t)read_layout(read_format, 1).stride *
			   (size_t)(group_size(scene->model, event) - 1);
	else if (event->attr.sample_type & PERF_SAMPLE_READ)
		event->spare_bytes = MAX(event->spare_bytes, *surplus);
	return !event->leader;
}

static bool pad_read(struct scene *scene)
{
	struct fact *fact = scene->fact;

	if (!scene->has_met || scene->op->kind != OP_READ)
		return false;

	int64_t surplus = (int64_t)MEMO(scene, scene->event, size_t);
	int64_t due = INT64_C(8) * read_layout(scene->event->attr.read_format, 1).words;
	if (fact->kind == FACT_CALL && scene->op->arg[ARG_VALUE] < due + surplus)
		may_fail(fact->call, ENOSPC);
	else if (fact->kind == FACT_READ && !fact->read->is_short)
		fact->slack.above += surplus;
	return false;
}

const struct known_bug orphan_keeps_read_size = {
	.name = "orphan-keeps-read-size",
	.symptom =
		"after its leader is closed, a member's group reads and samples are as long as the whole group's were",
	.cause = "perf_group_detach() works out read_size again for the leader alone",
	.releases = { .has = "5.10.223 6.1.170 6.12.43 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4",
		      .lacks = "6.1.195 6.12.111 6.12.113 6.12.122 7.1.13 7.2.6 7.2.13 7.3.8",
		      .fixed_in = "7.3" },
	.fix = { NULL, "perf/core: Fix group leader use-after-free after sibling detach" },
	.notes = "The fix is named from Debian's changelog and the source, not by bisecting.",
	.on = { [ON_SETTLE] = keep_size, [ON_FACT] = pad_read },
};
