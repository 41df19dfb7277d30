// SPDX-License-Identifier: GPL-2.0-only
/* The end of the mutated core.c. A mutant is chosen as a planted fault is. */
#include <linux/debugfs.h>
#include <linux/moduleparam.h>

static const char *const mutant_names[] = { MUTANT_NAMES "none" };
static char mutants_chosen[1024] = "none";
volatile _Bool mutants_on[ARRAY_SIZE(mutant_names)];
unsigned int mutants_reached[ARRAY_SIZE(mutant_names) - 1];

/* Several may be on at once, with commas between them. */
static int set_mutant(const char *names, const struct kernel_param *param)
{
	static char copy[sizeof(mutants_chosen)];
	char *rest = copy, *name;

	if (strscpy(copy, names, sizeof(copy)) < 0)
		return -EINVAL;
	while ((name = strsep(&rest, ",")))
		if (sysfs_match_string(mutant_names, name) < 0)
			return -EINVAL;
	for (size_t i = 0; i < ARRAY_SIZE(mutant_names); i++)
		mutants_on[i] = strstr(names, mutant_names[i]);
	strscpy(mutants_chosen, names, sizeof(mutants_chosen));
	return 0;
}

static int get_mutant(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", strim(mutants_chosen));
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
