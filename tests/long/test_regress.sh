#!/bin/bash
# What takes `perfidy regress` too long for every change: a hang, and a bug that comes now and then.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

check "a hang fails the run" regress 1 junit --fault crash-hang faults/crash-hang oracles/count.exact
check "and only its own test" parsed_as "fail faults/crash-hang" "pass oracles/count.exact"

bisect=("$PERFIDY" regress --bisect faults/crash-race)
check "--bisect repeats a race until it shows" exits 1 "${bisect[@]}" --fault crash-race
check "and calls a kernel good" exits 0 "${bisect[@]}" --fault none
check "only after enough runs for its rate" grep -q "did not show in 256 runs" output
check "a skip cannot be tested" exits 125 "$PERFIDY" regress --bisect oracles/pmu.group --arch x86_64
check "a race is replayed on the baseline until it shows" \
	regress 0 ktap --fault crash-race --baseline-fault crash-race faults/crash-race
