#include "program/layout.h"

#define SAMPLE_VARYING                                                                             \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |                      \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_AUX)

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

struct sample_layout sample_layout(const struct perf_attr *attr, int members)
{
	uint64_t type = attr->sample_type;
	struct sample_layout layout;
	int next = 1;

	layout.identifier = place(&next, type & PERF_SAMPLE_IDENTIFIER);
	layout.ip = place(&next, type & PERF_SAMPLE_IP);
	layout.tid = place(&next, type & PERF_SAMPLE_TID);
	layout.time = place(&next, type & PERF_SAMPLE_TIME);
	layout.address = place(&next, type & PERF_SAMPLE_ADDR);
	layout.id = place(&next, type & PERF_SAMPLE_ID);
	layout.stream_id = place(&next, type & PERF_SAMPLE_STREAM_ID);
	layout.cpu = place(&next, type & PERF_SAMPLE_CPU);
	layout.period = place(&next, type & PERF_SAMPLE_PERIOD);
	layout.read = type & PERF_SAMPLE_READ ? next : NONE;
	layout.words = next;
	if (type & PERF_SAMPLE_READ)
		layout.words += read_layout(attr->read_format, members).words;
	return layout;
}

static size_t unvarying_size(const struct perf_attr *attr, int members)
{
	return 8 * (size_t)(sample_layout(attr, members).words +
			    count_bits(attr->sample_type & SAMPLE_TRAILING_WORDS));
}

size_t sample_size(const struct perf_attr *attr, int members)
{
	return attr->sample_type & SAMPLE_VARYING ? 0 : unvarying_size(attr, members);
}

size_t largest_record_size(const struct perf_attr *attr)
{
	enum {
		USUAL_GROUP = 16,
		SIDE_BAND = 512,
		CALLCHAIN = 8 * 140,
		RAW = 256,
		REGISTERS = 528
	};
	uint64_t type = attr->sample_type;
	size_t size = unvarying_size(attr, USUAL_GROUP) + 8;

	size += type & PERF_SAMPLE_CALLCHAIN || attr->defer_output ? CALLCHAIN : 0;
	size += type & PERF_SAMPLE_RAW ? RAW : 0;
	size += type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR) ? REGISTERS : 0;
	size += type & PERF_SAMPLE_STACK_USER ? 16 + attr->sample_stack_user : 0;
	return MAX(size, SIDE_BAND);
}

int sample_id_offset(const struct perf_attr *attr, uint64_t field)
{
	static const uint64_t last_first[] = { PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU,
					       PERF_SAMPLE_STREAM_ID,  PERF_SAMPLE_ID,
					       PERF_SAMPLE_TIME,       PERF_SAMPLE_TID };
	int offset = 0;

	for_each_in_array(each, last_first) {
		if (!attr->sample_id_all || !(attr->sample_type & *each))
			continue;
		offset -= 8;
		if (*each == field)
			return offset;
	}
	return 0;
}

size_t sample_id_size(const struct perf_attr *attr)
{
	uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

	return attr->sample_id_all ? 8 * (size_t)count_bits(attr->sample_type & fields) : 0;
}
