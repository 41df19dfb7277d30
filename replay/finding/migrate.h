/* The first release wrote no finding.json. Its facts are taken from report.txt. */
#pragma once

#include "replay/json/paths.h"

/* As much of one as report.txt, seen.json and entry.json tell. They may be damaged, or missing. */
json_t *finding_migrate(const char *folder);
