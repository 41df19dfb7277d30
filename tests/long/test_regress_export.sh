#!/bin/bash
# The whole corpus as kselftests: each builds, and none that runs by default fails on a stock kernel.
set -u

"$PERFIDY_BUILD/tests/guest/test_regress_export" 6.12 x86_64 &&
	"$PERFIDY_BUILD/tests/guest/test_regress_export" 6.12 arm64
