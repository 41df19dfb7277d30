#!/bin/bash
# The built-in corpus finds nothing new on the newest series, for as long as Debian offers it.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

for arch in x86_64 arm64; do
	name="nothing is new on $NEWEST_SERIES $arch"
	if is_dropped "$NEWEST_SERIES" $arch; then
		skip "$name" "Debian no longer offers it: change the line NEWEST_SERIES in kernel/releases"
	else
		check "$name" regress 0 junit --kernel "$NEWEST_SERIES" --arch $arch
	fi
done
