#!/bin/bash
# libpfm4 in the guest: arm64's emulated PMU, and x86's tables without one.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

skylake=(--arch x86_64 --fault none --append LIBPFM_FORCE_PMU=skl)

says() {
	grep -qE -- "$1" "$scratch/output" && return
	echo "# no line matches: $1"
	return 1
}

program() {
	printf 'perfidy program 1\nt0: open e0 hardware name=%s\nt0: spin 100\nt0: read e0\n' "$1" \
		>"$scratch/program.txt"
}

lists_x86_tables() {
	exits 0 "$PERFIDY" probe "${skylake[@]}" &&
		says '^  skl: [0-9]+ events, [1-9][0-9]+ unit masks; modifiers:.* c ' &&
		says '0x1cb +0 +[0-9]+  skl::HW_INTERRUPTS:RECEIVED$'
}

# Event 0xd1, unit mask 0x08, and a counter mask of 2 in bits 24 to 31.
emits_the_raw_encoding() {
	program skl::MEM_LOAD_RETIRED:L1_MISS:c=2:u
	exits 0 "$PERFIDY" emit "${skylake[@]}" "$scratch/program.txt" &&
		says 'PERF_TYPE_RAW' &&
		says '.config = 0x20008d1 /\* skl::MEM_LOAD_RETIRED:L1_MISS:c=2:u \*/' &&
		says 'exclude_kernel = 1' && cp "$scratch/output" "$scratch/repro.c" &&
		exits 0 cc -Wall -Wextra -Werror -pthread -o "$scratch/repro" "$scratch/repro.c"
}

refuses_an_unknown_name() {
	program skl::NO_SUCH_EVENT
	exits 2 "$PERFIDY" emit "${skylake[@]}" "$scratch/program.txt" &&
		says 'program.txt: libpfm4 has no hardware event "skl::NO_SUCH_EVENT"'
}

# The first program meets cgroup-switch-stops-pmu, which would leave the second without a count.
replaces_a_guest_whose_test_pmu_has_stopped() {
	sed 's/=cycles/=pulses/; /e2\|spin/d' corpus/known/cgroup-switch-stops-pmu.txt >"$scratch/stops.txt"
	printf 'perfidy program 1\nt0: open e0 hardware name=pulses\nt0: pulse 4\nt0: read e0\n' >"$scratch/counts.txt"
	exits 0 "$PERFIDY" run --fault none "$scratch/stops.txt" "$scratch/counts.txt" && says 'count=4'
}

# A Cortex-A57 has six counters, and one more for cycles.
lists_the_arm64_pmu() {
	exits 0 "$PERFIDY" probe --arch arm64 && says '^hardware counters +7$' &&
		says '^  arm_ac57: [0-9]+ events' && says '0x3 +0 +6  arm_ac57::L1D_CACHE_REFILL$'
}

stores_the_encoding_with_the_trace() {
	program arm_ac57::CPU_CYCLES:u
	exits 0 "$PERFIDY" run --arch arm64 --out "$scratch/traces" "$scratch/program.txt" &&
		says 'count=[1-9]' && exits 0 "$PERFIDY" emit "$scratch/traces/program.trace" &&
		says '.config = 0x11 /\* arm_ac57::CPU_CYCLES:u \*/'
}

every_pmu_oracle_claims() {
	exits 0 "$PERFIDY" fuzz --arch arm64 --only pmu --programs 150 --seed 1 --jobs 1 \
		--out "$scratch/campaign" &&
		summary_has "$scratch/campaign" '.unconfirmed == [] and
			([.claims | to_entries[] | select(.key | startswith("pmu.")) | .value > 0] ==
			 [true, true, true, true])'
}

# The exclusive event waits, holding no counter, and the BPF map keeps it after its program's end.
no_event_outlasts_its_program() {
	for _ in $(seq 60); do
		cat <<-'END'
			perfidy program 1
			t0: open e0 hardware name=cycles target=all cpu=0
			t0: open e1 hardware name=cycles target=all cpu=0 exclusive
			t0: bpf_read e1
			perfidy program 1
			t0: open e0 hardware name=cycles read_format=TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING
			t0: spin 6000
			t0: open e1 hardware name=cycles read_format=TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING
			t0: read e0
			t0: read e1
		END
	done >"$scratch/log.txt"
	exits 0 "$PERFIDY" run --arch arm64 --kernel "$OLDEST_SERIES" "$scratch/log.txt" &&
		says '^120 programs: .* 0 failed, .* 0 skipped'
}

# Or the second program's call would map [uprobes].
no_uprobe_outlasts_its_program() {
	for _ in $(seq 10); do
		cat <<-'END'
			perfidy program 1
			t0: open e0 uprobe target=all cpu=0
			t0: bpf_read e0
			perfidy program 1
			t0: open e0 dummy mmap
			t0: mmap e0 1
			t0: call 1
			t0: drain e0
		END
	done >"$scratch/log.txt"
	exits 0 "$PERFIDY" run --fault none "$scratch/log.txt" && says '^20 programs: 20 passed'
}

check "probe lists a forced x86 PMU" lists_x86_tables
check "a reproducer has the raw encoding, and the name in a comment" emits_the_raw_encoding
check "a name that libpfm4 does not know is refused" refuses_an_unknown_name
check "probe lists arm64's events and counters" lists_the_arm64_pmu
check "a trace carries its encodings" stores_the_encoding_with_the_trace
check "every pmu oracle makes claims" every_pmu_oracle_claims
check "an event that waits in a BPF map is gone before the next program" no_event_outlasts_its_program
check "and so is a uprobe" no_uprobe_outlasts_its_program
check "a guest whose test PMU has stopped is replaced" replaces_a_guest_whose_test_pmu_has_stopped
