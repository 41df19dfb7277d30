#!/bin/bash
# Debian's kernels with their own settings: checkers are on. The soak fuzzes with them.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

cat >show.c <<'END'
#include <stdio.h>

int main(int argc, char **argv)
{
	FILE *file = fopen(argv[argc - 1], "r");

	for (int byte; file && (byte = getc(file)) != EOF;)
		putchar(byte);
	return !file;
}
END
aarch64-linux-gnu-gcc -static show.c -o show || exit

# has SETTINGS SYSCTL VALUE
has() {
	exits 0 "$PERFIDY" exec --settings "$1" ./show "/proc/sys/kernel/$2" && grep -qx "$3" output
}

lowers_its_rate() {
	exits 0 "$PERFIDY" run --arch arm64 --out traces "$PERFIDY_SOURCE/tests/data/verdicts/lowered-rate.trace" &&
		grep -q '^lowered_rate [1-9]' traces/*
}

a_finding_has_them() {
	exits 1 "$PERFIDY" fuzz --fault sample-times-zero --settings kernel --seed 1 --programs 20000 \
		--stop-on-finding --out found && jq -e '.settings == "kernel"' found/findings/*/entry.json >/dev/null &&
		grep -qx 'settings kernel' found/findings/*/program.txt
}

check "the hard lockup detector stays on in a tuned guest" has tuned nmi_watchdog 1
check "the kernel may lower its sample rate" has kernel perf_cpu_time_max_percent 25
check "and the trace says that it did" lowers_its_rate
check "a campaign's finding has its settings" a_finding_has_them

if has_stock_kernel "$NEWEST_SERIES" arm64; then
	mapfile -t copies < <(yes "$PERFIDY_SOURCE/tests/data/quiet-faults.txt" | head -n 250)
	check "nothing in the background adds to page faults on arm64" \
		exits 0 "$PERFIDY" run --kernel "$NEWEST_SERIES" --arch arm64 --settings kernel "${copies[@]}"
fi
