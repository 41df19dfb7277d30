#!/bin/bash
# perfidy minimize on logs and long programs, and fuzz --until.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

operations_in() {
	grep -cE '^ *(t[0-9]+|signal [0-9]+):' "$1"
}

# lengthen FAULT OPERATIONS
lengthen() {
	awk -v operations="$2" -v seed=1 -f "$PERFIDY_SOURCE/bench/lengthen.awk" \
		"$PERFIDY_SOURCE/corpus/faults/$1.txt"
}

for fault in oops later; do
	"$PERFIDY" run --fault "crash-$fault" "$PERFIDY_SOURCE/corpus/faults/crash-$fault.txt" |
		sed 's/^/> /; s/$/\r/' >"$fault.eml"
done

hunts_the_oops() {
	exits 1 "$PERFIDY" fuzz --fault crash-oops --until oops.eml --seed 1 --jobs 1 \
		--programs 20000 --out hunt &&
		summary_has hunt '(.until | startswith("NULL pointer dereference in")) and
			.until_found == .findings[-1].name and
			(.findings[-1] | .operations > 0 and .operations <= 12 and .private)' &&
		finding=hunt/findings/$(first_finding hunt name)
}

log_ends_with_the_original() {
	(($(grep -c '^perfidy program' "$finding/log.txt") > 1)) &&
		cmp -s <(grep -v '^check\|^perfidy' "$finding/original.txt") \
			<(tac "$finding/log.txt" | sed '/^perfidy/,$d' | tac)
}

if check "fuzz --until finds and minimizes the crash of an email" hunts_the_oops; then
	check "the programs before the crash survive it" log_ends_with_the_original
	check "its repro.c brings the same crash" reproduces_only_with crash-oops hunt
	check "its report has file and line" grep -q 'RIP: .* kernel/events/core.c:[0-9]*$' \
		"$finding/report.txt"
	check "and frames that are no guess" grep -q '\]  do_syscall_64+' "$finding/report.txt"
fi

# With so many ioctls the oops is in one function, and with fewer than 17 in others.
follows_a_wandering_crash() {
	{ sed '/munmap/,$d' "$PERFIDY_SOURCE/corpus/faults/crash-wanders.txt" &&
		yes 't0: reset e0' | head -n 20 && printf 't0: munmap e0\nt0: close e0\n'; } >wanders.txt
	exits 1 "$PERFIDY" minimize wanders.txt --fault crash-wanders --jobs 1 --out wandered &&
		(($(operations_in wandered/program.txt) <= 5))
}

check "a crash that moves about ends at a few operations" follows_a_wandering_crash

innocent() {
	for _ in $(seq "$1"); do
		printf 'perfidy program 1\nt0: open e0 dummy\nt0: mmap e0 1\nt0: read e0\n'
	done
}

{
	innocent 20
	printf 'perfidy program 1\nt0: open e3 dummy\nt0: mmap e3 2\nt0: nap\nt0: pause e3 1\n'
	innocent 30
	printf 'perfidy program 1\nt0: open e1 dummy\nt0: mmap e1 0\nt0: open e0 dummy\n'
	printf 't0: read e0\nt0: set_output e0 to=e1\n'
	innocent 3
} | sed 's/$/\r/' | gzip >log.gz

finds_both_culprits() {
	exits 1 "$PERFIDY" minimize log.gz --crash later.eml --fault crash-later --jobs 2 --out two &&
		[[ $(grep -c '^perfidy program' two/culprits.txt) == 2 ]] &&
		grep -q pause two/culprits.txt && (($(operations_in two/program.txt) <= 9))
}

replays_a_log() {
	exits 1 "$PERFIDY" run --fault crash-later log.gz &&
		grep -q '^55 programs: 54 passed, .* 1 failed' output
}

# seek_the_named_crash TIME
seek_the_named_crash() {
	rm -rf other
	exits 3 "$PERFIDY" minimize "$PERFIDY_SOURCE/corpus/faults/crash-warn.txt" --crash later.eml \
		--fault crash-warn --jobs 1 --time "$1" --out other
}

# The search takes all the time that it is given, and a busy host needs more to run the program once.
keeps_to_the_named_crash() {
	seek_the_named_crash 10s && { [[ -d other/unconfirmed ]] || seek_the_named_crash 2m; } &&
		grep -q 'nothing was checked: the time was up' output &&
		grep -q 'did not bring "kernel BUG' output && [[ ! -e other/report.txt ]] &&
		grep -q '^kernel.crash: WARNING' other/unconfirmed/*/report.txt
}

check "minimize finds the two guilty programs of a log" finds_both_culprits
check "run replays a log" replays_a_log
check "another crash than the named one is saved apart" keeps_to_the_named_crash

shrinks_a_wrong_number() {
	# The model stops at the second t9, so the rest has to be judged in pieces.
	lengthen stopped-task-time 1500 |
		sed '/^check/a t0: fork t9\nt9: exit\nt0: fork t9\nt9: exit' >long.txt
	exits 1 "$PERFIDY" minimize long.txt --fault stopped-task-time --jobs 2 --out number &&
		grep -q '^time.order' number/report.txt && (($(operations_in number/program.txt) <= 8))
}

# Progress tells when there is something to keep.
keeps_the_best_on_ctrl_c() {
	local pid

	lengthen crash-warn 5000 >crashing.txt
	"$PERFIDY" minimize crashing.txt --fault crash-warn --jobs 1 --out stopped >report 2>progress &
	pid=$!
	until grep -sE 'shrinking: [0-9]+ ' progress | grep -qv ': 5000 '; do
		kill -0 "$pid" 2>/dev/null || return
		sleep 0.05
	done
	kill -INT "$pid"
	wait "$pid"
	(($? == 1)) && grep -q 'minimizing was cut short' stopped/report.txt &&
		grep -q '^\[.*RIP: .* kernel/events/core.c:[0-9]*$' stopped/report.txt &&
		(($(operations_in stopped/program.txt) < 5000)) &&
		exits 1 "$PERFIDY" run --fault crash-warn stopped/program.txt
}

# Once the fault has been set off, any read of a breakpoint fails on that guest.
keeps_what_does_the_damage() {
	exits 1 "$PERFIDY" minimize "$PERFIDY_SOURCE/corpus/faults/miscount-later.txt" \
		--fault miscount-later --jobs 1 --out lasting &&
		grep -q 'pause' lasting/program.txt &&
		exits 1 "$PERFIDY" run --fault miscount-later lasting/program.txt
}

# The stored count is one that no kernel gives, and this one has a bug that the trace's baseline lacks.
turns_to_what_this_kernel_does() {
	sed 's/^program$/baseline_lacks member-starts-late\n&/; s/ 0 0 0x5a/ 0 99 0x5a/' \
		"$PERFIDY_SOURCE/tests/data/traces/member-starts-late.known" >stored.trace
	exits 1 "$PERFIDY" minimize stored.trace --jobs 1 --out turned &&
		grep -q '^count.exact: the baseline lacks member-starts-late' turned/report.txt &&
		grep -q '^count.exact: the count is too high' turned/unconfirmed/*/report.txt
}

check "a stored failure that does not come back hides no other" turns_to_what_this_kernel_does
check "a wrong number that outlasts its program keeps its cause" keeps_what_does_the_damage
check "a long program with a wrong number is shrunk" shrinks_a_wrong_number
check "Ctrl-C keeps the best so far, which still fails" keeps_the_best_on_ctrl_c
