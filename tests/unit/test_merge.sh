#!/bin/bash
# perfidy merge, on stored campaigns.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit

# shard NAME INDEX [JQ-FILTER]: of three. It runs 100 * INDEX programs in 10 * INDEX seconds.
shard() {
	campaign "$1" ".shard = {index: $2, count: 3} | .programs = 100 * $2 | .seconds = 10 * $2 |
		.claims = {\"time.order\": $2} | .known = {\"bug-$2\": 1, common: 2} |
		.calls = 100 | .calls_succeeded_share = $2 / 4 | .findings[].duplicates = $2 |
		.findings[].seconds_until_seen = 9 - $2 | .feedback |= map_values(numbers = 0) |
		.history = [range(1; $2 + 1) | {seconds: (10 * .), programs: (100 * .), blocks: .}] | ${3:-.}" ||
		return
	cat >"$1/corpus.jsonl" <<-END
		{"version":1,"kernel":"same"}
		{"reached":[7,$2]}
		{"blocks":[255,$2]}
		{"id":1,"cost":9,"spent":0,"marks":[7],"program":"perfidy program 1\nt0: nap\n"}
		{"id":2,"cost":9,"spent":0,"marks":[$2],"program":"perfidy program 1\nt0: write $2\n"}
	END
}

shard a 1
shard b 2 '.findings[].operations -= 1'
shard c 3
echo shortest >"b/findings/$number/original.txt"

adds_up() {
	local before

	before=$(find a b c -type f -exec cksum {} + | sort)
	exits 1 "$PERFIDY" merge a b c --out all && said 'merged from 3 campaigns' &&
		summary_has all '.finished and .programs == 600 and .seconds == 30 and .jobs == 3 and
			.claims == {"time.order": 6} and .calls_succeeded_share == 0.5 and .shard == null and
			.known == {"bug-1": 1, "bug-2": 1, "bug-3": 1, common: 6} and (.skipped | length) == 2 and
			[.history[] | [.seconds, .programs, .blocks]] == [[10, 300, 1], [20, 500, 2], [30, 600, 3]]' &&
		[[ $(find a b c -type f -exec cksum {} + | sort) == "$before" ]]
}

keeps_the_best_folder() {
	summary_has all '[.findings[] | [.duplicates, .campaigns, .seconds_until_seen]] ==
		[[8, 3, 6], [8, 3, 6]]' && diff -r b/findings all/findings
}

unites_coverage() {
	summary_has all '.feedback | .blocks == 4 and .situations == 4 and .corpus == 4' &&
		[[ $(sort all/coverage.txt | xargs) == '00000001 00000002 00000003 000000ff perfidy coverage 1' ]] &&
		[[ $(grep ^t0 all/corpus.txt | sort | xargs) == 't0: nap t0: write 1 t0: write 2 t0: write 3' ]]
}

merges_in_steps() {
	exits 1 "$PERFIDY" merge a b --out ab && exits 1 "$PERFIDY" merge ab c --out abc &&
		diff <(jq -S . all/summary.json) <(jq -S . abc/summary.json) && diff -r all/findings abc/findings
}

names_gaps() {
	shard killed 1 '.finished = false' && mkdir unborn &&
		exits 1 "$PERFIDY" merge killed unborn --out gaps && said 'unborn has no results yet' &&
		! grep -q 'still running' output &&
		exits 1 "$PERFIDY" report gaps && said 'missing shards 2-3 of 3' &&
		said 'unfinished killed, seed 1, shard 1/3, after 10 s' && summary_has gaps '.finished | not'
}

minds_seeds_only_if_it_must() {
	shard seeded 3 '.seed = "18446744073709551615"' && exits 1 "$PERFIDY" merge a b seeded --out drawn &&
		summary_has drawn '.finished and .seed == null' &&
		exits 1 "$PERFIDY" merge a b c seeded --out sets && summary_has sets '.programs == 900' &&
		said 'missing shards 1-2 of 3 with seed 18446744073709551615'
}

takes_a_shard_that_never_booted() {
	clean_campaign dead '.shard = {index: 3, count: 3} | .kernel = "" | .programs = 0 |
		.error = "no QEMU" | .skipped = [{feature: "everything"}]' &&
		exits 1 "$PERFIDY" merge dead a b --out partly && said 'shard 3/3, after' && said 'no QEMU' &&
		summary_has partly '(.kernel | length) > 0 and (.skipped | length) == 2'
}

counts_a_repeat_once() {
	shard earlier 2 '.programs = 150 | .findings[0].key = "its own"' &&
		exits 1 "$PERFIDY" merge earlier b ./b --out once && said 'earlier repeats b (seed 1, shard 2/3)' &&
		summary_has once '.programs == 200 and [.findings[].duplicates] == [2, 2, 2]' &&
		(($(find once/findings -name report.txt | wc -l) == 3)) &&
		exits 1 "$PERFIDY" merge a ab --out within && summary_has within '.programs == 300'
}

refuses_an_overlap() {
	exits 1 "$PERFIDY" merge b c --out bc && exits 2 "$PERFIDY" merge ab bc --out overlap &&
		said 'both hold seed 1, shard 2/3' && [[ ! -e overlap ]]
}

refuses_another_kernel() {
	local change

	for change in '.kernel = "6.1"' '.kernel_hash = "f"' '.arch = "arm64"' '.fault = null' \
		'.append = "nosmp"' '.host = true' '.baseline = {arch: "x86_64"}' '.diff = {arch: "arm64"}'; do
		rm -rf other
		shard other 2 "$change" && exits 2 "$PERFIDY" merge a other --out mixed &&
			said 'a and other' && [[ ! -e mixed ]] || return
	done
}

weighs_the_evidence() {
	shard excused 2 '.findings[].label = "already there" |
		.fixed = [{name: "bug-1", title: "flaky"}, {name: "gone", title: "fixed"}]' &&
		shard unsure 3 '.unconfirmed = .findings | .unconfirmed[].operations = 1 | .findings = []' &&
		mv unsure/findings unsure/unconfirmed && exits 0 "$PERFIDY" merge unsure a excused --out old &&
		summary_has old '.unconfirmed == [] and [.fixed[].name] == ["gone"] and
			(.findings | length) == 2 and all(.findings[]; .label == "already there" and .operations > 1 and .campaigns == 3)'
}

# with_variant NAME INDEX FINDING VARIANT [JQ-FILTER]
with_variant() {
	shard "$1" "$2" ".findings |= map(select(.name == \"$3\")) | ${5:-.}" && mkdir "$1/variants" &&
		mv "$1/findings/$4" "$1/variants" &&
		jq --slurpfile parent "$1/findings/$3/finding.json" '.variant_of = $parent[0].key' \
			"$stored/findings/$4/finding.json" >"$1/variants/$4/finding.json"
}

joins_the_forms_of_a_bug() {
	with_variant first 1 "$number" "$crash" && with_variant second 2 "$crash" "$number" &&
		exits 1 "$PERFIDY" merge first second --out forms && said '1 new finding' &&
		said 'also as' && summary_has forms '[.findings[].duplicates] == [4]' &&
		with_variant old-first 1 "$number" "$crash" '.findings[].label = "already there"' &&
		exits 0 "$PERFIDY" merge second old-first --out old-forms
}

drops_no_key() {
	[[ $(jq -s '(.[0] | keys) - (.[1] | keys) | length' a/summary.json all/summary.json) == 0 ]]
}

refuses_another_baseline() {
	shard base-1 1 '.baseline = {kernel: "6.12", kernel_hash: "1"}' &&
		shard base-2 2 '.baseline = {kernel: "6.12", kernel_hash: "2"}' &&
		exits 2 "$PERFIDY" merge base-1 base-2 --out mixed && said 'baseline images' &&
		shard diff-1 1 '.diff = {append: "nosmp"}' && shard diff-2 2 '.diff = {append: ""}' &&
		exits 2 "$PERFIDY" merge diff-1 diff-2 --out mixed && said 'second command lines'
}

takes_a_baseline_of_the_first_release() {
	shard first-release 1 '.baseline = {kernel: "6.12"}' &&
		shard appended 2 '.baseline = {kernel: "6.12", append: "nosmp"}' &&
		shard plain 3 '.baseline = {kernel: "6.12", append: ""}' &&
		exits 1 "$PERFIDY" merge first-release appended --out releases &&
		exits 2 "$PERFIDY" merge plain appended --out mixed && said 'baseline command lines'
}

keeps_former_kernels() {
	shard renewed 2 && mkdir renewed/kernel-0a && echo former >renewed/kernel-0a/image &&
		exits 1 "$PERFIDY" merge a renewed --out both && cmp {renewed,both}/kernel-0a/image
}

survives_damage() {
	shard torn 2 '.findings[].operations -= 1' && rm "torn/findings/$number/repro.c" &&
		echo 'not JSON' >>torn/corpus.jsonl && printf 'perfidy coverage 1\n00000abc\n' >torn/coverage.txt &&
		exits 1 "$PERFIDY" merge torn a --out mended && said 'torn/corpus.jsonl:6' &&
		[[ -s mended/findings/$number/repro.c ]] && grep -q abc mended/coverage.txt
}

refuses_bad_usage() {
	shard half 2 && truncate -s 100 half/summary.json &&
		exits 2 "$PERFIDY" merge a half --out none && said 'half/summary.json:' &&
		exits 2 "$PERFIDY" merge a absent --out none && [[ ! -e none ]] &&
		exits 2 "$PERFIDY" merge a b && said '--out' &&
		exits 2 "$PERFIDY" merge a b --out a && said 'earlier results'
}

check "totals and history are added up, and the inputs stay as they are" adds_up
check "each finding has its best folder, and the counts of all" keeps_the_best_folder
check "coverage is a union, and so is the corpus" unites_coverage
check "merging in steps gives the same" merges_in_steps
check "missing and unfinished shards are named" names_gaps
check "so is one that never booted" takes_a_shard_that_never_booted
check "shards may each have drawn a seed" minds_seeds_only_if_it_must
check "a shard that is given twice counts once, and loses no finding" counts_a_repeat_once
check "merges that overlap are refused" refuses_an_overlap
check "so are different kernels" refuses_another_kernel
check "and different baselines or second kernels" refuses_another_baseline
check "the merge has every key that a shard has" drops_no_key
check "one shard's finding may be another's variant" joins_the_forms_of_a_bug
check "what one shard has shown outweighs what another has missed" weighs_the_evidence
check "a kernel from before --new-kernel comes along" keeps_former_kernels
check "a damaged folder or corpus costs only itself" survives_damage
check "bad input is refused before anything is written" refuses_bad_usage
check "a summary that does not give the baseline's command line fits any" takes_a_baseline_of_the_first_release
