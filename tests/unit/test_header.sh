#!/bin/bash
# Usage: test_header.sh [HEADER]
#
# Every field, size, bit, event, record type, ioctl and flag of perf_event.h (by default the installed one) is in our tables.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

header=${1:-/usr/include/linux/perf_event.h}

# Reads the header, less its comments.
list_names() {
	awk '
	/^struct perf_event_attr \{/ { in_attr = 1; next }
	/^\};/ { in_attr = within = 0 }
	in_attr && /[a-z0-9_] *(: *[0-9]+ *)?[;,]/ {
		sub(/ *(: *[0-9]+ *)?[;,].*/, "")
		if ($NF !~ /^__reserved/)
			print "FIELD(" $NF ")"
		if ($NF !~ /^__reserved|^aux_(start_paused|pause|resume)$/)
			print "#ifndef NO_MEMBERS\nMEMBER(" $NF ")\n#endif"
	}
	/^enum / { within = $2 }
	$1 ~ /^PERF_/ && $1 !~ /_MAX$/ && $2 == "=" {
		if (within == "perf_event_sample_format") print "SAMPLE(" $1 ")"
		if (within == "perf_event_read_format") print "FORMAT(" $1 ")"
		if (within == "perf_sw_ids") print "SOFTWARE(" $1 ")"
		if (within == "perf_event_type") print "RECORD(" $1 ")"
		if (within ~ /^perf_(type_id|hw_.*|branch_sample_type)$/) print "IMPORTED(" $1 ")"
	}
	$1 == "#define" && $2 ~ /^PERF_ATTR_SIZE_VER/ { print "IMPORTED(" $2 ")" }
	$1 == "#define" && $2 ~ /^PERF_EVENT_IOC_/ { print "IOCTL(" $2 ")" }
	$1 == "#define" && $2 ~ /^PERF_FLAG_/ { print "FLAG(" $2 ")" }'
}

# compare [SED-SCRIPT [FLAG]]. A field that our struct lacks does not compile without -DNO_MEMBERS.
compare() {
	mkdir -p "$scratch/linux"
	sed -e "${1:-}" "$header" >"$scratch/linux/perf_event.h" || return 2
	cc -fpreprocessed -dD -E -P -w "$scratch/linux/perf_event.h" | tr '\t' ' ' |
		list_names >"$scratch/names.h"
	cc -w -D_GNU_SOURCE -I. -I"$scratch" -ffunction-sections -Wl,--gc-sections "${@:2}" \
		-o "$scratch/check" tests/data/header_check.c replay/import/constants.c \
		program/{attr,catalog,features,op_table,record,symbol}.c \
		base/{error,intern,lines,text,util}.c || return 2
	"$scratch/check"
}

expect "our tables agree with $header" 0 "names agree" compare "" -DNO_MEMBERS
expect "so does our struct" 0 "names agree" compare
for name in 'FIELD(type)' 'FIELD(precise_ip)' 'FIELD(sig_data)' 'SAMPLE(PERF_SAMPLE_CGROUP)' \
	'FORMAT(PERF_FORMAT_LOST)' 'SOFTWARE(PERF_COUNT_SW_DUMMY)' 'FLAG(PERF_FLAG_FD_OUTPUT)' \
	'IOCTL(PERF_EVENT_IOC_QUERY_BPF)' 'RECORD(PERF_RECORD_TEXT_POKE)' 'MEMBER(sigtrap)' \
	'IMPORTED(PERF_ATTR_SIZE_VER7)' 'IMPORTED(PERF_SAMPLE_BRANCH_HW_INDEX)'; do
	expect "the comparison covers $name" 0 "" grep -qxF "$name" "$scratch/names.h"
done

expect "a new field is noticed" 1 "novelty is missing" compare '
	s/__reserved_1 *: *[0-9]*;/novelty : 1;/
	s/^\tPERF_FORMAT_MAX/\tPERF_FORMAT_NOVELTY = 1U << 20,\n&/
	s/^\tPERF_RECORD_MAX/\tPERF_RECORD_NOVELTY = 99,\n&/
	s/^\tPERF_COUNT_SW_MAX/\tPERF_COUNT_SW_NOVELTY = 12,\n&/
	s/^#define PERF_ATTR_SIZE_VER0/#define PERF_ATTR_SIZE_VER99 512\n&/
	s/^#define PERF_EVENT_IOC_ENABLE/#define PERF_EVENT_IOC_NOVELTY _IO(36, 99)\n&/' -DNO_MEMBERS
cp "$scratch/output" "$scratch/novelties"
for name in PERF_{FORMAT,RECORD,COUNT_SW,EVENT_IOC}_NOVELTY PERF_ATTR_SIZE_VER99; do
	expect "so is $name" 0 "$name is missing" cat "$scratch/novelties"
done
