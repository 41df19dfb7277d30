#include "program/attr.h"

#include <linux/hw_breakpoint.h>
#include <string.h>
#include <time.h>

#define BYTE(n) (8 * (n))
#define FLAG(n) (64 * ATTR_FLAGS_WORD + (n))
#define PUBLISHED_FLAGS 40

const struct symbol sample_type_bits[] = {
	SYMBOL(PERF_SAMPLE_, IP),
	SYMBOL(PERF_SAMPLE_, TID),
	SYMBOL(PERF_SAMPLE_, TIME),
	SYMBOL(PERF_SAMPLE_, ADDR),
	SYMBOL(PERF_SAMPLE_, READ),
	SYMBOL(PERF_SAMPLE_, CALLCHAIN),
	SYMBOL(PERF_SAMPLE_, ID),
	SYMBOL(PERF_SAMPLE_, CPU),
	SYMBOL(PERF_SAMPLE_, PERIOD),
	SYMBOL(PERF_SAMPLE_, STREAM_ID),
	SYMBOL(PERF_SAMPLE_, RAW),
	SYMBOL(PERF_SAMPLE_, BRANCH_STACK),
	SYMBOL(PERF_SAMPLE_, REGS_USER),
	SYMBOL(PERF_SAMPLE_, STACK_USER),
	SYMBOL(PERF_SAMPLE_, WEIGHT),
	SYMBOL(PERF_SAMPLE_, DATA_SRC),
	SYMBOL(PERF_SAMPLE_, IDENTIFIER),
	SYMBOL(PERF_SAMPLE_, TRANSACTION),
	SYMBOL(PERF_SAMPLE_, REGS_INTR),
	SYMBOL(PERF_SAMPLE_, PHYS_ADDR),
	SYMBOL(PERF_SAMPLE_, AUX),
	SYMBOL(PERF_SAMPLE_, CGROUP),
	SYMBOL(PERF_SAMPLE_, DATA_PAGE_SIZE),
	SYMBOL(PERF_SAMPLE_, CODE_PAGE_SIZE),
	SYMBOL(PERF_SAMPLE_, WEIGHT_STRUCT),
	{ 0 },
};

const struct symbol read_format_bits[] = {
	SYMBOL(PERF_FORMAT_, TOTAL_TIME_ENABLED),
	SYMBOL(PERF_FORMAT_, TOTAL_TIME_RUNNING),
	SYMBOL(PERF_FORMAT_, ID),
	SYMBOL(PERF_FORMAT_, GROUP),
	SYMBOL(PERF_FORMAT_, LOST),
	{ 0 },
};

const struct symbol clock_choices[] = {
	SYMBOL(CLOCK_, REALTIME), SYMBOL(CLOCK_, MONOTONIC), SYMBOL(CLOCK_, MONOTONIC_RAW),
	SYMBOL(CLOCK_, BOOTTIME), SYMBOL(CLOCK_, TAI),	     { 0 },
};

const struct symbol breakpoint_choices[] = {
	SYMBOL(HW_BREAKPOINT_, R),
	SYMBOL(HW_BREAKPOINT_, W),
	SYMBOL(HW_BREAKPOINT_, RW),
	SYMBOL(HW_BREAKPOINT_, X),
	{ 0 },
};

/* Bit-fields in the header, which has no constants for them. */
static const struct symbol aux_action_bits[] = {
	{ "aux_start_paused", "1 /* aux_start_paused */", 1 },
	{ "aux_pause", "2 /* aux_pause */", 2 },
	{ "aux_resume", "4 /* aux_resume */", 4 },
	{ 0 },
};

const struct symbol type_choices[] = {
	SYMBOL(PERF_TYPE_, HARDWARE),
	SYMBOL(PERF_TYPE_, SOFTWARE),
	SYMBOL(PERF_TYPE_, TRACEPOINT),
	SYMBOL(PERF_TYPE_, HW_CACHE),
	SYMBOL(PERF_TYPE_, RAW),
	SYMBOL(PERF_TYPE_, BREAKPOINT),
	{ 0 },
};

static bool has_frequency(const struct perf_attr *attr)
{
	return attr->freq;
}

static bool has_watermark(const struct perf_attr *attr)
{
	return attr->watermark;
}

static bool is_breakpoint(const struct perf_attr *attr)
{
	return attr->bp_type;
}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct attr_field attr_fields[] = {
	{ "type", BYTE(0), 32, .choices = type_choices },
	{ "size", BYTE(4), 32 },
	{ "config", BYTE(8), 64 },
	{ "sample_period", BYTE(16), 64, .alias = "sample_freq", .uses_alias = has_frequency },
	{ "sample_type", BYTE(24), 64, .bits = sample_type_bits },
	{ "read_format", BYTE(32), 64, .bits = read_format_bits },
	{ "disabled", FLAG(0), 1 },
	{ "inherit", FLAG(1), 1 },
	{ "pinned", FLAG(2), 1 },
	{ "exclusive", FLAG(3), 1 },
	{ "exclude_user", FLAG(4), 1 },
	{ "exclude_kernel", FLAG(5), 1 },
	{ "exclude_hv", FLAG(6), 1 },
	{ "exclude_idle", FLAG(7), 1 },
	{ "mmap", FLAG(8), 1 },
	{ "comm", FLAG(9), 1 },
	{ "freq", FLAG(10), 1 },
	{ "inherit_stat", FLAG(11), 1 },
	{ "enable_on_exec", FLAG(12), 1 },
	{ "task", FLAG(13), 1 },
	{ "watermark", FLAG(14), 1 },
	{ "precise_ip", FLAG(15), 2 },
	{ "mmap_data", FLAG(17), 1 },
	{ "sample_id_all", FLAG(18), 1 },
	{ "exclude_host", FLAG(19), 1 },
	{ "exclude_guest", FLAG(20), 1 },
	{ "exclude_callchain_kernel", FLAG(21), 1 },
	{ "exclude_callchain_user", FLAG(22), 1 },
	{ "mmap2", FLAG(23), 1 },
	{ "comm_exec", FLAG(24), 1 },
	{ "use_clockid", FLAG(25), 1 },
	{ "context_switch", FLAG(26), 1 },
	{ "write_backward", FLAG(27), 1 },
	{ "namespaces", FLAG(28), 1 },
	{ "ksymbol", FLAG(29), 1 },
	{ "bpf_event", FLAG(30), 1 },
	{ "aux_output", FLAG(31), 1 },
	{ "cgroup", FLAG(32), 1 },
	{ "text_poke", FLAG(33), 1 },
	{ "build_id", FLAG(34), 1 },
	{ "inherit_thread", FLAG(35), 1 },
	{ "remove_on_exec", FLAG(36), 1 },
	{ "sigtrap", FLAG(37), 1 },
	{ "defer_callchain", FLAG(38), 1, .is_recent = true },
	{ "defer_output", FLAG(39), 1, .is_recent = true },
	{ "__flags_from_40", FLAG(PUBLISHED_FLAGS), 64 - PUBLISHED_FLAGS, .is_recent = true },
	{ "wakeup_events", BYTE(48), 32, .alias = "wakeup_watermark", .uses_alias = has_watermark },
	{ "bp_type", BYTE(52), 32, .choices = breakpoint_choices },
	{ "config1", BYTE(56), 64, .alias = "bp_addr", .uses_alias = is_breakpoint },
	{ "config2", BYTE(64), 64, .alias = "bp_len", .uses_alias = is_breakpoint },
	{ "branch_sample_type", BYTE(72), 64 },
	{ "sample_regs_user", BYTE(80), 64 },
	{ "sample_stack_user", BYTE(88), 32 },
	{ "clockid", BYTE(92), 32, .is_signed = true, .choices = clock_choices },
	{ "sample_regs_intr", BYTE(96), 64 },
	{ "aux_watermark", BYTE(104), 32 },
	{ "sample_max_stack", BYTE(108), 16 },
	{ "__reserved_2", BYTE(110), 16, .is_recent = true },
	{ "aux_sample_size", BYTE(112), 32 },
	{ "aux_action", BYTE(116), 32, .is_recent = true, .bits = aux_action_bits },
	{ "sig_data", BYTE(120), 64 },
	{ "config3", BYTE(128), 64, .is_recent = true },
	{ "config4", BYTE(136), 64, .is_recent = true },
	{ "sample_simd_regs_enabled", BYTE(144), 16, .is_recent = true },
	{ "sample_simd_pred_reg_qwords", BYTE(146), 16, .is_recent = true },
	{ "sample_simd_vec_reg_qwords", BYTE(148), 16, .is_recent = true },
	{ "__reserved_4", BYTE(150), 16, .is_recent = true },
	{ "sample_simd_pred_reg_intr", BYTE(152), 32, .is_recent = true },
	{ "sample_simd_pred_reg_user", BYTE(156), 32, .is_recent = true },
	{ "sample_simd_vec_reg_intr", BYTE(160), 64, .is_recent = true },
	{ "sample_simd_vec_reg_user", BYTE(168), 64, .is_recent = true },
	{ "__word_22", BYTE(176), 64, .is_recent = true },
};

/* A name in a stored program keeps its bits when the kernel gives them a meaning. */
static const struct attr_field former_fields[] = {
	{ "__reserved_1", FLAG(38), 26 },
	{ "unpublished", BYTE(136), 64 },
};

const size_t attr_field_count = ARRAY_SIZE(attr_fields);

const struct attr_field *attr_field_named(const char *name)
{
	for_each_in_array(field, attr_fields)
		if (!strcmp(field->name, name) || (field->alias && !strcmp(field->alias, name)))
			return field;
	for_each_in_array(field, former_fields)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}

const char *attr_field_name(const struct attr_field *field, const union event_attr *attr)
{
	return field->alias && field->uses_alias(&attr->is) ? field->alias : field->name;
}

static uint64_t mask_of(const struct attr_field *field)
{
	return UINT64_MAX >> (64 - field->width);
}

int64_t attr_get(const union event_attr *attr, const struct attr_field *field)
{
	uint64_t value = attr->word[field->offset / 64] >> field->offset % 64 & mask_of(field);

	return field->is_signed ? (int32_t)value : (int64_t)value;
}

void attr_set(union event_attr *attr, const struct attr_field *field, int64_t value)
{
	uint64_t *word = &attr->word[field->offset / 64];

	*word &= ~(mask_of(field) << field->offset % 64);
	*word |= ((uint64_t)value & mask_of(field)) << field->offset % 64;
}

bool attr_fits(const struct attr_field *field, int64_t value)
{
	return field->is_signed ? value == (int32_t)value : (uint64_t)value <= mask_of(field);
}

void attr_print_value(struct text *out, const struct attr_field *field, int64_t value,
		      enum spelling how)
{
	if (field->bits)
		bits_print(out, field->bits, (uint64_t)value, how);
	else
		choice_print(out, field->choices, value, how);
}

uint64_t attr_published_flags(void)
{
	return BIT(PUBLISHED_FLAGS) - 1;
}
