#!/bin/bash
# Usage: minimize.sh [FAULT...]
#
# Buries each fault's corpus program in a long trace, and times perfidy minimize on that. "runs" is
# that time over the time of one run of the trace, measured just before.
# OPERATIONS (10000), SEED (1), JOBS (2) and KERNEL change it; OUT keeps the traces and findings.
set -euo pipefail
cd "$(dirname "$0")/.."

perfidy=${PERFIDY:-build/perfidy}
operations=${OPERATIONS:-10000}
out=${OUT:-$(mktemp -d)}
[[ ${OUT:-} ]] || trap 'rm -rf "$out"' EXIT
mkdir -p "$out"
(($#)) || set -- stopped-task-time crash-warn crash-race

# seconds COMMAND...: its output goes to $log. Status 1 is a finding.
seconds() {
	local start=$EPOCHREALTIME

	"$@" >"$log" 2>&1 || (($? == 1)) || {
		tail "$log" >&2
		return 1
	}
	awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.1f", end - start }'
}

field() {
	jq -r "$1"' | if type == "object" then "\(.shown)/\(.runs)" else . end' "$finding/finding.json"
}

printf '%-20s %7s %6s %8s %6s %9s %9s\n' fault before after seconds runs rate repro.c
for fault; do
	trace=$out/$fault.txt finding=$out/$fault log=$out/$fault.log
	kernel=(${KERNEL:+--kernel "$KERNEL"})
	awk -v operations="$operations" -v seed="${SEED:-1}" -f bench/lengthen.awk \
		"corpus/faults/$fault.txt" >"$trace"

	# The first boot may build the kernel. The second tells what a boot takes.
	seconds "$perfidy" probe "${kernel[@]}" --fault "$fault" >/dev/null
	boot=$(seconds "$perfidy" probe "${kernel[@]}" --fault none)
	once=$(seconds "$perfidy" run "${kernel[@]}" --fault none "$trace")
	total=$(seconds "$perfidy" minimize "${kernel[@]}" --fault "$fault" --jobs "${JOBS:-2}" \
		--out "$finding" "$trace")
	if [[ ! -e $finding/finding.json ]]; then
		printf '%-20s did not fail\n' "$fault"
		continue
	fi
	printf '%-20s %7d %6d %8s %6.0f %9s %9s\n' "$fault" "$operations" \
		"$(field .operations)" "$total" \
		"$(awk "BEGIN { once = $once - $boot; print $total / (once > 0.1 ? once : 0.1) }")" \
		"$(field .program_rate)" "$(field .reproducer_rate)"
done
