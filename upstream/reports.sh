#!/bin/bash
# Usage: reports.sh FOLDER [BUG...]
#
# Writes a mail for each bug of ranking.tsv, or for those that are named, once its reproducer has
# shown it in a guest. It sends nothing. TEST_PMU_KERNEL names a build for the bugs that need one.
# Exits 1 if a reproducer did not show its bug.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=kernel/releases
. "$here/../kernel/releases"
perfidy=${PERFIDY:-$here/../build/perfidy}
out=${1:?usage: reports.sh FOLDER [BUG...]}
shift
for bug; do
	grep -q "^$bug	" "$here/ranking.tsv" || { echo "reports.sh: $bug is not in $here/ranking.tsv" >&2 && exit 2; }
done
mkdir -p "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$perfidy" oracles >"$work/records"
printf '%s\n' "perfidy program 1" "t0: nap" >"$work/idle.txt"

# field LABEL: of the bug's record. With no label, its symptom.
field() {
	awk -v bug="$bug" -v label="    ${1:+$1: }" '
		/^[^ ]/ { is_its = $0 == bug }
		is_its && index($0, label) == 1 { print substr($0, length(label) + 1); exit }' "$work/records"
}

paragraph() {
	echo
	fmt -w 74 <<<"$*"
}

# reproduce RUNS: a trace of the bug makes the reproducer check the claim that failed, and no other.
reproduce() {
	local target=(--kernel "$NEWEST_SERIES" --arch "$guest") arch=$guest
	if [[ $guest == test-pmu ]]; then
		[[ ${TEST_PMU_KERNEL:-} ]] || { echo "it needs TEST_PMU_KERNEL" >"$work/output" && return 1; }
		target=(--kernel "$TEST_PMU_KERNEL") arch=x86_64
	fi
	local traces=$work/traces input=$here/../corpus/known/$witness.txt copies=() trace
	while ((${#copies[@]} < $1)); do copies+=("$input"); done
	rm -rf "$traces"
	# A crash leaves no trace, so another program tells the release.
	"$perfidy" run "${target[@]}" --out "$traces" "$work/idle.txt" "${copies[@]}" >"$work/output" 2>&1
	for trace in "$traces"/*.trace; do
		[[ $("$perfidy" run "$trace" 2>&1) == *"known ($bug)"* ]] && input=$trace && break
	done
	release=$(sed -n '/^release /{s///p;q}' "$traces/idle.trace") &&
		"$perfidy" emit "${target[@]}" "$input" >"$work/repro.c" 2>"$work/output" &&
		"${arch/arm64/aarch64}-linux-gnu-gcc" -static -pthread -o "$work/repro" "$work/repro.c" 2>"$work/output" ||
		return
	"$perfidy" exec "${target[@]}" --time 1m "$work/repro" >"$work/output" 2>&1
	(($? == 1))
}

output() {
	grep -v '^perfidy: guests are emulated' "$work/output" || echo "it printed nothing"
}

compose() {
	local lacks fix kernels="Debian's kernels"
	[[ $guest != test-pmu ]] || kernels="builds of Debian's sources"
	lacks=$(field 'Not on') fix=$(field Fix)
	case $audience in
	security) printf '%s\n' "To: THE MAINTAINERS THAT get_maintainer.pl NAMES, AND NO LIST" "Cc: security@kernel.org" ;;
	*) printf '%s\n' "To: linux-perf-users@vger.kernel.org" "Cc: linux-kernel@vger.kernel.org" ;;
	esac
	echo "Subject: [BUG] perf: ${bug//-/ }"
	paragraph "On $release, $(field)."
	paragraph "Who is hurt: $hurt"
	paragraph "Cause: $(field Cause)."
	[[ $audience != manual ]] ||
		paragraph "The kernel is consistent here, so perf_event_open(2) may be what should change."
	paragraph "Of $kernels, it shows on $(field 'Seen on')${lacks:+, and not on $lacks}. Mainline itself was not run."
	[[ ! $(field Notes) ]] || paragraph "$(field Notes | sed -E 's/`//g; s/\[([^]]*)]\(([^)]*)\)/\1 <\2>/g')"
	[[ ! $fix ]] || paragraph "It is fixed by $fix."
	paragraph "It was found by the perfidy fuzzer, which also generated a reproducer. An LLM traced the" \
		"cause in the source, and wrote this text. Built with cc -pthread, and run as root in an emulated" \
		"QEMU guest (${guest/test-pmu/x86_64, with a PMU for tests}), it gives this:"
	echo
	output | sed -n '1,60s/^/  /p'
	echo
	if [[ $audience == security ]]; then
		echo "The reproducer is available on request."
	else
		cat "$work/repro.c"
	fi
}

rank=0 status=0
while IFS=$'\t' read -r -u 3 bug witness guest audience hurt; do
	rank=$((rank + 1))
	(($# == 0)) || [[ " $* " == *" $bug "* ]] || continue
	[[ $witness != - ]] || witness=$bug
	if reproduce 1 || reproduce 30 || reproduce 500; then
		compose >"$out/$(printf %02d $rank)-$bug.txt"
		echo "written    $bug"
	else
		echo "not shown  $bug: $(output | tail -n 1)"
		status=1
	fi
done 3< <(grep -v '^#' "$here/ranking.tsv")
exit $status
