#!/bin/bash
# fuzz, regress and diff say the same about two kernels, both ways round.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

bug=orphan-gains-time
fix=planted.fixes=$bug
fault=period-clears-count

# says STATUS LIST COMMAND...: what is new, back and fixed, in one line, matches that pattern.
says() {
	local status=$1 wanted=$2 list

	shift 2
	rm -rf "$scratch/out"
	exits "$status" "$PERFIDY" "$@" --jobs 1 --out "$scratch/out" || return
	list=$(sed 's/^# //' "$scratch/output" | sed -n '/^new  *[0-9]*$/,/^already there/p' | xargs -d '\n' | tr -s ' ')
	[[ $list =~ ^$wanted\ already\ there ]] && tail -n 20 "$scratch/output" | grep -q 'not checked' && return
	echo "# $list"
	return 1
}

report_has() {
	cat "$scratch"/out/findings/*/report.txt | xargs -d '\n' | tr -s ' ' | grep -q "$1"
}

back="new 0 back 1 $bug: The baseline does not have it.* fixed 0"
check "fuzz: a fix that was lost" says 1 "$back" fuzz --fault none --baseline-append $fix --seed 1 --programs 1
check "its report says what the baseline did" report_has "baseline .*$fix, did not show it in"
check "regress agrees" says 1 "$back" regress --fault none --baseline-append $fix known/$bug
check "diff agrees" says 1 "$back" diff --fault none --other-append $fix --seed 1 --programs 1

fixed="new 0 back 0 fixed 1 $bug"
check "fuzz: a fix" says 0 "$fixed" fuzz --fault none --append $fix --baseline-append '' --seed 1 --programs 1
check "regress agrees" says 0 "$fixed" regress --fault none --append $fix --baseline-append '' known/$bug
check "diff agrees" says 0 "$fixed" diff --fault none --append $fix --other-append '' --seed 1 --programs 1

# No record knows of a planted fault.
program=$PERFIDY_SOURCE/corpus/faults/$fault.txt
title="period.update: [a-z ]*"
new="new 1 $title back 0 fixed 0"
check "regress: a new bug" says 1 "$new" regress --fault $fault --baseline-fault none "$program"
check "diff agrees" says 1 "$new" diff --fault $fault --other-fault none "$program"
check "and says which side breaks the promise" report_has "breaks period.update, and the other keeps it.* fault $fault "

fixed="new 0 back 0 fixed 1 $title"
check "fuzz: a fix for it" says 0 "$fixed" fuzz --fault none --baseline-fault $fault --seed 1 --programs 1
check "regress agrees" says 0 "$fixed" regress --fault none --baseline-fault $fault "$program"
check "diff agrees" says 0 "$fixed" diff --fault none --other-fault $fault "$program"
check "and words it as a fix" report_has "^diff: fixed: $title"
check "its repro.c fails on the kernel that has the bug" reproduces_only_with $fault "$scratch/out"
check "report fails nothing for it" exits 0 "$PERFIDY" report "$scratch/out"
