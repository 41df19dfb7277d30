#!/bin/bash
# A campaign's folder and summary, Ctrl-C, and perfidy minimize.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

runs_to_its_count() {
	PERFIDY_TRACES=traces exits 0 "$PERFIDY" fuzz --fault none --seed 1 --jobs 2 --programs 20 &&
		summary_has logs/latest '.version == 1 and .finished and .programs == 20 and .seed == 1 and
			.boots >= 2 and .claims["call.result"] > 0 and .sampling_hole.usual_gap_ns > 0'
}

judges_kept_traces() {
	exits 0 "$PERFIDY" run traces/* && grep -q '^20 programs: .* 0 failed' output
}

spares_earlier_results() {
	mkdir foreign && cp logs/latest/summary.json foreign &&
		exits 2 "$PERFIDY" fuzz --fault none --programs 1 --out foreign &&
		grep -q 'holds earlier results' output && [[ $(ls foreign) == summary.json ]]
}

check "a campaign runs as many programs as asked, into logs/latest" runs_to_its_count
check "PERFIDY_TRACES keeps each run, to be judged again" judges_kept_traces
check "results that are no campaign to resume are not overwritten" spares_earlier_results

survives_a_killed_guest() {
	local pid

	"$PERFIDY" fuzz --fault none --seed 1 --jobs 1 --programs 100 --out killed >output 2>&1 &
	pid=$!
	until [[ -e killed/summary.json ]]; do
		kill -0 "$pid" 2>/dev/null || return
		sleep 0.01
	done
	# shellcheck disable=SC2046 # the process id of the campaign's one guest
	kill -KILL $(cat "/proc/$pid/task/"*/children)
	wait "$pid" && summary_has killed '.programs == 100 and .lost_guests == 1 and .boots >= 2' &&
		grep -q 'Linux version' killed/lost/console-1.txt && grep -q '^t0: ' killed/lost/log-1.txt &&
		grep -q '^perfidy: lost the guest: QEMU ended' killed/lost/console-1.txt
}

# script(1) gives it a terminal.
redraws_its_status() {
	NO_COLOR=1 TERM=xterm script -qec "stty cols 50 rows 9; $(printf %q "$PERFIDY") fuzz \
		--fault none --seed 1 --jobs 1 --time 1s --out terminal" /dev/null >output &&
		grep -qE 'progress .*[0-9]%.* left' output &&
		grep -q '^coverage ' output && grep -q '^findings  0 new' output &&
		grep -q '^claims ' output && grep -q $'\r\e\\[J' output &&
		! grep -qE $'\e\\[[0-9]*m|\e\\[([89]|[0-9]{2})A|[^\r\e]{50}\e\\[K' output
}

sums_up_without_a_reader() {
	"$PERFIDY" fuzz --fault none --seed 1 --jobs 1 --programs 1 --out unread 2>output |
		head -n 1 >/dev/null
	((PIPESTATUS[0] == 2)) && summary_has unread .finished && grep -q 'standard output' output
}

outlives_its_terminal() {
	nohup "$PERFIDY" fuzz --fault none --seed 1 --jobs 1 --programs 5 --out kept >output 2>&1 &
	until [[ -e kept ]]; do
		kill -0 $! 2>/dev/null || return
		sleep 0.01
	done
	kill -HUP $!
	wait $! && summary_has kept '.programs == 5'
}

check "a killed guest is replaced, and its console is kept" survives_a_killed_guest
check "the last quarter of a short campaign has the kernel's own settings" summary_has killed '.untuned_programs == 25'
check "a terminal gets a screen that fits it, and no colour under NO_COLOR" redraws_its_status
check "a closed pipe does not kill a campaign" sums_up_without_a_reader
check "under nohup, SIGHUP does not end a campaign" outlives_its_terminal

# Ctrl-C while a confirmed failure is being minimized.
interrupt_triage() {
	local pid status

	"$PERFIDY" fuzz --fault crash-warn --seed 1 --jobs 1 --programs 20000 --out stopped \
		>output 2>&1 &
	pid=$!
	until grep -qs '^confirmed *yes' stopped/pending/kernel.crash-*/report.txt; do
		kill -0 "$pid" 2>/dev/null || return
		sleep 0.05
	done
	cp stopped/pending/kernel.crash-*/original.txt pending.txt
	until guests=$(cat "/proc/$pid/task/"*/children) && [[ $guests ]]; do
		kill -0 "$pid" 2>/dev/null || return
	done
	kill -INT "$pid"
	wait "$pid"
	status=$?
	((status == 1))
}

no_guest_is_left() {
	local guest

	for guest in $guests; do
		[[ ! -e /proc/$guest ]] || return
	done
}

keeps_the_finding() {
	summary_has stopped '.finished and any(.findings[]; .oracle == "kernel.crash")' &&
		cmp -s pending.txt stopped/findings/kernel.crash-*/original.txt &&
		[[ ! -e stopped/pending ]]
}

if check "Ctrl-C during minimizing exits 1" interrupt_triage; then
	check "Ctrl-C leaves no QEMU" no_guest_is_left
	check "Ctrl-C loses no finding" keeps_the_finding
fi

cat >padded.txt <<'END'
perfidy program 1
t0: thread t2
t0: open e4 page-faults inherit read_format=ID
t2: open e7 task-clock exclude_hv read_format=TOTAL_TIME_ENABLED|ID
t0: touch 9
t2: spin 2000
t2: read e7
t0: read e4
t2: reset e7
t2: read e7
t0: close e4
END

minimizes() {
	exits 1 "$PERFIDY" minimize "$1" --fault reset-clears-time --out "$2" &&
		(($(grep -c '^t[0-9]' "$2/program.txt") <= 5)) && grep -q '^t0: reset' "$2/program.txt" &&
		! grep -qE '^t[1-9]|page-faults|exclude_hv' "$2/program.txt"
}

finds_nothing() {
	exits 0 "$PERFIDY" minimize padded.txt --fault none --out sound && [[ ! -e sound ]]
}

keeps_what_does_not_return() {
	exits 0 "$PERFIDY" minimize small/trace.txt --fault none --out gone &&
		grep -q '^confirmed *no' gone/report.txt && [[ -s gone/trace.txt ]]
}

knows_a_crash() {
	exits 0 "$PERFIDY" minimize "$PERFIDY_SOURCE/corpus/known/sleeping-context-warns.txt" \
		--fault none --out warned &&
		grep -q '^known as *sleeping-context-warns' warned/report.txt
}

check "minimize does not fail for a known crash" knows_a_crash
check "minimize shrinks a program" minimizes padded.txt small
check "minimize takes a finding's folder" minimizes small again
check "minimize writes nothing for a sound program" finds_nothing
check "a stored failure that never comes back is unconfirmed" keeps_what_does_not_return
check "minimize refuses a missing input" exits 2 "$PERFIDY" minimize absent --out nowhere
