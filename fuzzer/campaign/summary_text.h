/* The closing summary: summary.json for people. */
#pragma once

#include "fuzzer/campaign/workspace.h"
#include "fuzzer/options.h"
#include "fuzzer/profile/closing.h"
#include "replay/json/paths.h"

void summary_print(const json_t *summary, const struct options *options,
		   const struct workspace *workspace, struct text *out);
/* The short list, with `more` on it. */
void summary_print_closing(const json_t *summary, const struct features *profile,
			   const struct closing *more, struct text *out);
