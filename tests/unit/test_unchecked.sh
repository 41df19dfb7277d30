#!/bin/bash
# Nothing checked is never a pass, and a missing feature is never a bug: without a guest.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

cases=tests/data/verdicts
miscount=tests/data/miscount.trace

# edited FILE SCRIPT: prints the name of a copy that sed has changed.
edited() {
	sed "$2" "$1" >"$scratch/edited.trace"
	echo "$scratch/edited.trace"
}

expect "an unfinished trace" 3 "nothing was checked: the program did not finish: 0 of its 3" \
	"$PERFIDY" run $cases/unfinished.trace
expect "even if it says that it is complete" 3 "did not finish" \
	"$PERFIDY" run "$(edited $cases/unfinished.trace 's/^ending .*/ending complete/')"
expect "a call that the kernel does not offer" 3 "nothing was checked: this kernel does not offer bpf-read" \
	"$PERFIDY" run $cases/bpf-read-false.trace
expect "which is a bug where it is offered" 1 "at r1, new" \
	"$PERFIDY" run "$(edited $cases/bpf-read-false.trace 's/^offers bpf$/&\noffers bpf-read/')"
broken='s/^offers bpf$/&\noffers bpf-read\nbroken bpf-read\nbaseline_lacks bpf-read-withheld/'
expect "or promised" 1 "the baseline lacks bpf-read-withheld" "$PERFIDY" run "$(edited $cases/bpf-read-false.trace "$broken")"
for name in bpf-read bpf-read-withheld; do
	expect "but not with --known $name" 3 "does not offer bpf-read" \
		"$PERFIDY" run --known $name "$(edited $cases/bpf-read-false.trace "$broken")"
done
expect "a failure before that call still counts" 1 "at r0, new" \
	"$PERFIDY" run "$(edited $cases/bpf-read-false.trace 's/^0 7 /0 -22 /')"
expect "an event that the kernel does not offer" 3 "does not offer breakpoints" \
	"$PERFIDY" run "$(edited $miscount '/^offers breakpoints/d')"
expect "a program about which nothing is claimed" 3 "no oracle has a claim" "$PERFIDY" run \
	"$(edited $cases/bpf-read-false.trace '/^t0: bpf_read/d; /^1 -9/d; s/^t0: open.*/t0: write 5/; s/^0 7 /0 0 /')"
expect "each reason is given" 3 "operations ended; this kernel does not offer" \
	"$PERFIDY" run $cases/unfinished.trace $cases/bpf-read-false.trace
expect "one checked program is enough" 0 "1 passed" \
	"$PERFIDY" run $cases/unfinished.trace "$(edited $miscount 's/^2 8 5000 6000 0 4/2 8 5000 6000 0 5/')"
expect "emit blames no missing feature" 0 "does not offer bpf-read" "$PERFIDY" emit $cases/bpf-read-false.trace

expect "a kernel has pages" 2 "page_size or cpus is missing" "$PERFIDY" run "$(edited $miscount '/^page_size/d')"

known=tests/data/traces/no-read-at-exit.known
expect "a second line of evidence adds to the first" 1 "the baseline lacks no-read-at-exit" "$PERFIDY" run \
	"$(edited $known 's/^arch .*/&\nbaseline_lacks other\tno-read-at-exit\nbaseline_lacks another/')"
expect "a damaged one is not passed over" 2 "edited.trace:4: malformed description" "$PERFIDY" run \
	"$(edited $known 's/^arch .*/&\nbaseline_lacks no-read-at-exit,other/')"

# summary JSON: prints the name of a campaign whose summary has these keys, besides the usual.
summary() {
	local folder

	folder=$(mktemp -d -p "$scratch")
	jq -n '{version: 1, finished: true, kernel: "6.12", programs: 5,
		claims: {"time.order": 9, "time.cgroup": 0, "kernel.hang": 5}} + '"$1" >"$folder/summary.json"
	echo "$folder"
}

expect "a campaign that checked something" 0 "No new findings" "$PERFIDY" report "$(summary '{}')"
expect "one that could not go on" 3 "lost three" "$PERFIDY" report "$(summary '{error: "lost three guests"}')"
expect "one that found what it hunted" 1 "" "$PERFIDY" report "$(summary '{until: "BUG", until_found: "kernel.crash-1"}')"
unfinished=$(summary '{unfinished: {time_limit: 3, abandoned: 2}}')
expect "one whose programs did not finish" 3 "no program ran to its end" "$PERFIDY" report "$unfinished"
expect "and its merge" 3 "Nothing was checked" "$PERFIDY" merge "$unfinished" --out "$scratch/merged"
expect "one whose programs were all on a former kernel" 3 "since --new-kernel" \
	"$PERFIDY" report "$(summary '{former_programs: 5}')"
expect "one that made no claim in its area" 3 "no claim was made for --only time.cgroup" \
	"$PERFIDY" report "$(summary '{only: "time.cgroup"}')"
expect "a diff that compared nothing" 3 "no number could be compared" \
	"$PERFIDY" report "$(summary '{diff: {compared: {results: 0}}}')"

echo "count.bystander | the count is wrong | read | breakpoint | the caller | open" >"$scratch/keys"
expect "an accepted failure is no pass for what follows it" 3 "is not judged" \
	"$PERFIDY" run --known "$scratch/keys" "$cases/two-failures.trace"
