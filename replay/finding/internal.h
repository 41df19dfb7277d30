/* The parts of report.txt. */
#pragma once

#include "base/prose.h"
#include "replay/finding/finding.h"
#include "replay/finding/saved_report.h"

/* A label and a value, wrapped. */
void finding_add_field(struct text *out, const char *label, const char *value);

/* The fields about the kernel's build, its configuration and the machine. */
void finding_report_setup(const struct finding *finding, const struct target *target,
			  struct text *out);
/* All of the configuration, or nothing if it is unknown. */
void finding_add_config(const struct finding *finding, const struct target *target,
			struct text *out);

/* The fields `expected`, `seen` and `where`. */
void finding_report_numbers(const struct failure *failure, struct text *out);

/* The commands that reproduce it. `folder` is the finding's, or NULL. */
void finding_report_commands(const struct finding *finding, const struct target *target,
			     const char *folder, struct text *out);

void finding_report_for(const struct finding *finding, const struct target *target,
			const char *folder, struct text *out);

static inline const struct text *finding_console(const struct finding *finding)
{
	return finding->best.console.length ? &finding->best.console : &finding->original.console;
}
