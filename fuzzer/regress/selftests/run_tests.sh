#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: run_tests.sh TEST...
#
# Runs selftests of this folder, and joins their results into one KTAP report. It fails if a test
# does, or if none ran. Inside a kernel tree, kselftest's own runner does this job.
number=0 ran=0 failed=0

echo "KTAP version 1"
echo "1..$#"
for test in "$@"; do
	number=$((number + 1))
	output=$("./$test" 2>&1)
	status=$?
	directive=$(echo "$output" | sed -n '$s/^ok 1 [^#]*\( # .*\)/\1/p')
	echo "$output" | sed -n 's/^# /# | /p'
	case $status in
	0) ran=1 ;;
	4) directive=${directive:-" # SKIP"} ;;
	*)
		failed=1 directive=" # exit=$status"
		printf 'not '
		;;
	esac
	printf 'ok %d %s%s\n' "$number" "$test" "$directive"
done
[ "$failed" = 0 ] && [ "$ran" = 1 ]
