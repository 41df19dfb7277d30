#!/bin/bash
# Runs that are written by hand: a known bug excuses only what its cause can bring.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

FILLER=0x5a5a5a5a5a5a5a5a
kernel=second-mmap-leaks-mlock # whose witness's trace describes it

# judged NAME STATUS TEXT 'OPERATION[ -> RESULT [WORD...]]'...: each takes 100 us.
judged() {
	local step index=0 result words

	{
		sed '/^program$/q' "tests/data/traces/$kernel.known"
		printf '%s\n' 'perfidy program 1' "${@:4}" results | sed 's/ -> .*//'
		for step in "${@:4}"; do
			[[ $step == *' -> '* ]] || step+=' -> 0'
			read -r result words <<<"${step#* -> }"
			echo "$index $result $((3000000000 + index * 101000)) $((3000100000 + index * 101000)) 0 $words"
			((++index))
		done
		printf 'tids 135 136%s\nending complete\n' "$(printf ' 0%.0s' {1..14})"
	} >"$scratch/run.trace"
	expect "$1" "$2" "$3" "$PERFIDY" run "$scratch/run.trace"
}

# reading EVENT WORD...
reading() {
	echo "t0: read $1 -> $((8 * ($# - 1))) ${*:2} $FILLER"
}

breakpoint='t0: open e0 breakpoint -> 7'
write='t0: write 5 -> 0 0x10000000'
timed=read_format=TOTAL_TIME_ENABLED

judged "a bad length is refused" 1 "new: open succeeded" 't0: open e0 breakpoint bp_len=9 -> 7'
judged "by MODIFY_ATTRIBUTES too" 1 "new: modify gave the wrong errno" "$breakpoint" 't0: modify e0 bp_len=0 -> -14'

mapfile -t dups < <(for ((i = 1; i <= 256; i++)); do echo "t0: dup e0 e$i -> $((7 + i))"; done)
judged "an event outlives one of many descriptors" 0 "new failures: 0" \
	"$breakpoint" "${dups[@]}" 't0: close e1' "$write" "$(reading e0 5)"

judged "a uprobe counts after its exec" 1 "at r3, new" \
	't0: open e0 uprobe enable_on_exec disabled -> 7' 't0: exec' 't0: call 5 -> 0 0' "$(reading e0 0)"
judged "a small ring fits its process's limit" 1 "at r3, new" \
	't0: fork t1' 't1: drop_privilege' 't1: open e0 dummy exclude_kernel -> 7' 't1: mmap e0 1 -> -1'
judged "a shared ring brings no other errno" 1 "at r7, new" \
	't0: fork t1' 't1: drop_privilege' 't1: open e0 dummy exclude_kernel -> 7' 't1: mmap e0 1' 't1: fork t2' \
	't2: mmap e0 1' 't1: open e1 dummy exclude_kernel -> 8' 't1: mmap e1 1 -> -14'
judged "a stale clock gives no time to an event that is off" 1 "at r5, new" \
	"t0: open e0 dummy cpu=0 in_cgroup=a $timed disabled -> 7" 't0: join a' 't0: enable e0' 't0: disable e0' \
	"$(reading e0 0 150000)" "$(reading e0 0 200150000)"
judged "nor does an earlier mmap" 1 "at r4, new" \
	"t0: open e0 task-clock $timed -> 7" 't0: mmap e0 1' 't0: disable e0' \
	"$(reading e0 150000 150000)" "$(reading e0 150000 300000)"
judged "a context is awake if its cgroup runs" 1 "at r5, new" \
	't0: join a' 't0: open e0 dummy cpu=0 in_cgroup=a -> 7' 't0: open e1 breakpoint target=all cpu=0 disabled -> 8' \
	't0: enable e1' "$write" "$(reading e1 0)"
judged "a PMU stands on one CPU only" 1 "at r5, new" \
	't0: open e0 context-switches cpu=0 in_cgroup=a sample_period=1 disabled -> 7' 't0: refresh e0 1' 't0: move 1' \
	't0: open e1 page-faults cpu=1 -> 8' 't0: touch 5 -> 0 0x10000000' "$(reading e1 0)"

kernel=cpu-context-asleep
judged "a clock that was left running gives none to an event that is off" 1 "at r6, new" \
	't0: join a' "t0: open e0 dummy cpu=0 in_cgroup=a $timed -> 7" 't0: disable e0' 't0: enable e0' 't0: disable e0' \
	"$(reading e0 0 150000)" "$(reading e0 0 600000)"

kernel=last-unmap-takes-refund
judged "a limit that is not spent stops nothing" 1 "at r6, new" \
	't0: open e0 breakpoint sample_period=100 disabled -> 7' 't0: refresh e0 5' 't0: write 1 -> 0 0x10000000' \
	't0: disable e0' 't0: enable e0' "$write" "$(reading e0 1)"
