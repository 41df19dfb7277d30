#!/bin/bash
# A test of what perfidy has not heard of is run, minimized, emitted and exported like any other.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
example=$PWD/tests/data/programs/raw.txt
cd "$scratch" || exit

# DISABLE, by its number, stands in for a new ioctl that should have left the event counting.
cat >wrong.txt <<'END'
perfidy program 1
t0: open e1 task-clock
t0: open e0 breakpoint
t0: nap
t0: ioctl e0 _IO('$', 1)
t0: write 5
t0: read e0
t0: read e1
expect r5.count == 5
END
sed "s/_IO('\\$', 1)/_IO('\\$', 200)/" wrong.txt >lacking.txt

expect "the example passes, and a test of what the kernel lacks is skipped" 0 "does not take r3" \
	"$PERFIDY" run --kernel "$NEWEST_SERIES" "$example" lacking.txt
expect "a line that fails is minimized" 1 "expected: r3.count == 5" \
	"$PERFIDY" minimize --kernel "$NEWEST_SERIES" --jobs 1 --out small wrong.txt
expect "its C fails too" 0 "showed it in 5 of 5 runs" cat small/report.txt
expect "and it leaves no other finding" 1 "" test -e small/unconfirmed
expect "it is exported" 0 "" "$PERFIDY" regress --export selftests wrong.txt
expect "with its line" 0 "read.count == 5 does not hold" grep -r "does not hold" selftests
expect "a campaign finds what is new, and tries it" 0 "event.raw-field" \
	"$PERFIDY" fuzz --kernel "$NEWEST_SERIES" --jobs 1 --seed 1 --programs 60 --out campaign
