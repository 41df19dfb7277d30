#!/bin/bash
# Takes four planted faults from a campaign to a compiled reproducer.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

is_complete() {
	local file

	for file in report.txt program.txt original.txt repro.c console.log; do
		[[ -s $1/$file ]] || return
	done
}

for fault in stopped-task-time period-deferred sample-times-zero crash-warn; do
	campaign=$scratch/$fault
	check "$fault is found" exits 1 "$PERFIDY" fuzz --fault "$fault" --seed 1 --jobs 1 \
		--programs 20000 --stop-on-finding --out "$campaign" || continue
	finding=$campaign/findings/$(first_finding "$campaign" name)

	check "$fault is minimized to at most 15 operations" has_one_small_finding "$campaign"
	check "$fault has all its files" is_complete "$finding"
	check "$fault: repro.c fails with the fault and passes without" \
		reproduces_only_with "$fault" "$campaign"
	if [[ $fault != crash-* ]]; then
		check "$fault: the stored trace fails again" exits 1 "$PERFIDY" run "$finding/trace.txt"
	fi
done
