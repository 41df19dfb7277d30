/* What becomes of a test's failures: --out saves them, and the results keep private ones back. */
#pragma once

#include "fuzzer/regress/regress.h"

/* `baseline` may be NULL. */
void evidence_handle(const struct regression *regression, const struct trial *trial,
		     const struct trial *baseline, struct test_result *result);
