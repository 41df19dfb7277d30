#!/bin/bash
# A failure that was seen with the kernel's own settings keeps them wherever it goes.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

sed '1a settings kernel' "$PERFIDY_SOURCE/corpus/faults/sample-times-zero.txt" >program.txt

is_minimized_with_them() {
	exits 1 "$PERFIDY" minimize --fault sample-times-zero --jobs 1 --out small program.txt &&
		grep -q '^settings  *kernel' small/report.txt && grep -q -- '--settings kernel' small/report.txt &&
		grep -q 'Kernel command line' small/console.log && ! grep -q nokaslr small/console.log
}

is_kept_with_them() {
	exits 0 "$PERFIDY" regress --add small kept && grep -qx 'settings kernel' kept/*.txt
}

check "a finding is confirmed and minimized with its settings, and names them" is_minimized_with_them
check "a corpus keeps them" is_kept_with_them
