#!/bin/bash
# Two shards under GNU parallel, their merge and their report; then report.txt's own commands.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
cd "$scratch" || exit
export PARALLEL_HOME=$scratch PARALLEL='--jobs 2' SEED=1
mkdir bin && ln -s "$PERFIDY" bin/perfidy
PATH=$scratch/bin:$PATH

shards_find_a_fault() {
	exits 1 "$PERFIDY_SOURCE/examples/parallel.sh" 'a night' 2 --fault sample-times-zero \
		--append "words='a b;\$c'" --only ring --time 10m --stop-on-finding &&
		grep -q '<polyline' 'a night/merged/report.html' &&
		summary_has 'a night/merged' '.finished and ([.findings[].campaigns] | add) == 2'
}

totals_are_the_shards() {
	jq -es '[map(.programs), map(.history[-1].programs)] | all(min > 0 and .[0] == .[1] + .[2])' \
		'a night'/{merged,shards/1,shards/2}/summary.json >/dev/null &&
		(($(wc -l <'a night/merged/coverage.txt') > 100)) &&
		cmp <(sort -u 'a night'/shards/*/coverage.txt) <(sort 'a night/merged/coverage.txt')
}

# pasted HEADING: runs the indented lines under it.
pasted() {
	sed -n "/^$1/,/^[A-Z]/s/^    //p" report.txt >commands && exits 1 sh -e commands
}

commands_reproduce_it() (
	mv 'a night/merged' moved && rm -r 'a night' && cd "moved/findings/$(first_finding moved name)" &&
		grep -q '^config .*SMP=y' report.txt && grep -q '^CONFIG_PERF_EVENTS=y' kernel.config &&
		pasted 'To reproduce it with perfidy' && grep -q 'new failures: [1-9]' "$scratch/output" &&
		pasted 'To run the C reproducer' && [[ -x repro ]]
)

a_failed_shard_is_no_pass() {
	exits 3 "$PERFIDY_SOURCE/examples/parallel.sh" failed 2 --kernel absent --programs 1
}

a_failed_resume_is_no_pass() {
	mkdir -p stale/shards/1 && jq '.findings = []' "$PERFIDY_SOURCE/tests/data/campaign/summary.json" \
		>stale/shards/1/summary.json && printf 'Seq\n1\t:\t0\t0\t0\t0\t0\t0\n' >stale/joblog &&
		PARALLEL=--no-such-option exits 3 "$PERFIDY_SOURCE/examples/parallel.sh" stale 1 --programs 1
}

if check "two shards under GNU parallel find a fault" shards_find_a_fault; then
	check "the merge has their totals and their coverage" totals_are_the_shards
	check "the commands in report.txt reproduce it, wherever the campaign is" commands_reproduce_it
fi
check "shards that cannot run fail the script" a_failed_shard_is_no_pass
check "so does a parallel that will not start" a_failed_resume_is_no_pass
