#!/bin/bash
# The trial fixes mend their known bugs, and only while they are on.
set -u
# shellcheck source=tests/support/fixes.sh
. "$PERFIDY_SOURCE/tests/support/fixes.sh"
use_kernel x86_64 || exit

only_the_other_shows() {
	exits 0 with_fixes reset-keeps-dead-children,orphan-gains-time regress \
		known/{reset-keeps-dead-children,orphan-gains-time,frequency-as-period} &&
		[[ $(bugs_met) == frequency-as-period ]]
}

switches_at_run_time() {
	# shellcheck disable=SC2016 # for the guest's shell
	exits 0 with_fixes orphan-gains-time exec /bin/sh -c '
		fixes=/sys/module/planted/parameters/fixes
		for list in orphan no-read-at-exit,bpf-skips-children none; do
			read -r before <$fixes
			echo $list 2>/dev/null >$fixes
			printf "%s:%s " $before $?
		done
		read -r after <$fixes
		echo $after' &&
		grep -qF "orphan-gains-time:1 orphan-gains-time:0 bpf-skips-children,no-read-at-exit:0 none" \
			"$scratch/output"
}

check "a list of fixes mends those bugs and no other" only_the_other_shows
check "the list can be changed at run time, and an unknown name changes nothing" switches_at_run_time
