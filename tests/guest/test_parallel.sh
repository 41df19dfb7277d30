#!/bin/bash
# Guests whose CPUs run in parallel, and the races that are held in them.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

export PERFIDY_ACCEL=tcg
witness=$PERFIDY_SOURCE/corpus/known/fork-misses-ioctl.txt
qemu=qemu-system-$(uname -m)
cd "$scratch" || exit

# Running free, it shows about once in a hundred times. A busy host spoils some holds.
a_hold_shows_a_real_race() {
	local copies=() i

	for ((i = 0; i < 30; i++)); do copies+=("$witness"); done
	"$PERFIDY" run --kernel "$DEFAULT_SERIES" "${copies[@]}" >output 2>&1
	(($(grep -cF 'known (fork-misses-ioctl)' output) >= 6))
}

its_reproducer_carries_the_hold() {
	"$PERFIDY" emit "$witness" >repro.c && grep -q prepare_hold repro.c &&
		cc -Wall -Werror -pthread -o repro repro.c &&
		exits 1 "$PERFIDY" exec --kernel "$DEFAULT_SERIES" ./repro && grep -q 'the count' output
}

a_campaign_holds_races() {
	exits 0 "$PERFIDY" fuzz --fault none --jobs 1 --seed 1 --programs 250 --out campaign &&
		summary_has campaign '.held_races >= 10 and .races > .held_races and .unconfirmed == []'
}

the_example_runs() {
	exits 0 "$PERFIDY" run --fault none "$PERFIDY_SOURCE/tests/data/programs/holds.txt" &&
		grep -q 'count=5' output
}

# The child gets the thread's memory, which names an epoll descriptor that it did not get.
a_fork_may_race_with_epoll() {
	cat >epoll.txt <<-EOF
		perfidy program 1
		settings kernel
		t0: open e0 task-clock inherit
		t0: thread t1
		race
		t0: hold at=inherit_task_group/alloc_perf_context
		t0: fork t2
		t1: poll e0 epoll
		end
		t2: poll e0 events=0 epoll
	EOF
	exits 0 "$PERFIDY" run --fault none epoll.txt epoll.txt epoll.txt
}

# The test needs two CPUs at one instant, which a busy host seldom gives, and such a QEMU may not even boot.
a_qemu_with_the_int3_bug_takes_turns() {
	local tries

	cat >liar <<-EOF
		#!/bin/sh
		[ "\$1" != --version ] || exec echo QEMU emulator version 99.0
		echo "\$*" >last-start
		exec $qemu "\$@"
	EOF
	chmod +x liar
	for ((tries = 0; tries < 40; tries++)); do
		"$PERFIDY" exec --fault none --qemu liar /bin/true >output 2>&1 &&
			grep -q 'run code that has been overwritten' output && grep -q thread=single last-start && return
	done
	return 1
}

a_boot_that_dies_is_tried_again() {
	cat >fickle <<-EOF
		#!/bin/sh
		[ "\$1" != --version ] || exec echo QEMU emulator version 99.0
		case "\$*" in *-kernel*) mkdir "$scratch/died" 2>/dev/null &&
			set -- "\$@" -append "console=ttyS0 rdinit=/none panic=-1" ;; esac
		for word; do shift && set -- "\$@" "\$(echo "\$word" | sed s/thread=multi/thread=single/)"; done
		exec $qemu "\$@"
	EOF
	chmod +x fickle
	exits 0 "$PERFIDY" exec --fault none --qemu fickle /bin/true && [[ -d died ]]
}

a_failed_download_is_not_repeated() {
	local -x PERFIDY_CACHE=$scratch/cache APT_CONFIG=$scratch/apt.conf

	printf 'Dir::Etc::%s "/dev/null";\n' SourceList SourceParts >apt.conf
	exits 1 "$PERFIDY_SOURCE/scripts/newer-qemu.sh" && grep -q 'cannot get' output &&
		exits 1 "$PERFIDY_SOURCE/scripts/newer-qemu.sh" && [[ ! -s output ]]
}

check "a failed download of QEMU is not repeated at once" a_failed_download_is_not_repeated
if "$qemu" --version | grep -q 'version 7\.'; then
	check "a QEMU with the int3 bug is caught, and its CPUs take turns" a_qemu_with_the_int3_bug_takes_turns
fi
check "a boot that dies is tried again" a_boot_that_dies_is_tried_again
check "a hold lasts across an exec" the_example_runs
check "a fork may race with epoll" a_fork_may_race_with_epoll
check "a hold shows a real race often" a_hold_shows_a_real_race
check "its reproducer carries the hold, and shows it too" its_reproducer_carries_the_hold
check "a campaign holds races, and finds nothing false" a_campaign_holds_races
