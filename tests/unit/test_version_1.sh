#!/bin/bash
# What was stored in version 1 of each format still opens, whole.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit
make_image

is_reported() {
	cp -r "$old/campaign" night && exits 1 "$PERFIDY" report night && said '1 new finding' &&
		said 'programs 10' && said 'member-starts-late (1)' && ! grep -q damaged output &&
		grep -q 'class=timeline' night/report.html && grep -q 'class=reproducer' night/report.html
}

is_merged() {
	exits 1 "$PERFIDY" merge "$old/campaign" --out merged && ! grep -q 'left out' output &&
		diff -r "$old/campaign/findings" merged/findings &&
		summary_has merged '.programs == 10 and .feedback.corpus == 2 and (.findings | length) == 1'
}

is_resumed() {
	local kept='{programs, calls, known, boots, findings: [.findings[] | [.name, .key, .["label"], .program_rate]]}'

	cp -r "$old/campaign" resumed && exits 1 resume resumed && said 'has finished' &&
		said 'with a corpus of 2' &&
		summary_has resumed "$kept == $(jq "$kept" "$old/campaign/summary.json")" &&
		cmp {"$old/campaign",resumed}/findings/"$agree"/report.txt &&
		jq -e --slurpfile old "$old/campaign/findings/$agree/entry.json" \
			'contains($old[0]) and .details.image == "../../kernel/image"' resumed/findings/*/finding.json >/dev/null
}

# The new kernel is no kernel, so it does not boot.
names_its_former_kernel() {
	local folder=moved/findings/$agree

	cp -r "$old/campaign" moved && mkdir moved/kernel && cp image moved/kernel && echo >>image &&
		echo 'my notes' >>"$folder/report.txt" && exits 3 resume moved --new-kernel && make_image &&
		(($(grep -cF ../../kernel-686cec382b901dce/image "$folder/report.txt") == 2)) &&
		grep -q 'my notes' "$folder/report-2.txt"
}

is_known() {
	cp -r "$old/campaign" excused && exits 0 resume excused --known "$old/campaign" &&
		summary_has excused '[.findings[].label] == ["known"]'
}

# refuses_state FILTER KEY
refuses_state() {
	rm -rf hurt && cp -r "$old/campaign" hurt && jq "$1" "$old/campaign/state.json" >hurt/state.json &&
		exits 2 resume hurt && said "\"$2\" is missing or wrong"
}

is_judged() {
	exits 1 "$PERFIDY" run "$1" && said "$2"
}

are_tests() {
	exits 0 "$PERFIDY" regress --list "$old"/{campaign,oops,lapse} &&
		[[ $(awk '{ print $NF }' output | xargs) == 'read.agree kernel.crash call.privilege' ]]
}

check "a campaign is reported" is_reported
check "merged" is_merged
check "resumed" is_resumed
check "and named by --known" is_known
check "a counter that it had must be there" refuses_state 'del(.programs)' programs
check "and so must a known bug's" refuses_state '.known[] = 1' programs
check "after --new-kernel its report names the former kernel" names_its_former_kernel
check "its finding is judged" is_judged "$old/campaign/findings/$agree" 'read.agree at r'
check "so is a minimized one" is_judged "$old/lapse" 'call.privilege at r'
check "and a trace" is_judged "$old/stored.trace" 'time.order at r5, new: time_enabled is negative'
check "findings are tests" are_tests
check "a crash's program becomes C" exits 0 "$PERFIDY" emit "$old/oops"
