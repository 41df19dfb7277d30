#!/bin/bash
# The built-in corpus finds nothing new on the stock kernels, and tests what it says.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

dropped="Debian no longer offers it: change the line NEWEST_SERIES in kernel/releases"
unoffered=none
for kernel in "$OLDEST_SERIES x86_64" {"$DEFAULT_SERIES","$NEWEST_SERIES"}" "{x86_64,arm64}; do
	series=${kernel% *} arch=${kernel#* }
	if [[ $series == "$NEWEST_SERIES" ]] && is_dropped "$series" "$arch"; then
		skip "nothing is new on $kernel" "$dropped"
		unoffered=ring.callchain
		continue
	fi
	check "nothing is new on $kernel" regress 0 junit --kernel "$series" --arch "$arch"
	cat parsed >>all
done

# never STATUS FOLDER: prints the folder's tests that had that status on no kernel.
never() {
	comm -23 <(grep -o " $2/.*" all | sort -u) <(sed -n "s|^$1\( $2/\)|\1|p" all | sort -u)
}

each_oracle_passes() {
	! never pass oracles | grep -vxF " oracles/$unoffered" | sed 's/^/# never passed:/' | grep . &&
		[[ $(grep -c ' oracles/' parsed) == $(find "$PERFIDY_SOURCE/corpus/oracles" -type f | wc -l) ]]
}

# An update of Debian's may mend a few. The stored traces of the unit tests still show each.
most_known_bugs_show() {
	never xfail known | sed 's/^/# erratic, or on no stock kernel:/'
	((2 * $(never xfail known | wc -l) < $(grep -c ' known/' parsed)))
}

check "each oracle's program makes its claims on some kernel" each_oracle_passes
check "most known bugs show" most_known_bugs_show
