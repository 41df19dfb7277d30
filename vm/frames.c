#include "vm/frames.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Shell patterns, matched against a name without its leading underscores. */
/* clang-format off */
static const char *const machinery[] = {
	/* reporting */
	"dump_stack*", "dump_backtrace*", "show_stack", "show_regs", "show_trace*", "panic", "vpanic",
	"warn", "warn_*", "report_bug", "handle_bug", "die", "die_*", "oops_*", "print_*", "printk",
	"vprintk*", "sched_show_task", "nmi_*", "check_panic_on_warn", "stack_chk_fail",
	/* sanitizers and other checks */
	"kasan_*", "asan_*", "kcsan_*", "tsan_*", "kmsan_*", "msan_*", "kfence_*", "ubsan_*",
	"sanitizer_cov_*", "check_kcov_mode", "write_comp_data", "check_memory_region*",
	"instrument_*", "might_*", "schedule_bug", "schedule_debug", "check_preemption_disabled",
	"debug_*", "refcount_*", "list_*_valid*", "fortify_*", "usercopy_*", "spin_bug", "spin_dump",
	"perf_assert_*",
	/* locks, and the lock checker */
	"lockdep_*", "lock_acquire*", "lock_release", "lock_is_held*", "mark_lock*", "mark_usage",
	"mark_held_locks", "valid_state", "validate_chain", "check_noncircular", "check_prev*_add",
	"check_deadlock", "register_lock_class", "trace_hardirqs_*", "raw_spin_*", "raw_read_*",
	"raw_write_*", "do_raw_*", "*queued_spin_lock*", "mutex_*", "rt_mutex_*", "rwsem_*",
	"down_read*", "down_write*", "up_read", "up_write", "preempt_count_*",
	/* waiting */
	"schedule", "schedule_timeout*", "schedule_preempt_disabled", "schedule_hrtimeout*",
	"io_schedule*", "preempt_schedule*", "cond_resched", "context_switch", "switch_to*",
	"wait_for_common", "wait_for_completion*", "do_wait_for_common", "msleep*", "delay*",
	"udelay", "const_udelay",
	/* helpers that fail for their caller's mistake */
	"memcpy*", "memmove*", "memset*", "memcmp", "strlen", "strnlen", "strcmp", "strncmp",
	"strscpy", "kfree", "kmem_cache_free", "slab_free*",
	/* exceptions, and the timer interrupt that notices a hang */
	"asm_*", "exc_*", "do_trap", "do_error_trap", "page_fault_oops", "sysvec_*", "irqentry_*",
	"irq_exit*", "watchdog_timer_fn",
};

static const char *const entries[] = {
	"entry_*", "do_syscall_*", "x64_sys_*", "arm64_sys_*", "se_sys_*", "ksys_*", "vfs_*",
	"invoke_syscall", "do_el0_*", "el0*", "ret_from_fork*", "kthread", "worker_thread",
	"process_one_work", "process_scheduled_works", "smpboot_thread_fn", "syscall_exit_*",
	"exit_to_user_mode*", "task_work_run", "fput",
};
/* clang-format on */

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
	name += strspn(name, "_");
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return false;
}

/* Skips "<4>", "[   12.345678]" and "[  T123]". */
static const char *after_prefixes(const char *line)
{
	while (*line == '<' || *line == '[') {
		size_t length = 1 + strspn(line + 1, " .0123456789TC");

		if (line[length] != (*line == '<' ? '>' : ']'))
			break;
		line += length + 1;
	}
	return line + strspn(line, " ");
}

bool log_next_line(struct log_reader *reader)
{
	size_t length = 0;

	if (reader->position >= reader->length)
		return false;
	while (reader->position < reader->length) {
		char byte = reader->text[reader->position++];

		if (byte == '\n')
			break;
		if (byte != '\r' && length < sizeof(reader->line) - 1)
			reader->line[length++] = (char)(byte >= ' ' && byte <= '~' ? byte : ' ');
	}
	reader->line[length] = '\0';

	const char *content = after_prefixes(reader->line);
	memmove(reader->line, content, strlen(content) + 1);
	return true;
}

void frames_copy_name(const char *start, char name[FUNCTION_NAME_SIZE])
{
	snprintf(name, FUNCTION_NAME_SIZE, "%.*s", (int)strspn(start, NAME_CHARACTERS), start);
}

bool frames_suspect(const char *line, char name[FUNCTION_NAME_SIZE])
{
	const char *start = strstr(line, "+0x");

	/* Lockdep's history of interrupt states is no part of the stack. */
	if (!start || strstr(line, "irqs last "))
		return false;
	while (start > line && strchr(NAME_CHARACTERS ".", start[-1]))
		start--;
	frames_copy_name(start, name);
	return *name && !matches_any(name, machinery, ARRAY_SIZE(machinery));
}

bool frames_is_entry(const char *name)
{
	return matches_any(name, entries, ARRAY_SIZE(entries));
}
