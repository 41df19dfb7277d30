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

# As time would have left it: with the original program, and marked in the folder and the state.
leave_unfinished() {
	local file

	"$PERFIDY" run --fault "$fault" --out "$scratch/traces" "$finding/original.txt" >/dev/null
	cp "$scratch/traces/original.trace" "$finding/trace.txt" &&
		cp "$finding/original.txt" "$finding/program.txt" || return
	for file in "$finding/finding.json" "$campaign/state.json"; do
		jq '(.. | select(.minimized?)) |= (.minimized = false | .operations = .original_operations) |
			(.details | select(.)).cut_short = true' "$file" >"$scratch/edited" &&
			mv "$scratch/edited" "$file" || return
	done
}

comes_back_to_it() {
	leave_unfinished && cp "$finding/original.txt" "$scratch/original" &&
		exits 1 "$PERFIDY" fuzz --fault "$fault" --jobs 1 --programs 1 --out "$campaign" &&
		has_one_small_finding "$campaign" && summary_has "$campaign" '.findings[0].minimized' &&
		grep -q ', minimized$' "$finding/report.txt" &&
		! cmp -s "$finding/program.txt" "$scratch/original" &&
		cmp "$finding/original.txt" "$scratch/original"
}

fault=period-deferred
campaign=$scratch/$fault
finding=$campaign/findings/$(first_finding "$campaign" name)
check "a resumed campaign comes back to an unfinished finding" comes_back_to_it
