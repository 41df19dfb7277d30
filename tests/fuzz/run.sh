#!/bin/bash
# Usage: run.sh HARNESS OUT TIME JOBS [PARSER...]
#
# Runs afl-fuzz on each parser, or on all, for TIME (90s, 10m, 2h), JOBS at once. Work goes to a new
# folder OUT/PARSER.*. Exits with 1 if an input crashes, hangs or leaks, and names it.
set -u

harness=$1 out=$2 time=$3 jobs=$4
shift 4
source=$(dirname "$0")/../..
export PERFIDY_SOURCE=$source

refuse() {
	echo "fuzz-self: $*" >&2
	exit 2
}

# The sources whose string constants make a parser's dictionary.
vocabulary_of() {
	case $1 in
	program) echo program/{op_table,parse,attr,symbol}.c program/operations.h ;;
	trace) echo program/{op_table,recording,attr,features,catalog}.c program/operations.h ;;
	console) echo vm/{crash,crash_file,frames,klog,klog_prefix,stack}.c ;;
	perf_fuzzer) echo replay/import/perf_fuzzer{,_attr}.c ;;
	syzkaller | strace | perf_verbose) echo replay/import/{"$1",syscalls,attr,files}.c ;;
	esac
}

# Those constants, and the commonest words of the seeds.
write_dictionary() {
	local parser=$1 seeds=$2 file

	for file in $(vocabulary_of "$parser"); do
		grep -v '^#include' "$source/$file" | grep -o '"[^"]*"' | grep -Ex '"[^\\%]{2,32}"'
	done
	cat "$seeds"/* | grep -aoE '[A-Za-z_][A-Za-z_$-]{2,31}' | sort | uniq -c | sort -rn |
		awk 'NR <= 200 { print "\"" $2 "\"" }'
	printf '"%s"\n' -1 255 65536 2147483648 4294967295 0x7fffffffffffffff 0x8000000000000000
}

# LeakSanitizer cannot look into a process that afl-fuzz keeps alive.
first_leak() {
	local parser=$1 input
	shift

	"$harness" "$parser" "$@" 2>/dev/null && return
	for input in "$@"; do
		"$harness" "$parser" "$input" 2>/dev/null || { echo "$input" && return; }
	done
}

fuzz() {
	local parser=$1 work input
	shopt -s nullglob

	work=$(mktemp -d "$out/$parser.XXXX") && "$harness" "$parser" --seed "$work/seeds" || return 1
	write_dictionary "$parser" "$work/seeds" | sort -u >"$work/dictionary"
	echo "$parser: fuzzing for $time in $work"
	if ! AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_FAST_CAL=1 AFL_DISABLE_TRIM=1 \
		AFL_CRASHING_SEEDS_AS_NEW_CRASH=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 \
		afl-fuzz -i "$work/seeds" -x "$work/dictionary" -o "$work" -V "$seconds" -t 3000 \
		-G 16384 -- "$harness" "$parser" >"$work/log" 2>&1; then
		echo "$parser: afl-fuzz failed; see $work/log" >&2
		return 1
	fi

	local finds=("$work"/default/{crashes,hangs}/id*)
	mapfile -tO "${#finds[@]}" finds < <(first_leak "$parser" "$work"/default/queue/id*)
	awk -v parser="$parser" -v finds="${#finds[@]}" '{ value[$1] = $3 } END {
		printf "%s: %s executions, %s edges, %d finds\n", parser, value["execs_done"],
			value["edges_found"], finds }' "$work/default/fuzzer_stats"
	for input in "${finds[@]}"; do
		echo "  fails: $harness $parser '$input'"
	done
	((${#finds[@]} == 0))
}

[[ $time =~ ^([1-9][0-9]{0,6})([smh]?)$ ]] || refuse "TIME is \"$time\": use 90s, 10m or 2h"
case ${BASH_REMATCH[2]} in
h) seconds=$((BASH_REMATCH[1] * 3600)) ;;
m) seconds=$((BASH_REMATCH[1] * 60)) ;;
*) seconds=${BASH_REMATCH[1]} ;;
esac
[[ $jobs =~ ^[1-9][0-9]*$ ]] || refuse "JOBS is \"$jobs\": use a number from 1 up"
mapfile -t known < <("$harness")
(($#)) || set -- "${known[@]}"
for parser in "$@"; do
	[[ " ${known[*]} " == *" $parser "* ]] || refuse "no parser is called \"$parser\": use ${known[*]}"
done
mkdir -p "$out" || exit 2

status=0 running=0
for parser in "$@"; do
	if ((running == jobs)); then
		wait -n || status=1
		running=$((running - 1))
	fi
	fuzz "$parser" &
	running=$((running + 1))
done
for (( ; running > 0; running--)); do
	wait -n || status=1
done
exit $status
