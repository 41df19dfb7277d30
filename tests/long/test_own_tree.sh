#!/bin/bash
# kernel/build.sh builds Debian's newest source, plain and with --debug, and each result runs a
# campaign with coverage; with --mutants, perfidy mutate tells their fates apart. The builds stay in the cache.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit

from_debian "a tree of $NEWEST_SERIES" tests/support/kernel-source.sh "$NEWEST_SERIES" || exit 0

build() {
	exits 0 "$PERFIDY_SOURCE/kernel/build.sh" --tree "$fetched" "$@"
}

takes_every_option() {
	build --configure-only "$@" && ! grep 'did not take effect' output
}

# runs_with_coverage NAME FLAG...
runs_with_coverage() {
	build x86_64 "${@:2}" &&
		exits 0 "$PERFIDY" fuzz --kernel "$(tail -n 1 output)" --seed 1 --programs 300 --out "$1" &&
		summary_has "$1" '.programs == 300 and .feedback.edges > 1000'
}

# The first is plain to see, the second only loses a short cut, and no program reboots.
judges_mutants() {
	local built names

	build x86_64 --mutants && built=$(tail -n 1 output) && built=${built%/arch/*} &&
		mapfile -t names < <(jq -r '.mutants[] | select(.held_out | not) |
			select(.function == "perf_reboot" or ([.function, .rule, .change] |
				IN(["_perf_event_reset", "drop", "local64_set(&event->count, 0)"],
					["perf_event_comm", "never", "!atomic_read(&nr_comm_events)"]))) | .name' "$built/mutants.json") &&
		exits 0 "$PERFIDY" mutate --kernel "$built" --programs 100 --time 5s --out mutants "${names[@]}" &&
		grep -q '^_perf_event_reset: 1 killed, 0 survived, 0 not' output &&
		grep -q '^perf_event_comm: 0 killed, 1 survived, 0 not' output &&
		grep -q '^perf_reboot: 0 killed, 0 survived, [1-9] not' output
}

for arch in x86_64 arm64; do
	check "every option takes effect on $arch" takes_every_option $arch --debug
done
check "the kernel runs a campaign with coverage" runs_with_coverage plain
check "so does the one with checkers" runs_with_coverage debug --debug
check "a mutant is killed, survives or is not reached" judges_mutants
