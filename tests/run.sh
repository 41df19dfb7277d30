#!/bin/bash
# Usage: run.sh TEST...
#
# Runs programs that print TAP, and ends with the totals. A program that reports nothing, reports
# fewer results than it planned, or fails without saying which test did, counts as one failure.
set -u

export CMOCKA_MESSAGE_OUTPUT=TAP
# No test may fuzz this machine's own kernel. A guest does not inherit the variable.
export PERFIDY_FORBID_HOST=1
log=$(mktemp)
trap 'rm -f "$log"' EXIT
trap 'exit 130' INT TERM

passed=0 failed=0 skipped=0
failures=()

count() {
	grep -ciE "$1" "$log"
}

for test in "$@"; do
	echo "# $test"
	timeout --foreground --kill-after=10 "${TEST_TIME_LIMIT:-3h}" "$test" </dev/null 2>&1 |
		tee "$log"
	status=${PIPESTATUS[0]}

	# cmocka 1.1.5 reports a skipped test as "not ok".
	skips=$(count '^(not )?ok .*# skip')
	good=$(($(count '^ok( |$)') - $(count '^ok .*# skip')))
	bad=$(($(count '^not ok( |$)') - $(count '^not ok .*# skip')))
	planned=$(awk -F '[.][.]' '/^1[.][.][0-9]+$/ { sum += $2 } END { print sum + 0 }' "$log")
	reported=$((good + bad + skips))

	if ((bad > 0)); then
		failures+=("$test: $bad failed")
	elif ((status != 0 || reported == 0 || reported < planned)); then
		failures+=("$test: exit status $status after $reported results")
		bad=1
	fi
	((passed += good, failed += bad, skipped += skips))
done

for failure in "${failures[@]}"; do
	echo "FAILED $failure"
done
if ((skipped > 0)); then
	echo "$passed passed, $failed failed, $skipped skipped"
else
	echo "$passed passed, $failed failed"
fi
((failed == 0 && passed > 0))
