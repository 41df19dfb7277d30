#include "model/hook.h"

static bool overlook_offset(struct scene *scene)
{
	return is_arm64(scene->model->features) && bug_denies(scene, REFUSES_ASTRIDE);
}

const struct known_bug watchpoint_spans_words = {
	.name = "watchpoint-spans-words",
	.symptom = "on arm64, a watchpoint may be opened on bytes of two words",
	.cause =
		"hw_breakpoint_arch_parse() shifts the byte mask by the offset, and loses what passes the word",
	.releases = { .has = "6.12.96 6.18.15",
		      .lacks = "6.1.197 6.12.100 6.12.122 7.3.11",
		      .fixed_in = "7.3" },
	.fix = { "4cc70f75853b",
		 "arm64/hw_breakpoint: reject unaligned watchpoints that would truncate BAS" },
	.notes = "We learnt of it from its fix.",
	.on = { [ON_QUESTION] = overlook_offset },
};
