#!/bin/bash
# Usage: bench/import.sh [CALLS]
#
# Time and peak memory of `perfidy import` for each format, at CALLS calls (100,000 by default) and
# at ten times as many. Linear growth gives ratios of 10 or less. It needs GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
PERFIDY=${PERFIDY:-build/perfidy}
small=${1:-100000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# generate FORMAT CALLS: rounds of ten calls, with 500 events open and a child for each round.
generate() {
	awk -v format="$1" -v calls="$2" '
	function zeroes(count, zero,    text) {
		while (count--) text = text zero
		return text
	}
	function perf_fuzzer() {
		printf "O %d 0 -1 -1 0 1 80 2 %x 3 3 1 1%s\n", fd, round + 1, fuzzer_tail
		printf "M 12288 %d 0x%x000\nF 1\nI %d 9216 1\nI %d 1074275332 %d\n", fd, fd * 4, fd, fd, round
		printf "R %d 24\np 1 %d 1 0\nF 0\nU %d 12288 0x%x000\nC %d\n", fd, fd, fd, fd * 4, old
	}
	function strace(    child) {
		child = 100 + round % 30000
		printf "1 perf_event_open({type=PERF_TYPE_SOFTWARE, size=PERF_ATTR_SIZE_VER7, " \
			"config=PERF_COUNT_SW_PAGE_FAULTS, sample_period=%d, " \
			"sample_type=PERF_SAMPLE_IP|PERF_SAMPLE_TID, read_format=0, disabled=1, " \
			"inherit=1, precise_ip=0 /* arbitrary skid */, ...}, 0, -1, -1, 0) = %d\n", round + 1, fd
		printf "1 mmap(NULL, 12288, PROT_READ|PROT_WRITE, MAP_SHARED, %d, 0) = 0x%x000\n", fd, fd * 4
		printf "1 clone(child_stack=NULL, flags=SIGCHLD) = %d\n", child
		printf "1 ioctl(%d, PERF_EVENT_IOC_ENABLE, 0 <unfinished ...>\n", fd
		printf "%d ioctl(%d, PERF_EVENT_IOC_PERIOD, [%d]) = 0\n", child, fd, round
		printf "1 <... ioctl resumed>) = 0\n1 read(%d, \"\\0\\0\\0\\0\\0\\0\\0\\0\", 8) = 8\n", fd
		printf "1 brk(NULL) = 0x1000\n%d exit_group(0) = ?\n%d +++ exited with 0 +++\n", child, child
		printf "1 munmap(0x%x000, 12288) = 0\n1 close(%d) = 0\n", fd * 4, old
	}
	function syzkaller() {
		printf "1s ago: executing program 0 (id=%d):\n", round
		printf "r0 = perf_event_open(&(0x7f0000000000)={0x1, 0x80, 0x2, 0x0, 0x0, 0x0, 0x0, " \
			"0x%x%s, @perf_bp={0x0}}, 0x0, 0x1, 0xffffffffffffffff, 0x0)\n", round + 1, syz_tail
		print "mmap$perf(&(0x7f0000ffd000/0x3000)=nil, 0x3000, 0x3, 0x11, r0, 0x0)"
		print "r1 = syz_clone(0x0, 0x0, 0x0, 0x0, 0x0, 0x0)"
		print "ioctl$PERF_EVENT_IOC_ENABLE(r0, 0x2400, 0x1) (async)"
		printf "ioctl$PERF_EVENT_IOC_PERIOD(r0, 0x40082404, &(0x7f0000000100)=0x%x)\n", round
		print "read(r0, &(0x7f0000000200)=\"\"/24, 0x18)\nsocket$inet(0x2, 0x1, 0x0)\ntkill(r1, 0x9)"
		print "munmap(&(0x7f0000ffd000/0x3000)=nil, 0x3000)\nclose(r0)\n"
	}
	BEGIN {
		fuzzer_tail = zeroes(47, " 0")
		syz_tail = zeroes(42, ", 0x0")
		for (round = 0; round < calls / 10; round++) {
			fd = 3 + round % 501
			old = 3 + (round + 1) % 501
			if (format == "perf_fuzzer") perf_fuzzer()
			else if (format == "strace") strace()
			else syzkaller()
		}
	}'
}

# measure FORMAT CALLS: prints the input's bytes, the CPU seconds and the peak kilobytes.
measure() {
	generate "$1" "$2" >"$scratch/trace"
	command time -f '%U %S %M' -o "$scratch/time" "$PERFIDY" import "$scratch/trace" \
		>/dev/null 2>"$scratch/account"
	grep -q "^$2 calls" "$scratch/account" || { cat "$scratch/account" >&2 && exit 1; }
	awk -v bytes="$(wc -c <"$scratch/trace")" '{ print bytes, $1 + $2, $3 }' "$scratch/time"
}

printf '%-12s %9s %9s %8s %9s\n' format calls 'input MB' 'CPU s' 'peak MB'
for format in perf_fuzzer syzkaller strace; do
	first=$(measure "$format" "$small")
	second=$(measure "$format" $((small * 10)))
	awk -v format="$format" -v calls="$small" '{
		row = "%-12s %9d %9.1f %8.2f %9.1f\n"
		printf row, format, calls, $1 / 1e6, $2, $3 / 1e3
		printf row, "", calls * 10, $4 / 1e6, $5, $6 / 1e3
		printf "%-12s %9s %9.1f %8.1f %9.1f\n", "", "ratio", $4 / $1, $2 ? $5 / $2 : 0, $6 / $3
	}' <<<"$first $second"
done
