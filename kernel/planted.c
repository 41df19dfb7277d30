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

bool planted_faults[PLANTED_FAULTS] __read_mostly;
bool planted_fixes[PLANTED_FIXES] __read_mostly;

static const char *const fault_names[] = {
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
static unsigned int selections;

void planted_hang(void)
{
	unsigned int before = READ_ONCE(selections);

	wait_event(fault_changed, READ_ONCE(selections) != before);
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

static bool is_listed(const char *list, const char *word)
{
	size_t length;

	do {
		length = strcspn(list, ",\n");
		if (strlen(word) == length && !strncmp(list, word, length))
			return true;
		list += length;
	} while (*list++ == ',');
	return false;
}

/* The command line is read before there is an allocator, so the list is not copied. */
static int set_switches(bool *switches, const char *const *names, size_t count, const char *list)
{
	size_t words = 1, known = is_listed(list, "none");

	for (const char *at = list; *at; at++)
		words += *at == ',';
	for (size_t i = 0; i < count; i++)
		known += is_listed(list, names[i]);
	if (known != words)
		return -EINVAL;
	for (size_t i = 0; i < count; i++)
		WRITE_ONCE(switches[i], is_listed(list, names[i]));
	return 0;
}

static int get_switches(const bool *switches, const char *const *names, size_t count, char *buffer)
{
	int length = 0;

	for (size_t i = 0; i < count; i++)
		if (switches[i])
			length += sysfs_emit_at(buffer, length, "%s%s", length ? "," : "", names[i]);
	return length + sysfs_emit_at(buffer, length, "%s\n", length ? "" : "none");
}

static int set_fault(const char *list, const struct kernel_param *param)
{
	if (set_switches(planted_faults, fault_names, PLANTED_FAULTS, list))
		return -EINVAL;
	forget_process();
	WRITE_ONCE(selections, selections + 1);
	wake_up_all(&fault_changed);
	return 0;
}

static int get_fault(char *buffer, const struct kernel_param *param)
{
	return get_switches(planted_faults, fault_names, PLANTED_FAULTS, buffer);
}

static int set_names(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

static int get_names(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	for (size_t i = 0; i < PLANTED_FAULTS; i++)
		length += sysfs_emit_at(buffer, length, "%s\n", fault_names[i]);
	return length;
}

static int set_fixes(const char *list, const struct kernel_param *param)
{
	if (!is_listed(list, "all"))
		return set_switches(planted_fixes, fix_names, PLANTED_FIXES, list);
	memset(planted_fixes, true, sizeof(planted_fixes));
	return 0;
}

static int get_fixes(char *buffer, const struct kernel_param *param)
{
	return get_switches(planted_fixes, fix_names, PLANTED_FIXES, buffer);
}

module_param_call(fault, set_fault, get_fault, NULL, 0644);
module_param_call(names, set_names, get_names, NULL, 0444);
module_param_call(fixes, set_fixes, get_fixes, NULL, 0644);
