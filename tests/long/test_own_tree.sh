#!/bin/bash
# kernel/build.sh builds Debian's newest source, plain and with --debug, and each result runs a
# campaign with coverage. The builds stay in the cache.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

from_debian "a tree of $NEWEST_SERIES" tests/support/kernel-source.sh "$NEWEST_SERIES" || exit 0

build() {
	exits 0 "$PERFIDY_SOURCE/kernel/build.sh" --tree "$fetched" "$@"
}

takes_every_option() {
	build --configure-only "$@" && ! grep 'did not take effect' output
}

# runs_with_coverage NAME FLAG...
runs_with_coverage() {
	build x86_64 "${@:2}" &&
		exits 0 "$PERFIDY" fuzz --kernel "$(tail -n 1 output)" --seed 1 --programs 300 --out "$1" &&
		summary_has "$1" '.programs == 300 and .feedback.edges > 1000'
}

for arch in x86_64 arm64; do
	check "every option takes effect on $arch" takes_every_option $arch --debug
done
check "the kernel runs a campaign with coverage" runs_with_coverage plain
check "so does the one with checkers" runs_with_coverage debug --debug
