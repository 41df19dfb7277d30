/* perf_event_attr in perf_fuzzer's logs, whose list of fields has grown over the years. */
#include <stdlib.h>

#include "replay/import/formats.h"

#define MAX_FIELDS 64

/* The order in which an open lists its attributes. "x" marks those in hexadecimal. */
#define FIRST_FIELDS                                                                               \
	"xtype xsize xconfig xsample_period xsample_type xread_format disabled inherit pinned "    \
	"exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq "            \
	"inherit_stat enable_on_exec task watermark precise_ip mmap_data sample_id_all "           \
	"exclude_host exclude_guest "
#define FLAGS_OF_2020                                                                              \
	"exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec use_clockid "             \
	"context_switch write_backward namespaces ksymbol bpf_event aux_output "
#define FLAGS_OF_2025 "cgroup text_poke build_id inherit_thread remove_on_exec sigtrap "
#define MIDDLE_FIELDS "wakeup_events bp_type xconfig1 xconfig2 branch_sample_type "
#define LAST_FIELDS                                                                                \
	"sample_regs_user sample_stack_user clockid sample_regs_intr aux_watermark "               \
	"sample_max_stack aux_sample_size "

static const struct layout {
	size_t least_words, most_words;
	const char *fields;
} layouts[] = {
	{ 31, 37,
	  FIRST_FIELDS MIDDLE_FIELDS "exclude_callchain_kernel exclude_callchain_user "
				     "sample_regs_user sample_stack_user mmap2 comm_exec " },
	{ 49, 49, FIRST_FIELDS FLAGS_OF_2020 MIDDLE_FIELDS LAST_FIELDS },
	{ 55, 55, FIRST_FIELDS FLAGS_OF_2020 FLAGS_OF_2025 MIDDLE_FIELDS LAST_FIELDS },
};

bool attr_from_words(char *text, size_t *usual_count, union event_attr *attr)
{
	const char *words[MAX_FIELDS], *fields = NULL;
	size_t count = 0;

	while (count < MAX_FIELDS && (words[count] = next_word(&text)))
		count++;
	for_each_in_array(layout, layouts)
		if (count >= layout->least_words && count <= layout->most_words)
			fields = layout->fields;
	/* A line that is cut short can look like an older layout. */
	if (!fields || count < *usual_count)
		return false;
	*usual_count = count;

	char *names = strdupa(fields), *end;
	for (size_t i = 0; i < count; i++) {
		const char *name = next_word(&names);
		bool is_hexadecimal = *name == 'x';
		int64_t value = (int64_t)strtoull(words[i], &end, is_hexadecimal ? 16 : 10);

		if (*end)
			return false;
		if (value)
			attr_set(attr, attr_field_named(name + is_hexadecimal), value);
	}
	return true;
}
