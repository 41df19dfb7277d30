#!/bin/bash
# The built-in corpus finds nothing new on the stock kernels, and tests what it says.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

for kernel in "$OLDEST_SERIES x86_64" "$DEFAULT_SERIES x86_64" "$DEFAULT_SERIES arm64"; do
	check "nothing is new on $kernel" regress 0 junit --kernel "${kernel% *}" --arch "${kernel#* }"
	cat parsed >>all
done

# never STATUS FOLDER: prints the folder's tests that had that status on no kernel.
never() {
	comm -23 <(grep -o " $2/.*" all | sort -u) <(sed -n "s|^$1\( $2/\)|\1|p" all | sort -u)
}

# No long-term kernel defers callchains.
each_oracle_passes() {
	! never pass oracles | grep -vF ring.callchain | sed 's/^/# never passed:/' | grep . &&
		[[ $(grep -c ' oracles/' parsed) == $(find "$PERFIDY_SOURCE/corpus/oracles" -type f | wc -l) ]]
}

# An update of Debian's may mend a few. The stored traces of the unit tests still show each.
most_known_bugs_show() {
	never xfail known | sed 's/^/# erratic, or on no stock kernel:/'
	((2 * $(never xfail known | wc -l) < $(grep -c ' known/' parsed)))
}

check "each oracle's program makes its claims on some kernel" each_oracle_passes
check "most known bugs show" most_known_bugs_show
