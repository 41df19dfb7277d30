#!/bin/bash
# Campaigns that afl-fuzz drives: what they find, how they end, and what they leave behind.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

fuzz=("$PERFIDY" fuzz --engine afl --jobs 1 --seed 1)

# eventually COMMAND...
eventually() {
	local tries

	for ((tries = 0; tries < 3000; tries++)); do
		"$@" && return
		sleep 0.1
	done
	return 1
}

# statistic CAMPAIGN NAME
statistic() {
	awk -v name="$2" '$1 == name { print $3 }' "$1/afl/1/default/fuzzer_stats"
}

queue_length() {
	find "$1/afl/1/default/queue" -maxdepth 1 -name 'id:*' 2>/dev/null | wc -l
}

queue_contents() {
	find "$1/afl/1/default" -maxdepth 2 -name 'id:*' -exec sha256sum {} + | cut -d ' ' -f 1 | sort -u
}

# has_queued CAMPAIGN MORE-THAN
has_queued() {
	(($(queue_length "$1") > $2))
}

descendants() {
	local child

	grep -lsx "PPid:.$1" /proc/[0-9]*/status | while IFS=/ read -r _ _ child _; do
		echo "$child"
		descendants "$child"
	done
}

# are_gone PID...: and so is the shared memory that they made. A zombie counts as gone.
are_gone() {
	local pid

	for pid; do
		grep -qs '^State:.[^Z]' "/proc/$pid/status" && return 1
		awk -v pid="$pid" '$5 == pid { exit 1 }' /proc/sysvipc/shm || return
	done
	return 0
}

# begin CAMPAIGN FLAG...: starts it, and waits until its queue has grown. Sets $pid and $family.
begin() {
	local campaign=$1 before

	shift
	before=$(queue_length "$campaign")
	env --default-signal=INT "${fuzz[@]}" --fault none --out "$campaign" "$@" \
		>"$scratch/output" 2>&1 &
	pid=$!
	eventually has_queued "$campaign" $((before + 10)) || return
	mapfile -t family < <(descendants "$pid")
	((${#family[@]} == 4)) # QEMU, afl-fuzz, its target and that one's decoy
}

# ends_with STATUS
ends_with() {
	wait "$pid" 2>/dev/null
	(($? == $1)) && eventually are_gone "${family[@]}"
}

campaign=$scratch/planted
check "a planted fault is found" exits 1 "${fuzz[@]}" --fault sample-times-zero --programs 20000 \
	--stop-on-finding --out "$campaign"
check "it is confirmed, minimized and reproduced" has_one_small_finding "$campaign"

campaign=$scratch/stock
check "--programs ends a campaign on a stock kernel" exits 0 env ASAN_OPTIONS=detect_leaks=1 \
	"${fuzz[@]}" --kernel "$DEFAULT_SERIES" --programs 60 --out "$campaign"
check "there it goes without KCOV, and says so" summary_has "$campaign" \
	'.programs == 60 and .feedback.edges == 0 and any(.skipped[]; .feature == "kcov")'
check "model states alone fill the queue" has_queued "$campaign" 20
check "calibration costs no run in the guest" test "$(statistic "$campaign" execs_done)" -gt 100

campaign=$scratch/ended
check "afl-fuzz and its target run beside the guest" begin "$campaign"
kill -INT "$pid"
check "Ctrl-C ends them all" ends_with 0
check "the kernel's edges are in the map" summary_has "$campaign" \
	".finished and .feedback.edges > 1000 and
	 $(statistic "$campaign" edges_found) > .feedback.situations + 500"

first_queue=$(queue_contents "$campaign")
check "the same command resumes" begin "$campaign"
check "and runs the queue again" test "$(grep -c 'Attempting dry run' "$campaign/afl/1/log.txt")" -gt 10
kill -KILL "$pid"
check "SIGKILL leaves no process and no shared memory" ends_with 137

# As if it had been killed while it wrote them.
: >"$campaign/afl/1/default/fuzzer_stats"
echo "no program" >"$campaign/afl/1/default/queue/id:999999"
seconds=$(jq '.fuzzing_seconds | ceil' "$campaign/summary.json")
check "--time ends it, whatever its folder holds" \
	exits 0 "${fuzz[@]}" --fault none --time $((seconds + 2)) --out "$campaign"
check "the first run's queue is still there" \
	test -n "$first_queue" -a -z "$(comm -23 <(echo "$first_queue") <(queue_contents "$campaign"))"
