#!/bin/bash
# Usage: record-traces.sh NAME...
#
# Stores the traces that tests/unit/test_oracles.c judges: for a planted fault, a sound and a broken
# one of corpus/faults/NAME.txt; for a known bug, one of corpus/known/NAME.txt that shows it; and a
# sound one of corpus/sound/NAME.txt. RUNS is how often to try. KERNEL names a stock kernel for
# the last two, where the usual ones lack what it shows.
set -u
cd "$(dirname "$0")/.." || exit
# shellcheck source=kernel/releases
. kernel/releases
PERFIDY=${PERFIDY:-build/perfidy}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# record PROGRAM KIND TEXT FLAG...: keeps the first of many runs whose verdict holds TEXT.
record() {
	local program=$1 kind=$2 text=$3 name copies=() trace i
	shift 3

	name=$(basename -s .txt "$program")
	for ((i = 0; i < ${RUNS:-20}; i++)); do copies+=("$program"); done
	"$PERFIDY" run "$@" --out "$scratch/$name.$kind" "${copies[@]}" >/dev/null
	for trace in "$scratch/$name.$kind"/*.trace; do
		if [[ -f $trace ]] && "$PERFIDY" run "$trace" | grep -qF "$text"; then
			cp "$trace" "tests/data/traces/$name.$kind"
			return
		fi
	done
	return 1
}

record_name() {
	local known=corpus/known/$1.txt fault=corpus/faults/$1.txt arch=x86_64 kernel

	if [[ -f $known ]] && grep -q ' hardware ' "$known"; then
		arch=arm64
	fi
	if [[ -f $known ]]; then
		for kernel in ${KERNEL:-$DEFAULT_SERIES $OLDEST_SERIES latest}; do
			record "$known" known "known ($1)" --kernel "$kernel" --arch "$arch" && return
		done
	elif [[ -f corpus/sound/$1.txt && -v KERNEL ]]; then
		grep -q ' hardware ' "corpus/sound/$1.txt" && arch=arm64
		record "corpus/sound/$1.txt" sound "new failures: 0" --kernel "$KERNEL" --arch "$arch"
	elif [[ -f corpus/sound/$1.txt ]]; then
		record "corpus/sound/$1.txt" sound "new failures: 0" --fault none
	else
		kernel/faults.sh x86_64 | grep -qxF "$1" || arch=arm64
		record "$fault" sound "new failures: 0" --arch "$arch" --fault none &&
			record "$fault" broken "new failures: 1" --arch "$arch" --fault "$1"
	fi
}

mkdir -p tests/data/traces
status=0
for name in "$@"; do
	record_name "$name" || {
		echo "$name: no run gave the trace that is wanted" >&2
		status=1
	}
done
exit "$status"
