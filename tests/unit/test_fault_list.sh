#!/bin/bash
# Which faults go into which architecture's kernel, and where the lines of faults and fixes go.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

mkdir "$scratch/faults"
cp kernel/faults.sh "$scratch"
echo "breaks time.order" >"$scratch/faults/any.fault"
echo "arch arm64" >"$scratch/faults/arm.fault"
echo "arch x86_64" >"$scratch/faults/pc.fault"
echo "needs debug" >"$scratch/faults/checked.fault"

listed() {
	echo "[$("$scratch/faults.sh" "$@" | xargs)]"
}

expect "arm64 has its own and the common ones" 0 "[any arm]" listed arm64
expect "so has x86-64" 0 "[any pc]" listed x86_64
expect "the debug variant has those that need it too" 0 "[any checked pc]" listed x86_64 debug
echo "needs kasan" >"$scratch/faults/typo.fault"
expect "an unknown need" 2 'cannot need "kasan"' "$scratch/faults.sh" arm64
expect "an unknown architecture" 2 "usage" "$scratch/faults.sh" vax
echo "arch aarch64" >"$scratch/faults/typo.fault"
expect "a misspelt arch line drops no fault silently" 2 "unknown arch" "$scratch/faults.sh" arm64

printf '%s\n' '# A.' 'breaks a' 'file f.c' 'function f' 'before work();' '+if (!FAULT_IS_ON)' >"$scratch/a.fault"
printf '%s\n' '# B.' 'breaks b' 'file f.c' 'function f' 'before work();' '+other();' >"$scratch/b.fault"
printf '%s\n' 'void f(void)' '{' 'work();' '}' >"$scratch/f.c"

planted() {
	awk -v target=f.c -f kernel/plant.awk "$scratch"/[ab].fault "$scratch/f.c" | tr '\n' ' '
}

expect "an if with no body guards its anchor, whatever else is planted there" 0 \
	"other(); if (!planted_is_on(PLANTED_a)) work();" planted

printf '%s\n' '# C.' 'file f.c' 'function f' 'before work();' '+if (FIX_IS_ON) better(); else' >"$scratch/c-d.fix"

planted_with_fix() {
	awk -v target=f.c -f kernel/plant.awk "$scratch"/{c-d.fix,a.fault,b.fault} "$scratch/f.c" | tr '\n' ' '
}

expect "so does the else of a fix, which has a switch of its own" 0 \
	"other(); if (planted_fix_is_on(FIX_c_d)) better(); else if (!planted_is_on(PLANTED_a)) work();" \
	planted_with_fix

sed 's/work();/gone();/' "$scratch/c-d.fix" >"$scratch/e.fix"

# shellcheck disable=SC2034 # for fault-kernel.sh
fixes_that_stay() (
	FAULT_SERIES='' here=kernel top=$scratch source=$scratch faults=() fixes=("$scratch"/{e,c-d}.fix)
	# shellcheck source=kernel/fault-kernel.sh
	. kernel/fault-kernel.sh
	# shellcheck disable=SC2317 # likewise
	say() { :; }
	drop_misfit_fixes 2>/dev/null
	echo "kept: ${fixes[*]##*/}."
)

expect "a fix that does not fit the source is left out" 0 "kept: c-d.fix." fixes_that_stay

fixes_without_a_bug() {
	local fix

	for fix in kernel/fixes/*.fix; do
		[[ -f model/bugs/$(basename "$fix" .fix).c ]] || echo "$fix"
	done | grep .
}

expect "each fix is named after a known bug" 1 "" fixes_without_a_bug
expect "Kbuild's dislike of spaces is explained" 2 "set PERFIDY_CACHE to another folder" \
	env PERFIDY_CACHE="$scratch/a b" kernel/build.sh x86_64
expect "the build script needs no HOME" 0 "usage" env -u HOME -u XDG_CACHE_HOME -u PERFIDY_CACHE kernel/build.sh --help
