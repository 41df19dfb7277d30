#!/bin/bash
# Each trial fix alone mends its known bug, for the corpus program and for that program's C.
# A fix is tried on x86-64, or on arm64 if its program needs counters. FIXES names those to try.
set -u
# shellcheck source=tests/support/fixes.sh
. "$PERFIDY_SOURCE/tests/support/fixes.sh"

known=$PERFIDY_SOURCE/corpus/known
# Races need the default, parallel CPUs.
export PERFIDY_ACCEL=${PERFIDY_ACCEL%,thread=single}

is_erratic() {
	"$PERFIDY" regress --list "known/$1" | grep -qF '(known, erratic)'
}

fixes_for() {
	local fix needs

	for fix in ${FIXES:-$(basename -s .fix "$PERFIDY_SOURCE"/kernel/fixes/*.fix)}; do
		needs=x86_64
		! grep -q ' open e[0-9]* hardware' "$known/$fix.txt" || needs=arm64
		[[ $needs != "$1" ]] || echo "$fix"
	done
}

compile() {
	local cc=cc machine=${arch/arm64/aarch64}

	[[ $machine == "$(uname -m)" ]] || cc=$machine-linux-gnu-gcc
	with_fixes none emit "$known/$1.txt" >"$scratch/repro.c" &&
		exits 0 "$cc" -static -pthread -o "$scratch/repro" "$scratch/repro.c"
}

c_fails_without() {
	local try

	for try in 1 2 3 4 5; do
		exits 1 with_fixes none exec "$scratch/repro" >"$scratch/try-$try" && return
	done
	cat "$scratch/try-$try"
	return 1
}

# bisects STATUS TEXT FIXES BUG: that takes hundreds of runs, unless the bug shows.
bisects() {
	exits "$1" with_fixes "$3" regress --bisect "known/$4" && grep -qF "$2" "$scratch/output"
}

try_fix() {
	if [[ $1 == @(page-update-races|read-tears-times) ]]; then
		skip "$1: shows without its fix" "that takes a longer program than its witness"
	elif is_erratic "$1"; then
		check "$1: shows in some run without its fix" bisects 1 "known bug $1, in run" none "$1"
		check "$1: and in none with it" bisects 125 "runs without it prove nothing" "$1" "$1"
	else
		check "$1: shows without its fix" grep -qxF "$1" "$scratch/unfixed"
		check "$1: is gone with it" meets_no_fixed_bug "$1" "known/$1"
		check "$1: its C compiles" compile "$1" || return
		check "$1: its C fails without the fix" c_fails_without
		check "$1: and passes with it" exits 0 with_fixes "$1" exec "$scratch/repro"
	fi
}

for arch in x86_64 arm64; do
	mapfile -t fixes < <(fixes_for "$arch")
	((${#fixes[@]})) || continue
	use_kernel "$arch" || exit
	check "with no fix on, nothing is new on $arch" exits 0 with_fixes none regress "${fixes[@]/#/known/}"
	bugs_met >"$scratch/unfixed"
	for fix in "${fixes[@]}"; do
		try_fix "$fix"
	done
	[[ ${FIXES:-} ]] || check "with every fix on, the whole corpus meets no bug that has one on $arch" \
		meets_no_fixed_bug all
done
