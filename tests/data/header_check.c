/* Compares our tables with the names that test_header.sh lists in names.h. Prints what differs. */
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "program/op.h"
#include "program/record.h"
#include "replay/import/term.h"

static int differences, checks;

static void check(bool agrees, const char *name)
{
	checks++;
	differences += !agrees;
	if (!agrees)
		printf("%s is missing from our tables, or differs\n", name);
}

static void check_field(const char *name, const union event_attr *all_ones)
{
	bool is_first = !strcmp(name, "kprobe_func") || !strcmp(name, "uprobe_path");
	bool is_second = !strcmp(name, "kprobe_addr") || !strcmp(name, "probe_offset");
	const struct attr_field *field = attr_field_named(is_first    ? "config1"
							  : is_second ? "config2"
								      : name);
	const struct attr_field *actions = attr_field_named("aux_action");
	const struct symbol *action = symbol_named(actions->bits, name);
	union event_attr ours = { 0 };

	if (field)
		attr_set(&ours, field, -1);
	else if (action)
		attr_set(&ours, actions, action->value);
	check(memcmp(&ours, all_ones, sizeof(ours)) == 0, name);
}

static void check_symbol(const struct symbol *list, const char *name, int64_t value)
{
	const struct symbol *symbol = symbol_valued(list, value);

	check(symbol && symbol->in_c && strcmp(symbol->in_c, name) == 0, name);
}

static void check_ioctl(const char *name, unsigned long request)
{
	bool is_known = false;

	for_each_in_array(spec, op_specs)
		is_known |= spec->ioctl == request && !strcmp(spec->ioctl_name, name);
	check(is_known, name);
}

/* A record has its name in our table, or is one whose content no oracle looks at. */
static void check_record(const char *name, unsigned type)
{
	static const char *const unread[] = { "AUX",	    "ITRACE_START", "LOST_SAMPLES",
					      "NAMESPACES", "KSYMBOL",	    "BPF_EVENT",
					      "CGROUP",	    "TEXT_POKE",    "AUX_OUTPUT_HW_ID" };
	bool is_known = !strcmp(name, record_type_name(type) ?: "");

	for_each_in_array(ending, unread)
		is_known |=
			!record_type_name(type) && !strcmp(name + strlen("PERF_RECORD_"), *ending);
	check(is_known, name);
}

/* The names that strace prints. */
static void check_imported(const char *name, int64_t value)
{
	int64_t ours;

	check(constant_named(name, strlen(name), &ours) && ours == value, name);
}

union header_attr {
	union event_attr ours;
	struct perf_event_attr theirs;
};

#define FIELD(name)                                                                                \
	{                                                                                          \
		static union header_attr all_ones;                                                 \
		all_ones.theirs.name = -1;                                                         \
		check_field(#name, &all_ones.ours);                                                \
	}
/* struct perf_attr must agree too. */
#define MEMBER(name) check_field(#name, &(union event_attr){ .is.name = -1 });
#define RECORD(name) check_record(#name, name);
#define IMPORTED(name) check_imported(#name, name);
#define SAMPLE(name) check_symbol(sample_type_bits, #name, name);
#define FORMAT(name) check_symbol(read_format_bits, #name, name);
#define SOFTWARE(name) check_symbol(source_choices, #name, name);
#define IOCTL(name) check_ioctl(#name, name);
#define FLAG(name) check(features_assumed().open_flags &(name), #name);

int main(void)
{
#include "names.h"
	check(sizeof(struct perf_event_attr) <= ATTR_NEWEST_SIZE, "the size of perf_event_attr");
	if (!differences)
		printf("all %d names agree\n", checks);
	return differences != 0;
}
