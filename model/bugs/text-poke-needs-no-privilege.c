#include "model/hook.h"

static bool overlook_text_poke(struct scene *scene)
{
	return bug_denies(scene, GUARDS_TEXT_POKE);
}

const struct known_bug text_poke_needs_no_privilege = {
	.name = "text-poke-needs-no-privilege",
	.symptom =
		"at perf_event_paranoid 2, an unprivileged task may ask for the kernel's text_poke records",
	.cause =
		"perf_event_open() asks perf_allow_kernel() about exclude_kernel, and not about text_poke",
	.releases = { .has = "5.10.223 6.1.170 6.12.43 6.12.111 6.16.3 6.17.13 6.18.15 6.19.6 "
			     "7.0.4 7.1.13 7.2.6",
		      .lacks = "6.1.195 6.12.113 6.12.122 7.2.13 7.3.8",
		      .fixed_in = "7.3" },
	.fix = { NULL, "perf: Require kernel access for text poke events" },
	.notes = "We have shown that the open succeeds, and no more.",
	.on = { [ON_QUESTION] = overlook_text_poke },
};
