#include "program/record.h"

#include "base/intern.h"
#include "program/fragments/records.h"
#include "program/layout.h"

#define RECORD(name) PERF_RECORD_##name, "PERF_RECORD_" #name
// clang-format off
#define TASK { "pid", 8, 4 }, { "tid", 12, 4 }
#define TASK_CHANGE IS_SIDE_BAND | IS_ABOUT_TASK | IS_FIXED, \
	{ { "pid", 8, 4 }, { "ppid", 12, 4 }, { "tid", 16, 4 }, { "ptid", 20, 4 }, { "time", 24, 8 } }, \
	{ .is = { .task = 1, .comm = 1, .mmap = 1, .mmap_data = 1 } }
#define MAPPING TASK, { "addr", 16, 8 }, { "len", 24, 8 }, { "pgoff", 32, 8 }
#define THROTTLING IS_FIXED, .fields = { { "time", 8, 8 }, { "id", 16, 8 }, { "stream_id", 24, 8 } }

/*
 * In the order in which they are checked. MMAP2 and SWITCH_CPU_WIDE come in place of the type
 * above them, so they are not asked for. A string's field is its first word.
 */
const struct record_spec record_specs[] = {
	{ RECORD(FORK), TASK_CHANGE },
	{ RECORD(EXIT), TASK_CHANGE },
	{ RECORD(COMM), IS_SIDE_BAND | IS_ABOUT_TASK, { TASK, { "comm", 16, 8 } }, .asked_by.is.comm = 1 },
	{ RECORD(MMAP), IS_SIDE_BAND, { MAPPING, { "filename", 40, 8 } }, .asked_by.is.mmap = 1 },
	{ RECORD(MMAP2), IS_SIDE_BAND,
	  .fields = { MAPPING, { "maj", 40, 4 }, { "min", 44, 4 }, { "ino", 48, 8 },
		      { "build_id_size", 40, 4 }, { "build_id", 44, 8 }, { "prot", 64, 4 },
		      { "flags", 68, 4 }, { "filename", 72, 8 } } },
	{ RECORD(SWITCH), IS_SIDE_BAND | IS_FIXED, .asked_by.is.context_switch = 1 },
	{ RECORD(SWITCH_CPU_WIDE), IS_SIDE_BAND | IS_FIXED,
	  .fields = { { "next_prev_pid", 8, 4 }, { "next_prev_tid", 12, 4 } } },
	{ RECORD(NAMESPACES), IS_SIDE_BAND | IS_ABOUT_TASK,
	  { TASK, { "nr_namespaces", 16, 8 }, { "uts_dev", 40, 8 }, { "uts_inode", 48, 8 } },
	  .asked_by.is.namespaces = 1 },
	{ RECORD(CGROUP), IS_SIDE_BAND | IS_ABOUT_TASK, { { "id", 8, 8 }, { "path", 16, 1 } },
	  .asked_by.is.cgroup = 1 },
	{ RECORD(KSYMBOL), IS_SIDE_BAND | IS_ABOUT_KERNEL,
	  { { "addr", 8, 8 }, { "len", 16, 4 }, { "ksym_type", 20, 2 }, { "flags", 22, 2 }, { "name", 24, 8 } },
	  .asked_by.is.ksymbol = 1 },
	{ RECORD(BPF_EVENT), IS_SIDE_BAND | IS_ABOUT_KERNEL | IS_FIXED,
	  { { "type", 8, 2 }, { "flags", 10, 2 }, { "id", 12, 4 }, { "tag", 16, 8 } },
	  .asked_by.is.bpf_event = 1 },
	{ RECORD(TEXT_POKE), IS_SIDE_BAND | IS_ABOUT_KERNEL,
	  { { "addr", 8, 8 }, { "old_len", 16, 2 }, { "new_len", 18, 2 }, { "bytes", 20, 1 } },
	  .asked_by.is.text_poke = 1 },
	{ RECORD(AUX), IS_SIDE_BAND | IS_FIXED,
	  .fields = { { "aux_offset", 8, 8 }, { "aux_size", 16, 8 }, { "flags", 24, 8 } } },
	{ RECORD(ITRACE_START), IS_FIXED, .fields = { TASK } },
	{ RECORD(LOST), IS_FIXED, .fields = { { "id", 8, 8 }, { "lost", 16, 8 } } },
	{ RECORD(THROTTLE), THROTTLING },
	{ RECORD(UNTHROTTLE), THROTTLING },
	{ RECORD(READ), .fields = { TASK, { "values", 16, 8 } } },
	{ RECORD(SAMPLE), .traits = 0 },
	{ RECORD(CALLCHAIN_DEFERRED), .fields = { { "cookie", 8, 8 }, { "nr", 16, 8 }, { "ip", 24, 8 } } },
	{ 0 },
};

/* A sample begins with those that it asks for. PERF_SAMPLE_READ and the rest follow. */
const struct sample_field sample_fields[SAMPLE_FIELDS] = {
	{ PERF_SAMPLE_IDENTIFIER, { "identifier" } },
	{ PERF_SAMPLE_IP, { "ip" } },
	{ PERF_SAMPLE_TID, { "pid", "tid" } },
	{ PERF_SAMPLE_TIME, { "time" } },
	{ PERF_SAMPLE_ADDR, { "addr" } },
	{ PERF_SAMPLE_ID, { "id" } },
	{ PERF_SAMPLE_STREAM_ID, { "stream_id" } },
	{ PERF_SAMPLE_CPU, { "cpu", "reserved" } },
	{ PERF_SAMPLE_PERIOD, { "period" } },
};

/* What sample_id_all appends to any other record, from its end backwards. */
static const uint64_t sample_id_backwards[] = {
	PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_ID, PERF_SAMPLE_TIME,
	PERF_SAMPLE_TID,
};
// clang-format on

#define SAMPLE_TRAILING_WORDS                                                                      \
	(PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |                \
	 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |                 \
	 PERF_SAMPLE_CODE_PAGE_SIZE)
#define SAMPLE_VARYING                                                                             \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |                      \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_AUX)

const struct record_spec *record_spec(unsigned type)
{
	const struct record_spec *spec = record_specs;

	while (spec->name && spec->type != type)
		spec++;
	return spec;
}

const char *record_type_name(unsigned type)
{
	return record_spec(type)->name;
}

const char *record_label(unsigned type)
{
	const char *name = record_type_name(type);

	return name ? name + strlen("PERF_RECORD_") : intern("TYPE%u", type);
}

const struct record_field *record_field_named(unsigned type, const char *name)
{
	static const struct record_field header[] = { { "misc", 4, 2 }, { "size", 6, 2 } };

	for (const struct record_field *field = record_spec(type)->fields; field->name; field++)
		if (strcmp(field->name, name) == 0)
			return field;
	for_each_in_array(field, header)
		if (strcmp(field->name, name) == 0)
			return field;
	return NULL;
}

int record_offset(unsigned type, const struct perf_attr *attr, uint64_t field)
{
	int offset = 0;

	if (!(attr->sample_type & field))
		return 0;
	if (type == PERF_RECORD_SAMPLE) {
		for (size_t i = 0; i < SAMPLE_FIELDS && sample_fields[i].bit != field; i++)
			offset += attr->sample_type & sample_fields[i].bit ? 8 : 0;
		return 8 + offset;
	}
	for_each_in_array(each, sample_id_backwards) {
		offset -= attr->sample_type & *each ? 8 : 0;
		if (*each == field)
			return attr->sample_id_all ? offset : 0;
	}
	return 0;
}

size_t sample_id_size(const struct perf_attr *attr)
{
	size_t size = 0;

	for_each_in_array(field, sample_id_backwards)
		size += attr->sample_id_all && attr->sample_type & *field ? 8 : 0;
	return size;
}

size_t sample_head_size(const struct perf_attr *attr, int members)
{
	int words = attr->sample_type & PERF_SAMPLE_READ
			    ? read_layout(attr->read_format, members).words
			    : 0;

	for_each_in_array(field, sample_fields)
		words += (attr->sample_type & field->bit) != 0;
	return 8 + 8 * (size_t)words;
}

static size_t unvarying_size(const struct perf_attr *attr, int members)
{
	return sample_head_size(attr, members) +
	       8 * (size_t)count_bits(attr->sample_type & SAMPLE_TRAILING_WORDS);
}

size_t sample_size(const struct perf_attr *attr, int members)
{
	return attr->sample_type & SAMPLE_VARYING ? 0 : unvarying_size(attr, members);
}

/* The bytes that a part takes, given its first word. */
static uint64_t part_size(const struct perf_attr *attr, uint64_t part, uint64_t length)
{
	switch (part) {
	case PERF_SAMPLE_CALLCHAIN:
		return 8 + 8 * length;
	case PERF_SAMPLE_RAW:
		return 4 + length;
	case PERF_SAMPLE_REGS_USER:
		return 8 + (length ? 8 * (uint64_t)count_bits(attr->sample_regs_user) : 0);
	case PERF_SAMPLE_REGS_INTR:
		return 8 + (length ? 8 * (uint64_t)count_bits(attr->sample_regs_intr) : 0);
	case PERF_SAMPLE_STACK_USER:
		return length ? 16 + length : 8;
	default:
		return 8 + length;
	}
}

struct sample_layout sample_layout(const struct perf_attr *attr, int members,
				   const struct perf_event_header *seen)
{
	static const uint64_t order[] = {
		PERF_SAMPLE_CALLCHAIN,	    PERF_SAMPLE_RAW,	     PERF_SAMPLE_BRANCH_STACK,
		PERF_SAMPLE_REGS_USER,	    PERF_SAMPLE_STACK_USER,  PERF_SAMPLE_WEIGHT_TYPE,
		PERF_SAMPLE_DATA_SRC,	    PERF_SAMPLE_TRANSACTION, PERF_SAMPLE_REGS_INTR,
		PERF_SAMPLE_PHYS_ADDR,	    PERF_SAMPLE_CGROUP,	     PERF_SAMPLE_DATA_PAGE_SIZE,
		PERF_SAMPLE_CODE_PAGE_SIZE, PERF_SAMPLE_AUX,
	};
	struct sample_layout layout = { 0 };
	int at = (int)sample_head_size(attr, members);

	for_each_in_array(bit, order) {
		if (!(attr->sample_type & *bit))
			continue;

		struct sample_part *part = &layout.items[layout.count++];
		*part = (struct sample_part){ *bit, at, *bit == PERF_SAMPLE_RAW ? 4 : 8, NONE };
		if (!(*bit & SAMPLE_VARYING)) {
			at += 8;
			continue;
		}
		if (!seen || at + 8 > seen->size || *bit == PERF_SAMPLE_BRANCH_STACK)
			return layout;

		uint64_t length = (uint64_t)record_field(seen, (size_t)at, (size_t)part->size);
		if (length > UINT16_MAX)
			return layout;
		part->length = (int)length;
		at += (int)part_size(attr, *bit, length);
	}
	layout.end = at;
	return layout;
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

size_t record_size(unsigned type, const struct perf_attr *attr, int members)
{
	const struct record_spec *spec = record_spec(type);
	int end = sizeof(struct perf_event_header);

	if (type == PERF_RECORD_SAMPLE)
		return sample_size(attr, members);
	for (const struct record_field *field = spec->fields; field->name; field++)
		end = field->offset + field->size;
	if (type == PERF_RECORD_READ && !(attr->read_format & PERF_FORMAT_GROUP))
		end += 8 * (read_layout(attr->read_format, 1).words - 1);
	else if (!(spec->traits & IS_FIXED))
		return 0;
	return (size_t)end + sample_id_size(attr);
}
