#!/bin/bash
# perfidy, its reproducers and its selftests build without a warning against the oldest and the newest
# kernel headers, and our tables agree with each. No reproducer is run.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

# emit_all PERFIDY FOLDER
emit_all() {
	local program

	mkdir "$2"
	for program in tests/data/programs/*.txt corpus/sound/newest-fields.txt; do
		"$1" emit "$program" >"$2/$(basename "$program" .txt).c" || return
	done
}

tables_agree() {
	exits 0 tests/unit/test_header.sh "$1" && grep -q '^ok 1 - our tables agree' "$scratch/output" &&
		! grep -A 20 '^not ok' "$scratch/output" | sed 's/^/# /' | grep .
}

compile_all() {
	local source

	for source in "$scratch"/emitted/*.c; do
		cc -Wall -Wextra -Werror -pthread -o "$scratch/repro" "$source" || return
	done
}

make -s -j"$(nproc)" BUILD="${PERFIDY_BUILD#"$PWD"/}" "${PERFIDY_BUILD#"$PWD"/}/tests/unit/test_emit" >&2 || exit
check "the programs are emitted" exits 0 emit_all "$PERFIDY" "$scratch/emitted"
check "the corpus is exported" exits 0 "$PERFIDY" regress --export "$scratch/selftests"

for series in "$OLDEST_SERIES" "$DEFAULT_SERIES" "$NEWEST_SERIES"; do
	from_debian "the headers of $series" tests/support/kernel-headers.sh "$series" || continue
	headers=$fetched
	C_INCLUDE_PATH=$headers/usr/include:$headers/usr/include/$(cc -print-multiarch)
	export C_INCLUDE_PATH
	check "$series: the compiler finds its headers" grep -qF "$headers/usr/include/linux/perf_event.h" \
		<(cc -M -include linux/perf_event.h -x c /dev/null)
	check "$series: our tables agree" tables_agree "$headers/usr/include/linux/perf_event.h"
	check "$series: the model knows what its kernel makes of the newest fields" \
		exits 0 "$PERFIDY" run --kernel "$series" corpus/sound/newest-fields.txt
	[[ $series != "$DEFAULT_SERIES" ]] || continue

	check "$series: reproducers of every operation and field build" exits 0 compile_all
	check "$series: and those of generated programs" exits 0 "$PERFIDY_BUILD/tests/unit/test_emit"
	check "$series: the selftests build" \
		exits 0 make -B -j"$(nproc)" -C "$scratch/selftests" USERCFLAGS=-Werror
	build=$scratch/build-$series
	check "$series: perfidy builds" \
		exits 0 make -j"$(nproc)" BUILD="$build" CFLAGS=-O0 WERROR=1 HAS_FOREIGN_TOOLS= || continue
	emit_all "$build/perfidy" "$build/emitted"
	check "$series: and emits the same" exits 0 diff -r "$scratch/emitted" "$build/emitted"
done
