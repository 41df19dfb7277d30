#!/bin/bash
# fuzz --focus, on the fault kernel's blocks.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

focus=("$PERFIDY" fuzz --seed 1 --jobs 1 --programs 40 --focus)

expect "a kernel without coverage is refused" 2 "needs a kernel with KCOV" "${focus[@]}" core.c
expect "so is a name that the kernel lacks" 2 'no code with KCOV in "perf_nothing"' \
	"${focus[@]}" perf_poll,perf_nothing --fault none
# It is called back from RCU, mostly when the task that closed the event is gone.
expect "code outside the programs' tasks is seen" 0 "focus       this run reached" \
	"${focus[@]}" free_event_rcu --fault none --out aimed
check "and counted" grep -q 'reached [1-9][0-9]* of' output
