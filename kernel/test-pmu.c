// SPDX-License-Identifier: GPL-2.0
/*
 * PMUs for a guest that has none. Each ioctl(PULSE) on /proc/test_pmu is one hit, in user space
 * at the address that it names, so their counts are exact.
 *
 * cpu             three counters, for pulses and for "cycles", which are nanoseconds
 * test_aux        counts the pulses that pass its address filter, and writes each to its AUX area
 * test_exclusive  the same, with PERF_PMU_CAP_EXCLUSIVE
 */
#include <asm/irq_regs.h>
#include <linux/perf_event.h>
#include <linux/proc_fs.h>
#include <linux/sched/clock.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/version.h>

/* As in program/fragments/test_pmu.h. */
#define PULSE _IO('$', 0)
#define REPLUG _IO('$', 1)
#define PULSES 0x70756c7365
#define PACKET_WORDS 8

#define COUNTERS 3
#define SHORTEST_TIMER 10000

struct test_cpu {
	struct perf_event *counters[COUNTERS];
	struct hlist_head tracers;
	bool is_disabled;
};

static DEFINE_PER_CPU(struct test_cpu, test_cpu);

static bool counts_pulses(const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_RAW;
}

static void advance(struct perf_event *event, u64 hits)
{
	local64_add(hits, &event->count);
	local64_sub(hits, &event->hw.period_left);
}

static void counter_read(struct perf_event *event)
{
	u64 now = local_clock();

	if (!counts_pulses(event) && !event->hw.state)
		advance(event, now - local64_xchg(&event->hw.prev_count, now));
}

/* Returns whether the last one had run out. */
static bool renew_period(struct hw_perf_event *hw)
{
	if (local64_read(&hw->period_left) > 0)
		return false;
	local64_set(&hw->period_left, hw->sample_period);
	hw->last_period = hw->sample_period;
	return true;
}

static void counter_arm(struct perf_event *event)
{
	s64 left = clamp_t(s64, local64_read(&event->hw.period_left), SHORTEST_TIMER, S32_MAX);

	if (!counts_pulses(event) && is_sampling_event(event) && !event->hw.state)
		hrtimer_start(&event->hw.hrtimer, left, HRTIMER_MODE_REL_PINNED_HARD);
}

static void counter_start(struct perf_event *event, int flags)
{
	renew_period(&event->hw);
	local64_set(&event->hw.prev_count, local_clock());
	event->hw.state = 0;
	counter_arm(event);
	perf_event_update_userpage(event);
}

static void counter_stop(struct perf_event *event, int flags)
{
	counter_read(event);
	event->hw.state = PERF_HES_STOPPED;
	if (!counts_pulses(event))
		hrtimer_try_to_cancel(&event->hw.hrtimer);
}

static void overflow_if_due(struct perf_event *event, u64 address, struct pt_regs *regs)
{
	struct perf_sample_data data;

	perf_sample_data_init(&data, address, event->hw.last_period);
	if (is_sampling_event(event) && renew_period(&event->hw) && regs &&
	    perf_event_overflow(event, &data, regs))
		counter_stop(event, 0);
}

static enum hrtimer_restart counter_interrupt(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);

	counter_read(event);
	overflow_if_due(event, 0, get_irq_regs());
	counter_arm(event);
	return HRTIMER_NORESTART;
}

static int counter_add(struct perf_event *event, int flags)
{
	struct perf_event **counters = this_cpu_ptr(&test_cpu)->counters;

	for (int i = 0; i < COUNTERS; i++) {
		if (counters[i])
			continue;
		counters[i] = event;
		event->hw.state = PERF_HES_STOPPED;
		if (flags & PERF_EF_START)
			counter_start(event, flags);
		return 0;
	}
	return -EAGAIN;
}

static void counter_del(struct perf_event *event, int flags)
{
	struct perf_event **counters = this_cpu_ptr(&test_cpu)->counters;

	counter_stop(event, flags);
	for (int i = 0; i < COUNTERS; i++)
		if (counters[i] == event)
			counters[i] = NULL;
	perf_event_update_userpage(event);
}

static void counters_disable(struct pmu *pmu)
{
	this_cpu_write(test_cpu.is_disabled, true);
}

static void counters_enable(struct pmu *pmu)
{
	this_cpu_write(test_cpu.is_disabled, false);
}

static bool group_fits(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	int wanted = 1 + (leader->pmu == event->pmu);

	if (leader == event || event->parent)
		return true;
	for_each_sibling_event(sibling, leader)
		wanted += sibling->pmu == event->pmu;
	return wanted <= COUNTERS;
}

static int counter_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (counts_pulses(event) ? attr->config != PULSES
				 : attr->type != PERF_TYPE_HARDWARE ||
					   attr->config > PERF_COUNT_HW_INSTRUCTIONS)
		return -ENOENT;
	if (has_branch_stack(event) || attr->precise_ip)
		return -EOPNOTSUPP;
	if (!group_fits(event))
		return -EINVAL;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(&event->hw.hrtimer, counter_interrupt, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
#else
	hrtimer_init(&event->hw.hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	event->hw.hrtimer.function = counter_interrupt;
#endif
	return 0;
}

struct aux_area {
	unsigned long size, head;
	bool overwrites;
	void *pages[];
};

static void *tracer_setup_aux(struct perf_event *event, void **pages, int count, bool overwrites)
{
	struct aux_area *area = kzalloc(struct_size(area, pages, count), GFP_KERNEL);

	if (!area)
		return NULL;
	area->size = (unsigned long)count << PAGE_SHIFT;
	area->overwrites = overwrites;
	memcpy(area->pages, pages, count * sizeof(*pages));
	return area;
}

static void tracer_free_aux(void *area)
{
	kfree(area);
}

/* A packet is the pulse's address, eight times. */
static void tracer_write(struct perf_event *event, u64 address)
{
	struct perf_output_handle handle;
	struct aux_area *area = perf_aux_output_begin(&handle, event);
	unsigned long size = PACKET_WORDS * sizeof(u64);

	if (!area)
		return;
	if (!area->overwrites && handle.size < size) {
		perf_aux_output_flag(&handle, PERF_AUX_FLAG_TRUNCATED);
		perf_aux_output_end(&handle, 0);
		return;
	}

	unsigned long at = handle.head % area->size;
	memset64(area->pages[at >> PAGE_SHIFT] + offset_in_page(at), address, PACKET_WORDS);
	area->head = handle.head + size;
	if (area->overwrites)
		handle.head = area->head;
	perf_aux_output_end(&handle, size);
}

static long tracer_snapshot(struct perf_event *event, struct perf_output_handle *sample,
			    unsigned long size)
{
	struct perf_output_handle handle;
	struct aux_area *area = perf_aux_output_begin(&handle, event);
	long copied;

	if (!area)
		return 0;
	copied = perf_output_copy_aux(&handle, sample, area->head - min(size, area->size - 1),
				      area->head);
	perf_aux_output_end(&handle, 0);
	return copied;
}

static int tracer_validate_filters(struct list_head *filters)
{
	return list_empty(filters) || list_is_singular(filters) ? 0 : -EOPNOTSUPP;
}

/* As a driver loads its registers, so a filter takes effect only if the core restarts the event. */
static void tracer_sync_filters(struct perf_event *event)
{
	bool has_filter = !list_empty(&perf_event_addr_filters(event)->list);

	event->hw.config_base = has_filter ? event->addr_filter_ranges[0].start : 0;
	event->hw.config = has_filter ? event->addr_filter_ranges[0].size : U64_MAX;
}

static void tracer_start(struct perf_event *event, int flags)
{
	perf_event_addr_filters_sync(event);
	perf_event_itrace_started(event);
	event->hw.state = 0;
}

static void tracer_stop(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
}

static int tracer_add(struct perf_event *event, int flags)
{
	hlist_add_head(&event->hlist_entry, &this_cpu_ptr(&test_cpu)->tracers);
	tracer_stop(event, flags);
	if (flags & PERF_EF_START)
		tracer_start(event, flags);
	return 0;
}

static void tracer_del(struct perf_event *event, int flags)
{
	hlist_del(&event->hlist_entry);
}

static void tracer_read(struct perf_event *event)
{
}

static int tracer_takes_output(struct perf_event *event)
{
	return true;
}

static int tracer_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	event->hw.config = U64_MAX;
	return has_branch_stack(event) ? -EOPNOTSUPP : 0;
}

static void pulse(u64 address)
{
	struct perf_event *event;

	guard(irqsave)();
	struct test_cpu *cpu = this_cpu_ptr(&test_cpu);

	hlist_for_each_entry(event, &cpu->tracers, hlist_entry) {
		if (event->hw.state || event->attr.exclude_user ||
		    address - event->hw.config_base >= event->hw.config)
			continue;
		local64_inc(&event->count);
		tracer_write(event, address);
	}
	if (cpu->is_disabled)
		return;
	/* All have counted before one's sample reads its group. */
	for (int step = 0; step < 2 * COUNTERS; step++) {
		event = cpu->counters[step % COUNTERS];
		if (!event || !counts_pulses(event) || event->hw.state || event->attr.exclude_user)
			continue;
		if (step < COUNTERS) {
			advance(event, 1);
			continue;
		}
		/* However fast pulses come, only the lowest sample rates throttle them. */
		event->hw.interrupts = 0;
		overflow_if_due(event, address, task_pt_regs(current));
	}
}

static const struct pmu counter_template = {
	.task_ctx_nr = perf_hw_context,
	.capabilities = PERF_PMU_CAP_AUX_OUTPUT,
	.event_init = counter_init,
	.pmu_enable = counters_enable,
	.pmu_disable = counters_disable,
	.add = counter_add,
	.del = counter_del,
	.start = counter_start,
	.stop = counter_stop,
	.read = counter_read,
};

static const struct pmu tracer_template = {
	.task_ctx_nr = perf_sw_context,
#ifdef PERF_PMU_CAP_AUX_PAUSE
	.capabilities = PERF_PMU_CAP_ITRACE | PERF_PMU_CAP_AUX_PAUSE,
#else
	.capabilities = PERF_PMU_CAP_ITRACE,
#endif
	.event_init = tracer_init,
	.add = tracer_add,
	.del = tracer_del,
	.start = tracer_start,
	.stop = tracer_stop,
	.read = tracer_read,
	.setup_aux = tracer_setup_aux,
	.free_aux = tracer_free_aux,
	.snapshot_aux = tracer_snapshot,
	.aux_output_match = tracer_takes_output,
	.nr_addr_filters = 1,
	.addr_filters_validate = tracer_validate_filters,
	.addr_filters_sync = tracer_sync_filters,
};

static struct pmu counter_pmu, tracer_pmu, exclusive_pmu;

static bool lacks_counters(void)
{
#ifdef CONFIG_X86
	struct x86_pmu_capability real;

	perf_get_x86_pmu_capability(&real);
	return !real.num_counters_gp;
#else
	return false;
#endif
}

static int plug(void)
{
	counter_pmu = counter_template;
	tracer_pmu = exclusive_pmu = tracer_template;
	exclusive_pmu.capabilities |= PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_AUX_NO_SG;
	return perf_pmu_register(&tracer_pmu, "test_aux", -1)		    ?:
		       perf_pmu_register(&exclusive_pmu, "test_exclusive", -1) ?:
		       lacks_counters() ? perf_pmu_register(&counter_pmu, "cpu", PERF_TYPE_RAW)
					: 0;
}

/* Before "perf: Make perf_pmu_unregister() useable", a PMU with events must stay. */
static int replug(void)
{
	static DEFINE_MUTEX(lock);

	if (LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0))
		return -EOPNOTSUPP;
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	guard(mutex)(&lock);
	perf_pmu_unregister(&tracer_pmu);
	perf_pmu_unregister(&exclusive_pmu);
	if (lacks_counters())
		perf_pmu_unregister(&counter_pmu);
	return plug();
}

static long test_pmu_ioctl(struct file *file, unsigned int request, unsigned long address)
{
	if (request != PULSE)
		return request == REPLUG ? replug() : -ENOTTY;
	pulse(address);
	return 0;
}

static int __init test_pmu_init(void)
{
	static const struct proc_ops operations = { .proc_ioctl = test_pmu_ioctl };

	proc_create("test_pmu", 0444, NULL, &operations);
	return plug();
}
late_initcall(test_pmu_init);
