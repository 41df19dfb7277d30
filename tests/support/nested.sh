#!/bin/bash
# The inside of tests/long/test_kvm.sh: an arm64 host with KVM. Arguments pick checks.
set -u
export PERFIDY_SOURCE=$PWD PERFIDY_FORBID_HOST=1
# shellcheck source=tests/support/campaign.sh
. tests/support/campaign.sh

crash=corpus/faults/crash-warn.txt
title='WARNING in _perf_event_reset'

# lines COUNT PATTERN [FILE]
lines() {
	(($(grep -cE -- "$2" "${3:-$scratch/output}") == $1)) && return
	echo "# not $1 lines that match $2:"
	tail -n 40 "${3:-$scratch/output}" | sed 's/^/#   /'
	return 1
}

no_fast_path_is_missing() {
	lines 0 '^perfidy: (guests are emulated|snapshots do not|the guest has no PMU)'
}

# stand_in BEFORE [ARGUMENTS]: a QEMU that first runs that command, and has more arguments.
stand_in() {
	printf '#!/bin/sh\n%s\nexec qemu-system-aarch64 "$@" %s\n' "$1" "${2:-}" >qemu
	chmod +x qemu
}

probes() {
	exits 0 perfidy probe --kernel Image && no_fast_path_is_missing && lines 1 '^guest +KVM$' &&
		lines 1 '^hardware counters +[1-9]' && lines 1 '^  user-reads$'
}

# shellcheck disable=SC2016 # for the stand-in
restores_snapshots() {
	stand_in 'echo "$*" >>starts'
	exits 1 perfidy run --kernel Image --qemu qemu --fault crash-warn "$crash" "$crash" \
		corpus/oracles/pmu.userread.txt && no_fast_path_is_missing && lines 2 "new: $title\$" &&
		lines 1 '^claims: [1-9].* new failures: 0' && lines 2 '-accel kvm .* -incoming' starts
}

# The outer emulator lets a task's reads of a counter past KVM: see its pmreg_access_xevcntr().
fuzzes() {
	exits 0 perfidy fuzz --kernel Image --fault none --jobs 1 --seed 1 --programs 100 --out campaign \
		--append sysctl.kernel.perf_user_access=0 &&
		no_fast_path_is_missing && summary_has campaign '.programs == 100 and .unconfirmed == []' &&
		return
	cat campaign/*/*/report.txt
	return 1
}

reproduces_a_crash() {
	exits 1 perfidy minimize "$crash" --kernel Image --fault crash-warn --jobs 1 --out finding &&
		no_fast_path_is_missing && lines 1 'under KVM' finding/report.txt &&
		exits 0 cc -pthread -o repro finding/repro.c &&
		exits 1 perfidy exec --kernel Image --fault crash-warn ./repro &&
		lines 1 "the kernel crashed: $title\$"
}

misses_the_pmu() {
	stand_in : '-cpu host,pmu=off'
	exits 1 perfidy run --kernel Image --qemu qemu --fault crash-warn "$crash" "$crash" &&
		lines 1 '^perfidy: the guest has no PMU, since KVM or QEMU withholds'
}

# What it passes off as emulation is KVM, since a third emulator would take too long.
# shellcheck disable=SC2016 # for the stand-in
misses_kvm() {
	stand_in 'case "$*" in *"-accel kvm"*) echo "no KVM today" >&2; exit 1 ;; esac
		for word; do shift; case $word in tcg,*) word=kvm ;; esac; set -- "$@" "$word"; done' \
		'-cpu host -machine gic-version=host'
	exits 1 perfidy run --kernel Image --qemu qemu --fault crash-warn "$crash" "$crash" &&
		lines 1 '^perfidy: guests are emulated.* did not start under KVM' && lines 1 '^no KVM today$'
}

declare -A descriptions=(
	[probes]="a guest boots under KVM, and has the host's PMU"
	[restores_snapshots]="crashes are titled, and later guests are restored from a snapshot"
	[fuzzes]="a campaign finds nothing false"
	[reproduces_a_crash]="a crash is minimized, and its reproducer shows it"
	[misses_the_pmu]="a missing PMU is spoken of once"
	[misses_kvm]="so is a QEMU that cannot use KVM"
)
(($#)) || set -- probes restores_snapshots fuzzes reproduces_a_crash misses_the_pmu misses_kvm
for name; do
	check "${descriptions[$name]}" "$name"
done
