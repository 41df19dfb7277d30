#!/bin/bash
# The whole corpus as kselftests: each builds, and on a stock kernel only known bugs fail them.
set -u
# shellcheck source=kernel/releases
. "$PERFIDY_SOURCE/kernel/releases"

"$PERFIDY_BUILD/tests/guest/test_regress_export" "$DEFAULT_SERIES" x86_64
"$PERFIDY_BUILD/tests/guest/test_regress_export" "$DEFAULT_SERIES" arm64
