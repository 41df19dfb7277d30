#!/bin/bash
# Usage: build-selftests.sh FOLDER COMPILER 'WORDS OF perfidy regress'
#
# Exports selftests and builds them twice, with warnings as errors: in FOLDER/alone, and among the
# kernel's own, past checkpatch.pl, into FOLDER/in-tree. It runs none of them.
set -eu
folder=$1 compiler=$2
read -ra words <<<"$3"
linux=$(dirname "$("$PERFIDY_SOURCE/kernel/build.sh")")/source
selftests=$folder/linux/tools/testing/selftests
flags=(-s "USERCFLAGS=-Werror")
[[ $compiler == cc ]] || flags+=("CROSS_COMPILE=${compiler%gcc}" USERLDFLAGS=-static)
unset MAKEFLAGS MAKELEVEL CFLAGS

"$PERFIDY" regress --export "$folder/alone" "${words[@]}"
mkdir -p "$selftests" "$folder/in-tree"
cp "$linux"/tools/testing/selftests/{lib.mk,kselftest.h,kselftest_harness.h} "$selftests"
"$PERFIDY" regress --export "$selftests/perfidy" "${words[@]}"
perl "$linux/scripts/checkpatch.pl" --no-tree --terse --file "$selftests"/perfidy/*.c

make -C "$folder/alone" "${flags[@]}"
make -C "$selftests/perfidy" "${flags[@]}" OUTPUT="$folder/in-tree"
# What kselftest would run is what the Makefile lists, less the harmful ones.
diff <(make -s -C "$selftests/perfidy" emit_tests COLLECTION=perfidy) \
	<(sed -n 's/^TEST_GEN_PROGS += /perfidy:/p' "$folder/alone/Makefile")
