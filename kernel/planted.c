// SPDX-License-Identifier: GPL-2.0
/* The switch for the planted faults: planted.fault and planted.names. */
#include <linux/moduleparam.h>
#include <linux/pid.h>
#include <linux/planted.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/wait.h>

enum planted_fault planted_fault __read_mostly;

static const char *const fault_names[] = {
	"none",
#define PLANTED(symbol, name) name,
#include <linux/planted_list.h>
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

module_param_call(fault, set_fault, get_fault, NULL, 0644);
module_param_call(names, set_names, get_names, NULL, 0444);
