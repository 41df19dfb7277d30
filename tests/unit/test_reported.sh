#!/bin/bash
# Traces from bug reports: what `import` makes of them, and what `check` says of their values.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

cases=$PWD/tests/data/reported
real=$PWD/tests/data/foreign
cd "$scratch" || exit

operations() {
	"$PERFIDY" import "$@" 2>/dev/null | awk 'NR > 1 { printf "%s%s ", $1, $2 }'
}

expect "a short dump lacks the period" 0 "the period, sample_type, read_format and every flag are missing: use strace -v" \
	"$PERFIDY" import "$cases/short-attributes.strace"
expect "and its event can sample" 0 "sample_period=" "$PERFIDY" import "$cases/short-attributes.strace"
expect "an address is no event" 2 "no event could be carried over" \
	"$PERFIDY" import "$cases/attributes-by-address.strace"
expect "a probe from tracefs" 0 "open e0 kprobe name=do_sys_openat2 target=all" \
	"$PERFIDY" import "$cases/kprobe-by-tracefs.strace"
expect "is one in C too" 0 '.kprobe_func = (long)"do_sys_openat2"' \
	"$PERFIDY" emit "$cases/kprobe-by-tracefs.strace"
expect "perf -vv" 0 "t0: open e0 task-clock flags=FD_CLOEXEC size=136 sample_freq=500 sample_type=IP|TID disabled freq" \
	"$PERFIDY" import "$cases/perf-vv.txt"
expect "strace -ff, in either order" 0 "t0:id t1:rename t1:exec t1:exit t0:read" \
	operations "$cases"/ff.{149,148}
expect "for every command" 0 "execv" "$PERFIDY" emit "$cases"/ff.{148,149}
expect "the account tells the files apart" 0 "ff.149:10)" "$PERFIDY" import "$cases"/ff.*
expect "other files do not go together" 2 'unexpected "b"' "$PERFIDY" import "$cases/ff.148" b

open() {
	local fd=$1 format=$2 more=${3:-} group=${4:--1}

	echo "perf_event_open({type=PERF_TYPE_HARDWARE, size=128, config=0, sample_period=0, read_format=$format, ${more}wakeup_events=0}, 0, -1, $group, 0) = $fd"
}

# reading FD WORD...
reading() {
	local fd=$1 word byte

	shift
	printf 'read(%d, "' "$fd"
	for word; do
		for byte in {0..7}; do
			printf '\\x%02x' $((word >> 8 * byte & 255))
		done
	done
	echo "\", 64) = $((8 * $#))"
}

{ open 3 3 | sed 's/^/10:00:00.1 /' && echo '10:00:00.2 fork() = 8' && echo '10:00:00.4 close(3) = 0'; } >timed.7
echo '10:00:00.3 ioctl(3, PERF_EVENT_IOC_RESET, 0) = 0' >timed.8
expect "times order the files" 0 "t0:fork t1:reset t0:close" operations timed.*
sed -i 's/^10:00:00.4/00:00:00.4/; s/^10:00:00/23:59:59/' timed.*
expect "across midnight too" 0 "t0:fork t1:reset t0:close" operations timed.*
sed -i 's/^[^ ]* //; s/fork()/clone(flags=CLONE_FILES|CLONE_THREAD)/' timed.*
expect "without them a thread runs at once" 0 "t0:thread t1:reset t0:close" operations timed.*

# judged NAME STATUS TEXT LINE...
judged() {
	printf '%s\n' "${@:4}" >t
	expect "$1" "$2" "$3" "$PERFIDY" check t
}

expect "running exceeds enabled" 1 "impossible-read.strace:2: impossible by time.order" \
	"$PERFIDY" check "$cases/impossible-read.strace"
expect "and how to try it" 1 "perfidy minimize --out small " \
	"$PERFIDY" check "$cases/impossible-read.strace"
expect "no values, no pass" 3 "nothing was checked" "$PERFIDY" check "$cases/short-attributes.strace"
expect "nor from a tool that records none" 3 "nothing was checked" "$PERFIDY" check "$cases/perf-vv.txt"
expect "a cut string is judged as far as it goes" 0 "ff.148:77: some values" "$PERFIDY" check "$cases"/ff.*
for trace in "$real"/*.strace; do
	expect "${trace##*/} is sound" 0 "impossible: 0" "$PERFIDY" check "$trace"
done

reset='ioctl(3, PERF_EVENT_IOC_RESET, 0) = 0'
judged "a count goes back" 1 "count at line 3 - count at line 2 >= 0" \
	"$(open 3 3)" "$(reading 3 9 5 5)" "$(reading 3 8 6 6)"
judged "but for a reset" 0 "" "$(open 3 3)" "$(reading 3 9 5 5)" "$reset" "$(reading 3 8 6 6)"
judged "which leaves the times" 1 "t:4: impossible by time.monotonic" \
	"$(open 3 3)" "$(reading 3 9 5 5)" "$reset" "$(reading 3 8 4 4)"
judged "another PMU's count may be a level" 0 "" \
	"$(open 3 3 | sed s/PERF_TYPE_HARDWARE/11/)" "$(reading 3 9 5 5)" "$(reading 3 8 6 6)"
judged "an untraced thread may have reset it" 0 "" \
	"$(open 3 3)" "clone(flags=CLONE_FILES|CLONE_THREAD) = 8" "$(reading 3 9 5 5)" "$(reading 3 8 6 6)"
judged "reads that overlap have no order" 0 "" "7 $(open 3 3)" "7 fork() = 8" \
	"7 read(3, <unfinished ...>" "8 $(reading 3 9 5 5)" \
	"7 $(reading 3 8 4 4 | sed 's/read(3,/<... read resumed>/')"
judged "a read of the wrong size" 1 "read.layout" "$(open 3 3)" "$(reading 3 9 5)"
judged "unless closes are filtered out" 0 "" "$(open 3 3)" 'read(3, "1\n", 4096) = 2'
judged "a group lacks a member" 1 "t:3: impossible" "$(open 3 8)" "$(open 4 8 '' 3)" "$(reading 3 1 5)"
judged "an id changes" 1 "read.identity" \
	"$(open 3 4)" "ioctl(3, PERF_EVENT_IOC_ID, [7]) = 0" "$(reading 3 1 8)"
judged "a call that must fail" 1 "refresh succeeded, but" "$(open 3 0)" "ioctl(3, PERF_EVENT_IOC_REFRESH, 1) = 0"
judged "a call that must not" 1 "seen: -EINVAL" \
	"$(open 3 0)" "ioctl(3, PERF_EVENT_IOC_ENABLE, 0) = -1 EINVAL (Invalid argument)"
judged "a refusal for want of privilege" 0 "" \
	"$(open 3 0)" "ioctl(3, PERF_EVENT_IOC_ENABLE, 0) = -1 EPERM (Operation not permitted)"
judged "a known bug is named" 1 "it fits the known bug read-tears-times" \
	"fork() = 8" "$(open 3 3 | sed 's/}, 0,/}, 8,/')" "$(reading 3 9 5 6)"
judged "a damaged open ends the judging" 3 "t:2: the calls from here on cannot be followed" \
	"$(open 3 8)" "$(open 4 8 '' 3 | sed s/type=/type=%/)" "$(reading 3 2 5 5)"
judged "after many tasks" 1 "time.order" "7 $(open 3 3)" \
	"$(for pid in {100..140}; do echo "7 fork() = $pid" && echo "$pid exit_group(0) = ?"; done)" \
	"7 $(reading 3 9 5 6)"
judged "a reset by a task too many ends the judging" 3 "cannot be followed" "7 $(open 3 3)" \
	"$(for pid in {100..120}; do echo "7 fork() = $pid"; done)" \
	"7 $(reading 3 9 5 5)" "120 $reset" "7 $(reading 3 8 6 6)"

expect "a known bug's name stands for its program" 0 "seen.count != 5" "$PERFIDY" emit member-starts-late
expect "and so does a corpus program's" 0 "int main" "$PERFIDY" emit faults/stopped-task-time
expect "but a wrong result's for no crash" 2 "is a wrong result, and no crash" \
	"$PERFIDY" fuzz --until member-starts-late

zstd -q --long=31 <"$cases/impossible-read.strace" >long.zst
expect "a decompressor's limit is not called damage" 2 "beyond the decompressor's memory limit" "$PERFIDY" import long.zst

reads() {
	printf 'perfidy program 1\nt0: open e0 task-clock read_format=TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING\n'
	yes 't0: read e0' | head -n "$1"
}

emits_within_a_gigabyte() (
	ulimit -v 1000000
	reads "$1" | "$PERFIDY" emit - | grep "Values are checked from"
)

expect "emit takes the longest program" 0 "Values are checked from operation 19" \
	emits_within_a_gigabyte 199999
expect "and reads no further" 2 "standard input:200002: more than the limit of 200000" \
	"$PERFIDY" emit - < <(reads 100000000000)
