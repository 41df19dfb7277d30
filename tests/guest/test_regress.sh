#!/bin/bash
# Each verdict of `perfidy regress` in each format, on the fault kernel.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

mkdir own
program 'own/a # SKIP <&>.txt' "check count.exact" "t0: open e0 breakpoint" "t0: write 3" "t0: read e0"
program own/mended.txt "# regress: known orphan-gains-time" "t0: open e0 dummy" "t0: read e0"
program own/silent.txt "check ring.poll" "t0: open e0 dummy"
program own/unable.txt "check call.result" "t0: open e0 dummy" "t0: replug"
tests=(faults/crash-warn own known/reset-keeps-dead-children)

check "a crash fails its own test, and the rest run" \
	regress 1 ktap --fault crash-warn --append 'note="reboot: System halted"' --out saved "${tests[@]}"
check "the kernel's parser reads each verdict" parsed_as "fail faults/crash-warn" \
	"pass own/a _ SKIP <&>" "pass own/mended" "skip own/silent" "skip own/unable" \
	"pass known/reset-keeps-dead-children"
check "each has its reason" results_say '^not ok 1 .* # new: kernel.crash: .*_perf_event_reset' \
	'^# \| .*_perf_event_reset' '^ok 3 .* # unexpected pass: known bug orphan-gains-time' \
	'^ok 4 .* # SKIP ring.poll made no claim' '^ok 5 .* # SKIP this kernel does not offer replug$' \
	'^ok 6 .* # XFAIL known bug reset-keeps-dead-children' \
	'^# Totals: pass:1 fail:1 xfail:1 xpass:1 skip:2 error:0'
check "prove reads it too" exits 1 prove --exec cat results
check "and agrees" grep -q 'Tests: 6 Failed: 1)' output

check "--add takes what --out saved" exits 0 "$PERFIDY" regress --add saved/1-* kept
check "--require fails a skip, and --known expects a failure" \
	regress 1 junit --fault crash-warn --known saved --require ring kept "${tests[@]:1}"
check "junitparser reads each verdict" parsed_as "xfail $(basename -s .txt kept/* | sed 's|^|kept/|')" \
	"pass own/a # SKIP <&>" "pass own/mended" "fail own/silent" "skip own/unable" \
	"xfail known/reset-keeps-dead-children"
check "the log names what failed" grep -qx 'FAIL own/silent: required, but ring.poll made no claim' errors

check "a run in which nothing ran is no pass" regress 3 ktap --fault none own/silent.txt
check "nor is it to a parser" parsed_as "skip own/silent" "fail something-ran"

check "a new failure fails a run with a baseline" \
	regress 1 ktap --fault stopped-task-time --baseline-fault period-clears-count \
	faults/stopped-task-time faults/period-clears-count known/reset-keeps-dead-children
check "each failure has its label" results_say '^not ok 1 .* # new: time' '^ok 2 .* # unexpected pass: fixed: ' \
	'^ok 3 .* # XFAIL already there: known bug'
check "a failure that the baseline has too does not" \
	regress 0 ktap --fault period-clears-count --baseline-fault period-clears-count \
	faults/period-clears-count
check "and is labelled so" results_say '^ok 1 .* # XFAIL already there: period.update'

program two-sources.txt "t0: open e0 breakpoint sample_period=1" "t0: write 1" "t0: read e0" \
	"t0: period e0 1" "t0: read e0" "perfidy program 1" "t0: open e0 page-faults sample_period=1" \
	"t0: touch 1" "t0: read e0" "t0: period e0 1" "t0: read e0"
check "one complaint about two sources" regress 1 ktap --fault period-clears-count two-sources.txt
sed -n '/^# | key: .*breakpoint/s/^# | key: //p' results >first-key
check "is not excused by --known with the first" \
	regress 1 ktap --fault period-clears-count --known first-key two-sources.txt
check "only the second is new" \
	test "$(grep '^# | key: ' results | grep -oE 'breakpoint|page-faults')" = page-faults

check "a kernel that does not boot gives status 3" \
	regress 3 junit --kernel "$fault_kernel" --append rdinit=/nothing "${tests[@]}"
check "and an error that holds its console" parsed_as "error boot"
