// SPDX-License-Identifier: GPL-2.0-only
/* The end of the mutated core.c. A mutant is chosen as a planted fault is. */
#include <linux/debugfs.h>
#include <linux/moduleparam.h>

static const char *const mutant_names[] = { MUTANT_NAMES "none" };
static unsigned int mutant __read_mostly = ARRAY_SIZE(mutant_names) - 1;
/* Since the boot. Two CPUs may lose a count, but never all. */
static u32 mutants_reached[ARRAY_SIZE(mutant_names) - 1];

noinline notrace __no_sanitize_coverage _Bool mutant_is_on(unsigned int number)
{
	data_race(mutants_reached[number]++);
	return READ_ONCE(mutant) == number;
}

static int set_mutant(const char *name, const struct kernel_param *param)
{
	int index = sysfs_match_string(mutant_names, name);

	if (index < 0)
		return -EINVAL;
	WRITE_ONCE(mutant, index);
	return 0;
}

static int get_mutant(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", mutant_names[READ_ONCE(mutant)]);
}

static char *mutant_list = "those in mutants.json";

#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "planted."
module_param_call(fault, set_mutant, get_mutant, NULL, 0644);
module_param_named(names, mutant_list, charp, 0444);

static int __init show_mutants_reached(void)
{
	static struct debugfs_blob_wrapper blob = { mutants_reached, sizeof(mutants_reached) };

	debugfs_create_blob("mutants", 0444, NULL, &blob);
	return 0;
}
late_initcall(show_mutants_reached);
