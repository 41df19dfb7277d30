#!/bin/bash
# perfidy import: a program that goes through emit, strace and import still shows its fault.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

fault=crash-oops

traces_reproducer() {
	local strace libraries

	strace=$(command -v strace) || return
	mapfile -t libraries < <(ldd "$strace" | awk '$2 == "=>" { print $3 }')
	"$PERFIDY" emit "corpus/faults/$fault.txt" >"$scratch/repro.c" &&
		exits 0 cc -pthread -I. -DSTRACE="\"$strace\"" -o "$scratch/repro" "$scratch/repro.c" \
			tests/data/foreign/under_strace.c -Wl,--no-as-needed "${libraries[@]}" &&
		exits 0 "$PERFIDY" exec --fault none "$scratch/repro" &&
		gzip <"$scratch/output" >"$scratch/trace.gz"
}

imports_from_a_pipe() {
	"$PERFIDY" import - <"$scratch/trace.gz" >"$scratch/imported.txt" 2>"$scratch/account" &&
		grep -q '^standard input: strace output' "$scratch/account" &&
		! grep 'damaged' "$scratch/account"
}

check "a reproducer runs under strace" traces_reproducer
check "its trace is imported" imports_from_a_pipe
check "the imported program fails" exits 1 "$PERFIDY" run --fault "$fault" \
	tests/data/foreign/{papi.strace,perf-stat-raw.strace}.txt "$scratch/imported.txt"
check "with the same crash" grep -q 'crash.* in perf_poll' "$scratch/output"
check "where those of PAPI and perf pass" test "$(grep -c 'new failures: 0' "$scratch/output")" = 2
