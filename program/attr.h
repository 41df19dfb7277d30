/* Every field of perf_event_attr, whatever the installed header knows. */
#pragma once

#include <linux/perf_event.h>

#include "program/symbol.h"

enum {
	ATTR_USUAL_SIZE = 128,
	ATTR_NEWEST_SIZE = 176,
	ATTR_WORDS = ATTR_NEWEST_SIZE / 8 + 1, /* one more, to try a struct from the future */
	ATTR_FLAGS_WORD = 5,
};

/* The newest perf_event_attr. The header's has whatever size and fields its release had. */
struct perf_attr {
	uint32_t type, size;
	uint64_t config;
	union {
		uint64_t sample_period, sample_freq;
	};
	uint64_t sample_type, read_format;
	// clang-format off
	uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
		exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1, mmap : 1, comm : 1, freq : 1,
		inherit_stat : 1, enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
		mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
		exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
		use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1,
		ksymbol : 1, bpf_event : 1, aux_output : 1, cgroup : 1, text_poke : 1, build_id : 1,
		inherit_thread : 1, remove_on_exec : 1, sigtrap : 1, defer_callchain : 1,
		defer_output : 1, : 24;
	// clang-format on
	union {
		uint32_t wakeup_events, wakeup_watermark;
	};
	uint32_t bp_type;
	union {
		uint64_t config1, bp_addr, kprobe_func, uprobe_path;
	};
	union {
		uint64_t config2, bp_len, kprobe_addr, probe_offset;
	};
	uint64_t branch_sample_type, sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack, reserved_2;
	uint32_t aux_sample_size, aux_action;
	uint64_t sig_data, config3, config4;
	uint16_t sample_simd_regs_enabled, sample_simd_pred_reg_qwords, sample_simd_vec_reg_qwords;
	uint16_t reserved_4;
	uint32_t sample_simd_pred_reg_intr, sample_simd_pred_reg_user;
	uint64_t sample_simd_vec_reg_intr, sample_simd_vec_reg_user;
};

_Static_assert(sizeof(struct perf_attr) == ATTR_NEWEST_SIZE, "every field must be there");

union event_attr {
	uint64_t word[ATTR_WORDS];
	struct perf_attr is;
};

struct attr_field {
	const char *name;
	uint16_t offset; /* in bits */
	uint8_t width;
	bool is_signed;
	bool is_recent; /* not in every header that a reproducer is built with */
	const struct symbol *bits, *choices;
	/* The other name of a union, and when to use it. */
	const char *alias;
	bool (*uses_alias)(const struct perf_attr *attr);
};

extern const struct attr_field attr_fields[];
extern const size_t attr_field_count;
extern const struct symbol sample_type_bits[], read_format_bits[], clock_choices[], type_choices[],
	breakpoint_choices[];

#define for_each_attr_field(field)                                                                 \
	for (const struct attr_field *field = attr_fields;                                         \
	     (field) < attr_fields + attr_field_count; (field)++)

const struct attr_field *attr_field_named(const char *name);
const char *attr_field_name(const struct attr_field *field, const union event_attr *attr);
int64_t attr_get(const union event_attr *attr, const struct attr_field *field);
void attr_set(union event_attr *attr, const struct attr_field *field, int64_t value);
bool attr_fits(const struct attr_field *field, int64_t value);
void attr_print_value(struct text *out, const struct attr_field *field, int64_t value,
		      enum spelling how);

/* The bits of the flags word that have a published meaning. */
uint64_t attr_published_flags(void);
