#!/bin/bash
# perfidy diff: a planted fault, a kernel against itself, missing features and crashes.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

campaign=$scratch/fault
if check "period-deferred differs from no fault" exits 1 "$PERFIDY" diff --fault period-deferred \
	--other-fault none --only period --seed 1 --programs 3000 --stop-on-finding --out "$campaign"; then
	check "it is new, and minimized" summary_has "$campaign" \
		'.findings[0] | .label == "new" and .baseline.answer == "passes" and .operations > 0 and .operations <= 15'
	check "repro.c fails on the first kernel and passes on the other" \
		reproduces_only_with period-deferred "$campaign"
fi

campaign=$scratch/itself
check "a kernel does not differ from itself" \
	exits 0 "$PERFIDY" diff --fault none --seed 1 --programs 100 --out "$campaign"
check "though every topic was compared" summary_has "$campaign" \
	'.unconfirmed == [] and .diff.explained == {} and ([.diff.compared[]] | min) > 0'

# One kernel has a single CPU, and both have the fault that the last program meets.
printf 'perfidy program 1\nt0: move 1\n' >"$scratch/move.txt"
printf 'perfidy program 1\nt0: open e0 dummy cpu=1\n' >"$scratch/cpu.txt"
campaign=$scratch/given
check "named programs are compared" exits 0 "$PERFIDY" diff --fault crash-warn \
	--other-append nr_cpus=1 --jobs 1 --out "$campaign" "$scratch/move.txt" "$scratch/cpu.txt" \
	"$PERFIDY_SOURCE/corpus/faults/crash-warn.txt"
check "missing features and a crash of both are set apart" summary_has "$campaign" \
	'.diff | .explained == {"second-cpu": 1, "cpus": 1} and .shared_crashes == 1'

# The first kernel miscounts, and the other crashes later in the same program.
{ cat "$PERFIDY_SOURCE/corpus/faults/crash-warn.txt" && printf 't0: open e9 breakpoint sample_period=100\nt0: write 5\nt0: period e9 50\nt0: read e9\n'; } >"$scratch/both.txt"
check "a crash of the other kernel hides no failure of the first" exits 1 "$PERFIDY" diff \
	--fault period-clears-count --other-fault crash-warn --jobs 1 --out "$scratch/both" "$scratch/both.txt"
check "and both reproducers show theirs" summary_has "$scratch/both" \
	'[.findings[] | select(.reproducer_rate.shown > 0).label] | sort == ["fixed", "new"]'
