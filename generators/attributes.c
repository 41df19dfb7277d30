#include "generators/attributes.h"

#include <string.h>
#include <time.h>

#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static enum source source_of(const struct op *open)
{
	return (enum source)open->arg[OPEN_SOURCE];
}

static bool is_on_task(const struct op *open)
{
	return open->arg[OPEN_TARGET] != TARGET_ALL && open->arg[OPEN_CGROUP] == NONE;
}

/* An image passes it only once. */
static bool is_hit_at_end(const struct op *open)
{
	return !strcmp(open->name, EXEC_TRACEPOINT) || starts_with(open->name, EXIT_TRACEPOINT);
}

bool signals_feed_back(const struct op *open)
{
	enum source source = source_of(open);

	/* A signal wakes its task, and the switch to that is a record, which may wake the ring. */
	if (open->attr.is.context_switch && open->attr.is.watermark && !is_on_task(open))
		return true;
	if (source == SOURCE_TRACEPOINT)
		return !starts_with(open->name, "syscalls/");

	/* A page fault that finds a signal pending may start again, and is counted again. */
	return source == SOURCE_PAGE_FAULTS || source == SOURCE_CONTEXT_SWITCHES ||
	       source == SOURCE_CGROUP_SWITCHES || source >= SOURCE_PMU;
}

int64_t draw_period(struct draft *draft, const struct op *open)
{
	uint64_t rate = draft->model ? draft->model->sample_rate : USUAL_SAMPLE_RATE;
	int64_t most = (int64_t)(is_timer(open) ? MIN(rate, HIGHEST_FREQUENCY) : rate);

	if (open->attr.is.freq)
		return one_of(draft, 1, 10, 25, 500, 1000, most, most);
	if (chance(draft, 2))
		return one_of(draft, INT32_MAX, INT64_C(1) << 32, (INT64_C(1) << 32) + 3,
			      INT64_MAX);
	if (is_timer(open))
		return SHORTEST_TIMER * one_of(draft, 1, 2, 2, 3, 4, 4, 8, 40);
	if (tends_to(draft, FILLS_RING) || is_hit_at_end(open))
		return one_of(draft, 1, 1, 1, 2);
	return one_of(draft, 1, 2, 3, 3, 4, 5, 5, 7, 8, 10, 10, 16, 20, 50, 1000);
}

static void draw_read_format(struct draft *draft, struct perf_attr *attr, bool will_map)
{
	attr->read_format = chance(draft, 80) ? BOTH_TIMES : some_of(draft, BOTH_TIMES, 50);
	attr->read_format |= some_of(draft, PERF_FORMAT_ID, 35);
	attr->read_format |= some_of(draft, PERF_FORMAT_LOST, will_map ? 50 : 15);
	attr->read_format |=
		some_of(draft, PERF_FORMAT_GROUP, draft->profile.habits[IN_GROUP] ? 55 : 10);
}

static void draw_sample_type(struct draft *draft, struct perf_attr *attr)
{
	const uint64_t telling = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_IDENTIFIER;
	const uint64_t others =
		symbols_mask(sample_type_bits) & ~telling & ~PERF_SAMPLE_BRANCH_STACK;
	uint64_t type = some_of(draft, telling, (unsigned)one_of(draft, 15, 40, 75));

	/* With its period in the sample, a software event samples every occurrence. */
	type |= some_of(draft, PERF_SAMPLE_PERIOD, 6);
	if (tends_to(draft, SAMPLES_ANYTHING))
		type |= some_of(draft, others, (unsigned)one_of(draft, 15, 15, 40));
	if (draft->profile.habits[LIMITS_STACKS] && chance(draft, 70))
		type |= PERF_SAMPLE_CALLCHAIN;
	if (attr->freq && chance(draft, 50))
		type |= PERF_SAMPLE_PERIOD;
	if (tends_to(draft, SAMPLES_COUNTS))
		type |= PERF_SAMPLE_READ;
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		type &= ~(uint64_t)PERF_SAMPLE_WEIGHT;
	if (type & PERF_SAMPLE_REGS_USER)
		attr->sample_regs_user = (uint64_t)between(draft, 1, 0x1ff);
	if (type & PERF_SAMPLE_REGS_INTR)
		attr->sample_regs_intr = (uint64_t)between(draft, 1, 0x1ff);
	if (type & PERF_SAMPLE_STACK_USER)
		attr->sample_stack_user = (uint32_t)one_of(draft, 0, 8, 16, 64, 64, 200);
	if (type & PERF_SAMPLE_CALLCHAIN)
		attr->sample_max_stack =
			(uint16_t)one_of(draft, 0, 0, 1, 2, 4, PERF_MAX_STACK_DEPTH);
	if (type & PERF_SAMPLE_CALLCHAIN && chance(draft, 25))
		attr->exclude_callchain_user =
			!(attr->exclude_callchain_kernel = chance(draft, 50));
	if (type & PERF_SAMPLE_READ && attr->inherit)
		type |= PERF_SAMPLE_TID;
	attr->sample_type = type;
}

static void draw_sampling(struct draft *draft, struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	attr->freq = tends_to(draft, USES_FREQUENCY);
	attr->sample_period = (uint64_t)draw_period(draft, open);
	draw_sample_type(draft, attr);
	if (source_of(open) == SOURCE_BPF_OUTPUT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	if (is_on_task(open) && !signals_feed_back(open) &&
	    (tends_to(draft, TRAPS) || (is_hit_at_end(open) && chance(draft, 40)))) {
		attr->sigtrap = attr->remove_on_exec = 1;
		attr->enable_on_exec = 0;
		attr->sig_data = (uint64_t)one_of(draft, 1, 7, 42, INT64_C(0x123456789a), -1);
	}
}

static void draw_wakeups(struct draft *draft, struct perf_attr *attr)
{
	attr->watermark = !attr->sample_period || chance(draft, 40);
	attr->wakeup_events = (uint32_t)(attr->watermark ? one_of(draft, 1, 30, 64, 100, 256, 1000)
							 : one_of(draft, 1, 2, 3, 5, 8));
}

static void draw_sideband(struct draft *draft, struct perf_attr *attr)
{
	if (tends_to(draft, WANTS_NEWS)) {
		attr->namespaces = chance(draft, 60);
		attr->cgroup = chance(draft, 60);
		attr->ksymbol = chance(draft, 60);
		attr->bpf_event = chance(draft, 60);
		attr->text_poke = chance(draft, 60);
	}
	attr->task = chance(draft, 50);
	attr->comm = chance(draft, 50);
	attr->comm_exec = attr->comm && chance(draft, 50);
	attr->mmap = chance(draft, 50);
	attr->mmap2 = chance(draft, attr->mmap ? 50 : 3);
	attr->build_id = attr->mmap2 && chance(draft, 35);
	attr->mmap_data = chance(draft, 20);
	attr->context_switch = chance(draft, 25);
	if (!attr->sample_period)
		draw_sample_type(draft, attr);
}

/* An event may ask for deferred callchains, take them, or both. */
static void draw_deferral(struct draft *draft, struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	attr->defer_callchain = chance(draft, attr->sample_period ? 85 : 10);
	attr->defer_output = chance(draft, attr->sample_period ? 65 : 95);
	attr->sample_id_all |= chance(draft, 60);
	if (!attr->sample_type)
		draw_sample_type(draft, attr);
	if (attr->sample_period && chance(draft, 95))
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_kernel = chance(draft, 30);
	attr->exclude_callchain_user = chance(draft, 5);

	/* The unwinder's own faults are the kernel's. */
	if (source_is_faults(source_of(open)) && !attr->exclude_user && chance(draft, 85))
		attr->exclude_kernel = 1;
}

static void draw_life_cycle(struct draft *draft, struct perf_attr *attr)
{
	attr->disabled = tends_to(draft, STARTS_DISABLED);
	attr->inherit_thread = attr->inherit && chance(draft, 15);
	attr->inherit_stat = attr->inherit && tends_to(draft, REPORTS_SHARES);
	if (!tends_to(draft, HEEDS_EXEC))
		return;
	attr->enable_on_exec = chance(draft, 60);
	attr->remove_on_exec = !attr->enable_on_exec;
	attr->disabled |= attr->enable_on_exec && chance(draft, 85);
}

/* None of these should change what is counted. */
static void set_rare_field(struct draft *draft, struct op *open)
{
	static const char *const names[] = {
		"pinned",
		"pinned",
		"exclusive",
		"exclude_hv",
		"exclude_idle",
		"precise_ip",
		"exclude_host",
		"exclude_guest",
		"exclude_callchain_kernel",
		"exclude_callchain_user",
		"namespaces",
		"ksymbol",
		"bpf_event",
		"cgroup",
		"text_poke",
		"branch_sample_type",
		"aux_watermark",
		"config1",
		"config2",
		"config3",
		"config4",
		"sample_simd_pred_reg_qwords",
		"sample_simd_vec_reg_qwords",
		"sample_simd_vec_reg_user",
	};
	const char *name = random_item(&draft->random, names);
	const struct attr_field *field = attr_field_named(name);

	if (!starts_with(name, "config") || source_is_software(source_of(open)))
		attr_set(&open->attr, field, field->width == 1 ? 1 : between(draft, 1, 3));
}

static void draw_pmu_wishes(struct draft *draft, struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	attr->pinned = tends_to(draft, PINS);
	attr->exclusive = tends_to(draft, WANTS_PMU_ALONE);
	/* To x86's own events the bit may mean something else. */
	if (is_on_task(open) && tends_to(draft, READS_COUNTER) &&
	    (is_arm64(draft->features) || strcmp(open->name, CYCLES) == 0))
		attr->config1 = USER_ACCESS_BIT;
}

void draw_attributes(struct draft *draft, struct op *open, bool will_map)
{
	struct perf_attr *attr = &open->attr.is;

	draw_life_cycle(draft, attr);
	draw_read_format(draft, attr, will_map);
	if (tends_to(draft, SAMPLES) && source_of(open) != SOURCE_TEST_AUX)
		draw_sampling(draft, open);
	if (source_of(open) == SOURCE_TEST_AUX) {
		attr->aux_watermark = (uint32_t)one_of(draft, 0, 0, 64, 256);
		draw_sample_type(draft, attr);
	}
	if ((will_map || attr->sample_period) && tends_to(draft, WANTS_WAKEUPS))
		draw_wakeups(draft, attr);
	if (will_map && tends_to(draft, WANTS_SIDEBAND))
		draw_sideband(draft, attr);
	if (will_map) {
		attr->sample_id_all = chance(draft, 55);
		attr->write_backward = tends_to(draft, WRITES_BACKWARD);
	}
	if (tends_to(draft, NAMES_CLOCK)) {
		attr->use_clockid = 1;
		attr->clockid = (clockid_t)one_of(draft, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW);
		if (source_is_software(source_of(open)) && chance(draft, 60))
			attr->clockid =
				(clockid_t)one_of(draft, CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI);
	}
	if (source_of(open) != SOURCE_TRACEPOINT && tends_to(draft, EXCLUDES)) {
		attr->exclude_user = chance(draft, 50);
		attr->exclude_kernel = !attr->exclude_user;
	}
	if (tends_to(draft, DEFERS_CALLCHAINS))
		draw_deferral(draft, open);
	if (source_of(open) == SOURCE_HARDWARE)
		draw_pmu_wishes(draft, open);
	for (int i = 0; i < 3 && tends_to(draft, SETS_RARE_FIELDS); i++)
		set_rare_field(draft, open);
}

void draw_aux_use(struct draft *draft, struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	if (chance(draft, 60)) {
		attr->sample_type |= PERF_SAMPLE_AUX;
		attr->aux_sample_size = (uint32_t)one_of(draft, 8, 64, 100, 5000);
	} else if (chance(draft, 50)) {
		attr->aux_output = 1;
	} else {
		attr->aux_action = (uint32_t)one_of(draft, 2, 4, 6); /* pause and resume */
	}
}

/* For an unprivileged actor: mostly user space alone, with one more wish that may be too much. */
void draw_modest_request(struct draft *draft, struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	attr->exclude_kernel = chance(draft, 65);
	if (chance(draft, 40))
		set_rare_field(draft, open);
	else if (chance(draft, 30))
		attr->sample_type |=
			BIT(random_bit_of(&draft->random, symbols_mask(sample_type_bits)));
}

/* A published size that cuts off nothing that is set. */
void draw_attr_size(struct draft *draft, struct op *open)
{
	int64_t size = one_of(
		draft, PERF_ATTR_SIZE_VER0, PERF_ATTR_SIZE_VER1, PERF_ATTR_SIZE_VER2,
		PERF_ATTR_SIZE_VER3, PERF_ATTR_SIZE_VER4, PERF_ATTR_SIZE_VER5, PERF_ATTR_SIZE_VER6,
		PERF_ATTR_SIZE_VER7, offsetof(struct perf_attr, config4),
		offsetof(struct perf_attr, sample_simd_regs_enabled), ATTR_NEWEST_SIZE);

	if (size == PERF_ATTR_SIZE_VER0 && !source_is_software(source_of(open)))
		return;
	for (int64_t word = size / 8; word < ATTR_WORDS; word++)
		if (open->attr.word[word])
			return;
	open->attr.is.size = (uint32_t)size;
}

void drop_what_is_lacking(const struct features *features, struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	open->attr.word[ATTR_FLAGS_WORD] &= features->attr_flags;
	open->arg[OPEN_FLAGS] &= (int64_t)features->open_flags;
	attr->sample_type &= features->sample_types;
	attr->read_format &= features->read_formats;
	for (uint64_t word = features->attr_size / 8; word < ATTR_WORDS; word++)
		open->attr.word[word] = 0;
	if (attr->inherit && !offers(features, FEATURE_INHERITED_SAMPLE_READ))
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_READ;
	if (!offers(features, FEATURE_CGROUPS))
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_CGROUP;
}
