// SPDX-License-Identifier: GPL-2.0
/* The switches for the planted faults and the trial fixes: planted.fault, .names and .fixes. */
#include <linux/moduleparam.h>
#include <linux/pid.h>
#include <linux/planted.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/wait.h>

enum planted_fault planted_fault __read_mostly;
bool planted_fixes[PLANTED_FIXES] __read_mostly;

static const char *const fault_names[] = {
	"none",
#define PLANTED(symbol, name) name,
#include <linux/planted_list.h>
#undef PLANTED
};

static const char *const fix_names[] = {
#define PLANTED(symbol, name) name,
#include <linux/planted_fixes.h>
#undef PLANTED
};

static DECLARE_WAIT_QUEUE_HEAD(fault_changed);

void planted_hang(void)
{
	enum planted_fault cause = READ_ONCE(planted_fault);

	wait_event(fault_changed, cause == PLANTED_none || !planted_is_on(cause));
}

static DEFINE_SPINLOCK(process_lock);
static struct pid *process;

void planted_remember_process(void)
{
	guard(spinlock)(&process_lock);

	if (!process)
		process = get_pid(task_tgid(current));
}

bool planted_process_has_gone(void)
{
	guard(spinlock)(&process_lock);
	guard(rcu)();
	struct task_struct *task = pid_task(process, PIDTYPE_TGID);

	return process && (!task || READ_ONCE(task->exit_state));
}

static void forget_process(void)
{
	guard(spinlock)(&process_lock);

	put_pid(process);
	process = NULL;
}

static int set_fault(const char *name, const struct kernel_param *param)
{
	int index = sysfs_match_string(fault_names, name);

	if (index < 0)
		return -EINVAL;
	WRITE_ONCE(planted_fault, index);
	forget_process();
	wake_up_all(&fault_changed);
	return 0;
}

static int get_fault(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", fault_names[READ_ONCE(planted_fault)]);
}

static int set_names(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

static int get_names(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	for (size_t i = PLANTED_none + 1; i < ARRAY_SIZE(fault_names); i++)
		length += sysfs_emit_at(buffer, length, "%s\n", fault_names[i]);
	return length;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && !strncmp(text, word, length);
}

/* The command line is read before there is an allocator, so the list is not copied. */
static int set_fixes(const char *list, const struct kernel_param *param)
{
	bool wanted[PLANTED_FIXES] = {};

	do {
		size_t length = strcspn(list, ",\n");
		bool is_known = is_word(list, length, "none");

		for (int fix = 0; fix < PLANTED_FIXES; fix++)
			if (is_word(list, length, "all") || is_word(list, length, fix_names[fix]))
				is_known = wanted[fix] = true;
		if (!is_known)
			return -EINVAL;
		list += length;
	} while (*list++ == ',');

	for (int fix = 0; fix < PLANTED_FIXES; fix++)
		WRITE_ONCE(planted_fixes[fix], wanted[fix]);
	return 0;
}

static int get_fixes(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	for (int fix = 0; fix < PLANTED_FIXES; fix++)
		if (planted_fix_is_on(fix))
			length += sysfs_emit_at(buffer, length, "%s%s", length ? "," : "",
						fix_names[fix]);
	return length + sysfs_emit_at(buffer, length, "%s\n", length ? "" : "none");
}

module_param_call(fault, set_fault, get_fault, NULL, 0644);
module_param_call(names, set_names, get_names, NULL, 0444);
module_param_call(fixes, set_fixes, get_fixes, NULL, 0644);
