#include "program/record.h"

#include "program/fragments/records.h"
#include "program/layout.h"

#define RECORD(name) PERF_RECORD_##name, "PERF_RECORD_" #name
// clang-format off
#define TASK_CHANGE IS_SIDE_BAND | IS_ABOUT_TASK | IS_FIXED, \
	{ { "pid", 8, 4 }, { "ppid", 12, 4 }, { "tid", 16, 4 }, { "ptid", 20, 4 }, { "time", 24, 8 } }, \
	{ .is = { .task = 1, .comm = 1, .mmap = 1, .mmap_data = 1 } }

/*
 * In the order in which they are checked. A sample's fields vary: see sample_layout(). MMAP2 and
 * SWITCH_CPU_WIDE come in place of the type above them, so they are not asked for.
 */
const struct record_spec record_specs[] = {
	{ RECORD(FORK), TASK_CHANGE },
	{ RECORD(EXIT), TASK_CHANGE },
	{ RECORD(COMM), IS_SIDE_BAND | IS_ABOUT_TASK, .asked_by.is.comm = 1 },
	{ RECORD(MMAP), IS_SIDE_BAND, .asked_by.is.mmap = 1 },
	{ RECORD(MMAP2), .traits = IS_SIDE_BAND },
	{ RECORD(SWITCH), IS_SIDE_BAND | IS_FIXED, .asked_by.is.context_switch = 1 },
	{ RECORD(SWITCH_CPU_WIDE), .traits = IS_SIDE_BAND },
	{ RECORD(LOST), IS_FIXED, .fields = { { "id", 8, 8 }, { "lost", 16, 8 } } },
	{ RECORD(THROTTLE), IS_FIXED,
	  .fields = { { "time", 8, 8 }, { "id", 16, 8 }, { "stream_id", 24, 8 } } },
	{ RECORD(UNTHROTTLE), .traits = 0 },
	{ RECORD(READ), .fields = { { "pid", 8, 4 }, { "tid", 12, 4 }, { "values", 16, 8 } } },
	{ RECORD(SAMPLE), .traits = 0 },
	{ RECORD(CALLCHAIN_DEFERRED), .fields = { { "cookie", 8, 8 }, { "nr", 16, 8 }, { "ip", 24, 8 } } },
	{ OTHER_RECORDS,
	  .asked_by.is = { .namespaces = 1, .ksymbol = 1, .bpf_event = 1, .cgroup = 1, .text_poke = 1 } },
};
// clang-format on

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

const struct record_field *record_field_named(unsigned type, const char *name)
{
	static const struct record_field size = { "size", offsetof(struct perf_event_header, size),
						  2 };

	for (const struct record_field *field = record_spec(type)->fields; field->name; field++)
		if (strcmp(field->name, name) == 0)
			return field;
	return strcmp(size.name, name) == 0 ? &size : NULL;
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
