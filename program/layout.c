#include "program/layout.h"

static int place(int *next, uint64_t is_present)
{
	return is_present ? (*next)++ : NONE;
}

struct read_layout read_layout(uint64_t read_format, int members)
{
	bool is_group = read_format & PERF_FORMAT_GROUP;
	struct read_layout layout;
	int next = 0;

	layout.members = place(&next, is_group);
	layout.count = place(&next, !is_group);
	layout.enabled = place(&next, read_format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	layout.running = place(&next, read_format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (is_group)
		layout.count = next++;
	layout.id = place(&next, read_format & PERF_FORMAT_ID);
	layout.lost = place(&next, read_format & PERF_FORMAT_LOST);
	layout.stride = is_group ? next - layout.count : 0;
	layout.words = next + (members - 1) * layout.stride;
	return layout;
}
