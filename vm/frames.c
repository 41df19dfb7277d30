#include "vm/frames.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "vm/klog.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Shell patterns, matched against a name without its leading underscores. */
/* clang-format off */
static const char *const machinery[] = {
	/* reporting */
	"dump_stack*", "dump_backtrace*", "show_stack", "show_regs", "show_trace*", "panic", "vpanic",
	"warn", "warn_*", "report_bug*", "handle_bug", "die", "die_*", "oops_*", "print_*", "printk",
	"vprintk*", "sched_show_task", "nmi_*", "check_panic_on_warn", "stack_chk_fail",
	"dump_cpu_task", "rcu_dump_cpu_stacks", "rcu_sched_clock_irq", "rcu_pending", "check_cpu_stall",
	"watchdog_*", "ex_handler_*", "fixup_exception", "bug_handler", "bug_brk_handler",
	"cfi_brk_handler", "WARN_trap", "SCT__WARN_trap", "panic_*", "sys_info", "hung_task_info",
	"cpumask_backtrace",
	/* sanitizers and other checks */
	"kasan_*", "asan_*", "kcsan_*", "tsan_*", "kmsan_*", "msan_*", "kfence_*", "ubsan_*",
	"sanitizer_cov_*", "check_kcov_mode", "write_comp_data", "check_memory_region*",
	"instrument_*", "might_*", "schedule_bug", "schedule_debug", "check_preemption_disabled",
	"debug_*", "refcount_*", "list_*_valid*", "fortify_*", "usercopy_*", "spin_bug", "spin_dump",
	"perf_assert_*", "cant_sleep", "cant_migrate", "this_cpu_preempt_check", "check_slab*",
	"check_object*", "check_heap_object", "check_bytes_and_report", "object_err", "slab_err",
	"slab_bug", "free_debug_processing", "free_to_partial_list", "bad_page", "rwlock_bug",
	/* locks, and the lock checker */
	"lockdep_*", "lock_acquire*", "lock_release", "lock_is_held*", "mark_lock*", "mark_usage",
	"mark_held_locks", "valid_state", "validate_chain", "check_noncircular", "check_prev*_add",
	"check_deadlock", "register_lock_class", "trace_hardirqs_*", "raw_spin_*", "raw_read_*",
	"raw_write_*", "do_raw_*", "*queued_spin_lock*", "mutex_*", "rt_mutex_*", "rwsem_*",
	"down_read*", "down_write*", "up_read", "up_write", "preempt_count_*",
	"lock_downgrade", "lock_sync", "lock_contended", "lock_set_class", "lock_*pin_lock",
	"check_irq_usage", "check_wait_context", "assign_lock_key", "look_up_lock_class",
	"reacquire_held_locks", "rcu_read_*lock*", "rcu_note_context_switch", "percpu_down_*",
	"percpu_up_*", "percpu_rwsem_*", "rt_spin_*", "fs_reclaim_acquire", "osq_lock",
	"perf_event_ctx_lock*", "rt_read_*", "rt_write_*", "rtlock_*", "rwbase_*",
	"task_blocks_on_rt_mutex", "try_to_take_rt_mutex",
	/* waiting */
	"schedule", "schedule_timeout*", "schedule_preempt_disabled", "schedule_hrtimeout*",
	"io_schedule*", "preempt_schedule*", "cond_resched", "context_switch", "switch_to*",
	"wait_for_common", "wait_for_completion*", "do_wait_for_common", "msleep*", "delay*",
	"udelay", "const_udelay", "synchronize_*rcu*", "wait_rcu_gp", "schedule_rtlock",
	"dynamic_*_resched", "dynamic_preempt_*",
	/* helpers that fail for their caller's mistake */
	"memcpy*", "memmove*", "memset*", "memcmp", "strlen", "strnlen", "strcmp", "strncmp",
	"strscpy", "kfree", "kmem_cache_free", "slab_free*", "kvfree", "poison_slab_object",
	"native_read_msr*", "native_write_msr*",
	/* exceptions, and the timer interrupt that notices a hang */
	"asm_*", "exc_*", "do_trap", "do_error_trap", "page_fault_oops", "sysvec_*", "irqentry_*",
	"irq_exit*", "update_process_times", "tick_nohz_handler", "tick_sched_*", "default_do_nmi",
	"end_repeat_nmi", "do_user_addr_fault", "do_kern_addr_fault", "bad_area*",
	"kernelmode_fixup_or_oops", "handle_page_fault", "handle_invalid_op", "handle_stack_overflow",
	"do_kernel_fault", "call_break_hook", "brk_handler", "el1*", "call_on_irq_stack",
	"do_interrupt_handler", "call_el1_break_hook", "do_el1_*", "arm64_*_kernel_mode*",
	"arm64_*_el1_dbg", "*_irqentry_exit_cond_resched",
};

static const char *const entries[] = {
	"entry_*", "do_syscall_*", "x64_sys_*", "arm64_sys_*", "se_sys_*", "ksys_*", "vfs_*",
	"invoke_syscall", "do_el0_*", "el0*", "ret_from_fork*", "kthread", "worker_thread",
	"process_one_work", "process_scheduled_works", "smpboot_thread_fn", "syscall_exit_*",
	"exit_to_user_mode*", "task_work_run", "fput", "do_notify_resume", "common_startup_64",
	"secondary_startup_64*", "secondary_switched", "primary_switched",
	"arm64_*_user_mode", "ia32_sys_*", "do_exit", "do_group_exit", "make_task_dead", "exit_files",
	"put_files_struct", "exit_task_work", "get_signal", "*do_signal*", "retint_*", "ret_to_user",
	"*_exit_to_user*", "syscall_return_*", "int_signal", "work_pending", "system_call_*",
	"resume_user_mode_work", "fput_*",
};

static const char *const perfs[] = {
	"perf_*", "*_perf_*", "*pmu_*", "*hw_breakpoint*", "*uprobe*", "event_function*",
};
/* clang-format on */

void frames_copy_name(const char *start, char name[FUNCTION_NAME_SIZE])
{
	snprintf(name, FUNCTION_NAME_SIZE, "%.*s", (int)strspn(start, NAME_CHARACTERS), start);
}

/* The space before "(file.c:12", or NULL. */
static const char *find_source_line(const char *line)
{
	static const char *const endings[] = { ".c:", ".h:", ".S:", ".rs:", "??:" };

	for (const char *at = line; (at = strstr(at, " (")); at++) {
		const char *colon = at + 2 + strcspn(at + 2, " :)");

		for_each_in_array(ending, endings) {
			size_t length = strlen(*ending);

			if ((size_t)(colon - at) > length &&
			    starts_with(colon + 1 - length, *ending))
				return at;
		}
	}
	return NULL;
}

const char *frames_find(const char *line)
{
	const char *start = strstr(line, "+0x") ?: find_source_line(line);

	if (!start)
		return NULL;
	while (start > line && strchr(NAME_CHARACTERS ".", start[-1]))
		start--;
	return isalpha((unsigned char)*start) || *start == '_' ? start : NULL;
}

bool frames_is_bare_name(const char *line)
{
	return (islower((unsigned char)*line) || *line == '_') && !ends_with(line, ".") &&
	       !line[strspn(line, NAME_CHARACTERS ".")];
}

bool frames_is_machinery(const char *name)
{
	return klog_matches_any(name + strspn(name, "_"), machinery, ARRAY_SIZE(machinery));
}

bool frames_is_perf(const char *name)
{
	return !frames_is_entry(name) &&
	       klog_matches_any(name + strspn(name, "_"), perfs, ARRAY_SIZE(perfs));
}

bool frames_is_entry(const char *name)
{
	return klog_matches_any(name + strspn(name, "_"), entries, ARRAY_SIZE(entries));
}
