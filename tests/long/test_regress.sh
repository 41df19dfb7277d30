#!/bin/bash
# What takes `perfidy regress` too long for every change: a hang, a starved guest, and a race.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

check "a hang fails the run" regress 1 junit --fault crash-hang faults/crash-hang oracles/count.exact
check "and only its own test" parsed_as "fail faults/crash-hang" "pass oracles/count.exact"

# Lets the guests of a perfidy run for 0.3 s in every 7 s, from its first result on, for a while.
starve() {
	local round guests

	until grep -q '^ok' results || ! kill -0 "$1"; do sleep 0.05; done
	for ((round = 0; round < 6; round++)); do
		mapfile -t guests < <(pgrep -P "$1")
		kill -STOP "${guests[@]}"
		sleep 7
		kill -CONT "${guests[@]}"
		sleep 0.3
	done
} 2>/dev/null

program slow.txt "check time.advances" "t0: open e0 dummy read_format=TOTAL_TIME_ENABLED"
for _ in {1..100}; do printf 't0: %s\n' "spin 10000" "read e0"; done >>slow.txt
: >results
"$PERFIDY" regress --fault none oracles/count.exact slow.txt >results &
starved=$!
starve "$starved"
check "a guest that the host starves fails nothing" wait "$starved"
check "although runs were cut short" results_say "^# . The host's load cut" '^ok 2 slow$'

bisect=("$PERFIDY" regress --bisect faults/crash-race)
check "--bisect repeats a race until it shows" exits 1 "${bisect[@]}" --fault crash-race
check "and calls a kernel good" exits 0 "${bisect[@]}" --fault none
check "only after enough runs for its rate" grep -q "did not show in 256 runs" output
check "a skip cannot be tested" exits 125 "$PERFIDY" regress --bisect oracles/pmu.group --arch x86_64
check "a race is replayed on the baseline until it shows" \
	regress 0 ktap --fault crash-race --baseline-fault crash-race faults/crash-race
