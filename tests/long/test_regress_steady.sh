#!/bin/bash
# On an overloaded host the corpus gives the same verdicts RUNS times running, on each of KERNELS.
# HOGS busy loops compete with the guests: by default two for each core.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

for ((hog = 0; hog < ${HOGS:-2 * $(nproc)}; hog++)); do
	while kill -0 $$ 2>/dev/null; do :; done &
done

# Each result line must be the same to the letter, its reason included.
is_steady() {
	local run

	for ((run = 1; run <= ${RUNS:-5}; run++)); do
		regress 0 ktap --kernel "$1" || return
		grep -v '^#' results >"run-$run"
		echo "# $1, run $run, after $SECONDS s: $(grep '^# Totals' results)"
		diff run-1 "run-$run" | sed 's/^/# /' | { ! grep .; } || return
	done
}

for kernel in ${KERNELS:-$OLDEST_SERIES $DEFAULT_SERIES}; do
	check "${RUNS:-5} runs on $kernel give the same verdicts" is_steady "$kernel"
done
