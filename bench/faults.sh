#!/bin/bash
# Usage: faults.sh FOLDER
#
# Runs a campaign of one job from an empty corpus for each fault and seed, one on each core, and
# prints a JSON list of them. A finding counts if it was confirmed, and passes with the fault off.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
list=$here/../kernel/faults.sh
out=$1
native=$("$list" x86_64 debug)
faults=${FAULTS:-$native $("$list" arm64 | grep -vxF "$native")}
read -ra flags <<<"${FLAGS:---jobs 1}"

arch_of() {
	if [[ $1 == race-* ]] || grep -qxF "$1" <<<"$native"; then echo x86_64; else echo arm64; fi
}

has_confirmed() {
	jq -se 'any(.confirmed)' "$1"/pending/*/finding.json >/dev/null 2>&1
}

# hunt FAULT SEED: bench/minimize.sh times the minimizing, so it is cut short here.
hunt() {
	local folder=$out/$1-$2 campaign

	rm -rf "$folder"
	"$PERFIDY" fuzz --arch "$(arch_of "$1")" --fault "$1" --seed "$2" "${flags[@]}" --time "$LIMIT" \
		${ENGINE:+--engine "$ENGINE"} --stop-on-finding --out "$folder" >"$folder.log" 2>&1 &
	campaign=$!
	while kill -0 $campaign 2>/dev/null && ! has_confirmed "$folder"; do
		sleep 0.25
	done
	kill -TERM $campaign 2>/dev/null || true
	if ! { wait $campaign || (($? == 1)); }; then
		tail -n 3 "$folder.log" >&2
		return 1
	fi
	jq --argjson off "$(status_without_fault "$1" "$folder")" '(.findings[0] // {}) as $first |
		{fault, arch, seed, oracle: $first.oracle, found: ($first != {} and $off == 0),
		 is_false_alarm: ($first != {} and $off != 0),
		 seconds: ($first.seconds_until_seen // .seconds),
		 programs: ($first.programs_until_seen // .programs)}' \
		"$folder/summary.json" >"$folder.part"
	mv "$folder.part" "$folder.json"
	jq -r '"  \(.fault), seed \(.seed): \(if .found then "" else "not found in " end)\(.seconds) s"' \
		"$folder.json" >&2
}

# status_without_fault FAULT FOLDER
status_without_fault() {
	local programs=("$2"/findings/*/program.txt) arch status=0

	arch=$(arch_of "$1")
	[[ ! -e ${programs[0]} ]] || "$PERFIDY" run --fault none \
		--kernel "$("$here/../kernel/build.sh" "$arch" --fault "$1")" "${programs[0]}" \
		>"$2/without-fault.log" 2>&1 || status=$?
	echo $status
}

# Campaigns under way end by themselves.
trap wait EXIT
mkdir -p "$out"
results=()
for fault in $faults; do
	"$here/../kernel/build.sh" "$(arch_of "$fault")" --fault "$fault" >/dev/null
	for seed in ${SEEDS:-1 2 3}; do
		results+=("$out/$fault-$seed.json")
	done
done
for fault in $faults; do
	for seed in ${SEEDS:-1 2 3}; do
		[[ ! -e $out/$fault-$seed.json ]] || continue
		while (($(jobs -rp | wc -l) >= ${JOBS:-$(nproc)})); do
			wait -n
		done
		hunt "$fault" "$seed" &
	done
done
wait
jq -s '{limit: (env.LIMIT | tonumber), runs: .}' "${results[@]}"
