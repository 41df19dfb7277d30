#!/bin/bash
# A kernel without a trial fix fails a campaign against a baseline with it. FIXES names those to try.
set -u
# shellcheck source=tests/support/gate.sh
. "$PERFIDY_SOURCE/tests/support/gate.sh"

for bug in ${FIXES:-no-read-at-exit reset-keeps-dead-children member-starts-late \
	cgroup-clock-starts-stale sleeping-context-warns}; do
	check "$bug: the lost fix is the one finding" loses_fix "$bug" || continue
	check "$bug: its reproducer shows it" \
		exits 0 jq -e '.findings[0].reproducer_rate.shown > 0' "$scratch/$bug/summary.json"
done
check "with the same fixes on both, nothing is new or fixed" \
	gate 0 same --append planted.fixes=all --baseline-append planted.fixes=all
check "and the witnesses tell of those bugs" summary_has "$scratch/same" \
	'.fixed == [] and .profile.lacks - .profile.baseline_lacks == [] and (.profile.lacks | length) > 20'
