#!/bin/bash
# Usage: run.sh TEST...
#
# Runs programs that print TAP, and ends with the totals. A program that reports nothing, reports
# fewer results than it planned, or fails without saying which test did, counts as one failure.
# So does one that lacks a command, or a file for grep: after a "!", either would pass for a "no".
# With TEST_JOBS above 1, that many run at once, and each one's output comes when it ends. The last,
# which are the slow ones, then start first, so that no core is idle while one of them finishes.
set -u

export CMOCKA_MESSAGE_OUTPUT=TAP
# No test may fuzz this machine's own kernel. A guest does not inherit the variable.
export PERFIDY_FORBID_HOST=1
# The tests expect the emulator's machine, such as no PMU on x86-64. PERFIDY_ACCEL=kvm allows KVM.
# Several run at once, and on a busy host CPUs that take turns are faster.
export PERFIDY_ACCEL=${PERFIDY_ACCEL:-tcg,thread=single}
export TEST_JOBS=${TEST_JOBS:-1}
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'exit 130' INT TERM

passed=0 failed=0 skipped=0
failures=()

count() {
	grep -ciE "$1" "$log"
}

# run_one LOG TEST
run_one() {
	{
		echo "# $2"
		timeout --foreground --kill-after=10 "${TEST_TIME_LIMIT:-3h}" "$2" </dev/null 2>&1
		echo $? >"$1.status"
	} | if ((TEST_JOBS > 1)); then
		cat >"$1"
		flock "${1%/*}" cat "$1"
	else
		tee "$1"
	fi
}
export -f run_one

for ((i = 1; i <= $#; i++)); do
	nth=$((TEST_JOBS > 1 ? $# + 1 - i : i))
	printf '%s\0' "$logs/$nth" "${!nth}"
done | xargs -0 -r -n 2 -P "$TEST_JOBS" bash -c 'run_one "$@"' run_one

for ((i = 1; i <= $#; i++)); do
	test=${!i} log=$logs/$i
	touch "$log"
	status=$(cat "$log.status") || status=1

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
	elif slip=$(grep -m 1 -E ': command not found$|^grep: .*: No such file' "$log"); then
		failures+=("$test: $slip")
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
