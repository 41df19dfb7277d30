#!/bin/bash
# What may be a security bug is marked, and only its title is made to be published.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit
make_image

# has_only_title TITLE PATH...
has_only_title() {
	grep -rqF -- "$1" "${@:2}" &&
		! grep -rE 'perf_event_open,|t0: |open e0|RIP: |Call Trace' "${@:2}"
}

# As an earlier perfidy stored them. The third has a harmless title, and only its console tells.
cp -r "$old/oops" "$old/lapse" .
cp -r oops list
sed -i 's/\(BUG: kernel \)\?NULL pointer dereference/kernel BUG/' list/{report.txt,console.log}
cp -r list harmless
echo '[   10.500000] list_del corruption. prev->next should be ffff8880, but was dead000000000100' >>list/console.log
declare -A titles=([oops]='NULL pointer dereference in perf_poll' [list]='kernel BUG in perf_poll'
	[lapse]='open succeeded, but level 1 refuses CPU-wide events')

the_page_withholds() {
	local -A statuses=([findings]=1 [unconfirmed]=0 [pending]=1 [variants]=1)
	local shelf

	for shelf in "${!statuses[@]}"; do
		rm -rf night && clean_campaign night && mkdir "night/$shelf" && cp -r "$1" "night/$shelf" || return
		exits "${statuses[$shelf]}" "$PERFIDY" report night &&
			said 'private it looks like' && has_only_title "${titles[$1]}" night/report.html &&
			has_only_title "${titles[$1]}" output || return
	done
}

the_corpus_withholds() {
	local operand

	for operand in "$1" "$1/program.txt"; do
		rm -rf added exported
		exits 0 "$PERFIDY" regress --add "$operand" added && said private &&
			has_only_title "${titles[$1]}" added &&
			exits 0 "$PERFIDY" regress --export exported "$operand" &&
			has_only_title "${titles[$1]}" exported || return
	done
}

for name in oops lapse list; do
	check "the page has only the title of $name, on any shelf" the_page_withholds "$name"
	check "so have --add and --export" the_corpus_withholds "$name"
done

# It holds no reproducer, so it may run here.
the_selftest_is_skipped() {
	exits 2 env -u MAKEFLAGS make -s -C exported run_tests && said '# SKIP private' &&
		[[ $(grep -hn SPDX exported/*.c) == '1:// SPDX-License-Identifier: GPL-2.0-only' ]]
}

others_are_published() {
	rm -rf night && clean_campaign night && mkdir night/findings && cp -r harmless night/findings &&
		exits 1 "$PERFIDY" report night && ! grep -q private output && grep -q 'RIP: ' night/report.html &&
		exits 0 "$PERFIDY" regress --add harmless public && grep -q '^t0: poll' public/*.txt
}

damage_publishes_nothing() {
	cp -r oops torn && rm torn/report.txt && exits 0 "$PERFIDY" regress --add torn torn-added &&
		has_only_title "${titles[oops]}" torn-added && rm torn/console.log &&
		exits 0 "$PERFIDY" regress --add torn blind-added && has_only_title Private blind-added
}

mail_publishes_nothing() {
	mkdir mailed && cp oops/program.txt mailed && sed 's/^/> /; s/$/\r/' oops/report.txt >mailed/report.txt &&
		exits 0 "$PERFIDY" regress --add mailed mailed-added && has_only_title "${titles[oops]}" mailed-added
}

a_test_or_a_trace_withholds() {
	sed "1a # regress: finding ${titles[oops]}" oops/program.txt >test.txt && cp lapse/trace.txt lapse.trace &&
		exits 0 "$PERFIDY" regress --export both test.txt lapse.trace &&
		has_only_title "${titles[oops]}" both && has_only_title "${titles[lapse]}" both
}

# withheld FOLDER TITLE: as a finding that the summary lacks.
withheld() {
	rm -rf night && clean_campaign night && mkdir night/findings && cp -r "$1" night/findings &&
		exits 1 "$PERFIDY" report night && has_only_title "$2" night/report.html
}

no_one_file_makes_it_public() {
	public_campaign told && cp -r "told/findings/$crash" by-console && cp -r by-console by-report &&
		cp oops/console.log by-console && withheld by-console 'WARNING in perf_poll' &&
		rm by-report/finding.json && sed -i '2a private     by hand' by-report/report.txt &&
		withheld by-report 'WARNING in perf_poll'
}

merging_marks() {
	exits 1 "$PERFIDY" merge "$stored" --out merged &&
		summary_has merged '[.findings[] | select(.private) | .oracle] == ["kernel.crash"]'
}

merging_keeps_the_marked_folder() {
	public_campaign open '.seed = 1' && public_campaign marked '.seed = 2 | .findings[].operations += 9' &&
		sed -i 's/"private": false/"private": true/' "marked/findings/$crash/finding.json" &&
		exits 1 "$PERFIDY" merge open marked --out both &&
		[[ $(jq .private "both/findings/$crash/finding.json") == true ]]
}

resuming_marks() {
	local folder=resumed/findings/$crash

	cp -r "$old/campaign" resumed && cp -r list "$folder" &&
		sed 's/NULL pointer dereference/kernel BUG/; /"private"/d' "$stored/findings/$crash/entry.json" >"$folder/entry.json" &&
		exits 1 resume resumed && exits 1 resume resumed && said 'private: it looks like' &&
		summary_has resumed '[.findings[].private] == [false, true]' &&
		[[ $(jq .private "$folder/entry.json") == true && $(grep -c '^private ' "$folder/report.txt") == 1 ]] &&
		cmp list/report.txt "$folder/report-2.txt"
}

check "an exported one is skipped" the_selftest_is_skipped
check "another crash is published whole" others_are_published
check "a damaged folder stays private" damage_publishes_nothing
check "and one that came by mail" mail_publishes_nothing
check "so does a test with such a key, and a bare trace" a_test_or_a_trace_withholds
check "a mark in the report, or a console, outweighs the JSON" no_one_file_makes_it_public
check "merging marks what an earlier perfidy stored" merging_marks
check "so does resuming" resuming_marks
check "a merge takes the folder that has the mark" merging_keeps_the_marked_folder
