#!/bin/bash
# What `perfidy regress` does without a guest: listing, adding, exporting and refusing.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

source=$PWD
cd "$scratch" || exit
unset PERFIDY_SOURCE MAKEFLAGS MAKELEVEL

same_tests() {
	diff <("$PERFIDY" regress --list | sort) \
		<(cd "$source/corpus" && "$PERFIDY" regress --list -- */ | sort)
}

expect "the corpus is built in, as it stands in the source" 0 "" same_tests
expect "a test goes by its bare name" 0 "known/orphan-gains-time" \
	"$PERFIDY" regress --list orphan-gains-time

mkdir empty
expect "an unknown test" 2 "nothing: no such file, and no such test" "$PERFIDY" regress nothing
expect "an empty folder" 2 "empty holds no program" "$PERFIDY" regress empty
mkdir clean
touch clean/state.json clean/coverage.txt
expect "a campaign without findings adds no test" 0 "oracles/time.order" \
	"$PERFIDY" regress --list clean oracles/time.order
expect "and is not enough alone" 2 "clean has no finding" "$PERFIDY" regress clean
cp -r "$source/tests/data/campaign/findings" clean/variants
expect "a campaign's variants are tests" 0 "clean/variants/time.order" "$PERFIDY" regress --list clean
expect "an unknown format" 2 "ktap or junit" "$PERFIDY" regress --format tap
expect "an unknown oracle" 2 '"tim" is no oracle' "$PERFIDY" regress --require time,tim
expect "an empty requirement" 2 '"" is no oracle' "$PERFIDY" regress --require time,
expect "a requirement that no test checks" 2 "none of these tests checks ring" \
	"$PERFIDY" regress --require ring oracles/time.order
expect "two jobs at once" 2 "choose one" "$PERFIDY" regress --list --export there
expect "a missing kernel" 2 "bzImage: no such file" "$PERFIDY" regress --kernel bzImage

bisect=("$PERFIDY" regress --bisect faults/stopped-task-time)
expect "--bisect skips a missing image" 125 "cannot test" "${bisect[@]}" --kernel bzImage
expect "--bisect skips an unbuilt tree" 125 "cannot test" "${bisect[@]}" --kernel empty
expect "--bisect stops at an unknown flag" 255 "no flag" "${bisect[@]}" --kernal bzImage
expect "--bisect stops at a flag that it would ignore" 255 "takes none" "${bisect[@]}" --format ktap
expect "--bisect stops at an unknown architecture" 255 "vax" "${bisect[@]}" --arch vax
expect "--bisect stops at an unknown finding" 255 "no such test" "$PERFIDY" regress --bisect nothing
expect "--bisect stops at many findings" 255 "name one" "$PERFIDY" regress --bisect known

mkdir finding
cp "$source/tests/data/miscount.trace" finding/trace.txt
echo "confirmed   yes, on a fresh boot: it came back in 8 of 54 runs" >finding/report.txt
expect "--add needs a folder outside a checkout" 2 "name a folder" "$PERFIDY" regress --add finding
expect "--add names the file that it writes" 0 "kept/count.exact-" "$PERFIDY" regress --add finding kept
expect "with a comment" 0 "# Found on Linux 6.12.0-example: the count is too low." cat kept/*
expect "and the rate" 0 "# regress: rate 8/54" cat kept/*
expect "it is then a test" 0 " count.exact" "$PERFIDY" regress --list kept
expect "adding it again changes nothing" 0 "" "$PERFIDY" regress --add finding kept
echo "# edited" | tee -a kept/* >/dev/null
expect "an edited test is not replaced" 2 "exists, and differs" "$PERFIDY" regress --add finding kept
mkdir corpus
cp "$source/corpus/embed.mk" corpus
expect "in a checkout it goes where make finds it" 0 "corpus/found/count.exact-" \
	"$PERFIDY" regress --add finding

expect "--export leaves other people's files alone" 2 "no export wrote" "$PERFIDY" regress --export kept
expect "--export says what it leaves out" 0 "left out faults/group-validation" \
	"$PERFIDY" regress --export all
expect "no test fails a kernel for a feature that it never had" 1 "" compgen -G "all/features-*"
expect "an export can be repeated" 0 "selftests, of which" "$PERFIDY" regress --export all

# As the kernel's Documentation/process/license-rules.rst wants it.
has_one_spdx_line() {
	local file place sign
	for file; do
		place=1 sign='#'
		[[ $file != *.sh ]] || place=2
		[[ $file != *.c ]] || sign=//
		[[ $(grep -n SPDX "$file") == "$place:$sign SPDX-License-Identifier: GPL-2.0-only" ]] ||
			{ echo "$file" && return 1; }
	done
}
expect "each of its files names the licence once" 0 "" has_one_spdx_line all/* all/.gitignore
sed -i 1d all/Makefile all/.gitignore
expect "an export without those lines is replaced" 0 "selftests, of which" "$PERFIDY" regress --export all
expect "and gets them" 0 "" has_one_spdx_line all/Makefile all/.gitignore
for name in period-after-removal-warns sleeping-context-warns cpu-context-asleep; do
	expect "$name is not run by default" 0 "" \
		grep -qx "TEST_GEN_PROGS_EXTENDED += known-$name" all/Makefile
done

# A real selftest may run only in a guest, so the runner gets stand-ins.
"$PERFIDY" regress --export stubs oracles/time.{order,stands} >/dev/null
stub() {
	echo "int puts(const char *); int main(void) { puts(\"$3\"); return $2; }" >"stubs/oracles-time-$1.c"
	rm -f "stubs/oracles-time-$1"
}
stub order 0 "ok 1 x"
stub stands 4 "ok 1 x # SKIP cannot tell"
expect "make run_tests passes directives on" 0 "ok 2 oracles-time-stands # SKIP cannot tell" \
	make -s -C stubs run_tests
stub order 4 "ok 1 x # SKIP cannot tell"
expect "and fails if nothing ran" 2 "ok 1 oracles-time-order # SKIP" make -s -C stubs run_tests
stub order 1 "not ok 1 x"
expect "or if a test failed" 2 "not ok 1 oracles-time-order # exit=1" make -s -C stubs run_tests
