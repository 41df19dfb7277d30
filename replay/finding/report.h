/* report.txt: finding.json as plain ASCII that can be pasted into an email. */
#pragma once

#include "replay/json/paths.h"

enum {
	LABEL_WIDTH = 12
};

void finding_report(const json_t *finding, struct text *out);
/* What the baseline did, as a sentence with no subject. */
void finding_print_answer(const json_t *finding, struct text *out);
