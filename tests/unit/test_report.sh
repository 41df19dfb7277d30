#!/bin/bash
# perfidy report, on stored campaigns. tests/long/test_page.sh looks at the page in a browser.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit

new_findings_come_first() {
	campaign night && exits 1 "$PERFIDY" report night && [[ $(head -n 1 output) == '2 new findings' ]] &&
		said 'expected the time_enabled of r' && said 'reproduces the program in' &&
		said 'the emulator lacks shared-breakpoints' && said 'not run, for want of counters' &&
		[[ $(grep -o '<section id=[a-z]*' night/report.html | cut -d = -f 2 | xargs) == \
			'new known progress claims skipped' ]]
}

labels_excuse() {
	campaign excused '.findings[0].label = "known" | .findings[1].label = "already there" |
		.findings[1].baseline = {shown: 1, runs: 3} | .fixed = [{name: "a-bug", title: "it has gone"}]' &&
		exits 0 "$PERFIDY" report excused && said 'No new findings' && said 'Already there (1)' &&
		said 'Fixed (1) a-bug: it has gone' && grep -q 'showed it in 1 of 3 runs' excused/report.html
}

says_what_the_baseline_has_not_seen() {
	campaign unasked '.baseline = {kernel: "6.1"} | .findings[0].baseline = {shown: 0, runs: 9}' &&
		exits 1 "$PERFIDY" report unasked && said 'not been tried with 1 of the new findings'
}

reads_a_diff() {
	campaign two '.feedback = null | .claims |= map_values(0) | .diff = {kernel: "6.1", arch: "arm64",
		compared: {errnos: 1200}, explained: {counters: 3}, unsteady: 2}' &&
		exits 1 "$PERFIDY" report two && said 'other 6.1, arm64' && said 'comparisons 1,200' &&
		said '3 explained by counters' && grep -q '<section id=compared' two/report.html
}

reads_an_older_campaign() {
	campaign older 'del(.history, .shard, .resumes, .kernel_hash, .append, .baseline, .fixed,
		.findings[].label)' && exits 1 "$PERFIDY" report older &&
		grep -q 'no history to plot' older/report.html
}

tells_running_from_killed() {
	clean_campaign open '.finished = false' &&
		exits 0 flock open "$PERFIDY" report open && said 'No new findings so far' &&
		exits 0 "$PERFIDY" report open && said 'was killed after'
}

finds_folders_that_the_summary_lacks() {
	campaign late '.findings = [] | .finished = false' && rm "late/findings/$number"/*.json &&
		sed -i 's/"label": "new"/"label": "known"/' "late/findings/$crash/finding.json" &&
		exits 1 "$PERFIDY" report late && said '1 new finding' &&
		said 'time.order: time_enabled is negative' && said 'the program in 8 of 8 runs'
}

counts_what_a_killed_campaign_had_confirmed() {
	campaign cut '.findings = [] | .finished = false' && mv cut/findings cut/pending &&
		sed -i 's/"confirmed": true/"confirmed": false/' "cut/pending/$crash/finding.json" &&
		exits 1 "$PERFIDY" report cut && said '1 new finding' && said 'Pending (1)' &&
		jq '.diff = {compared: {results: 1}}' cut/summary.json >edited && mv edited cut/summary.json &&
		exits 0 "$PERFIDY" report cut && said 'Pending (2)'
}

an_empty_campaign_is_no_pass() {
	mkdir unborn && echo '{}' >unborn/state.json && exits 3 "$PERFIDY" report unborn &&
		said 'No program has run' && [[ -s unborn/report.html ]]
}

damage_loses_nothing_else() {
	public_campaign torn && truncate -s 300 "torn/findings/$number/trace.txt" &&
		rm "torn/findings/$crash/report.txt" && exits 1 "$PERFIDY" report torn &&
		said '2 new findings' && said "$crash/report.txt: No such file" &&
		grep -q 'No timeline: trace.txt' torn/report.html &&
		(($(grep -c 'class=reproducer' torn/report.html) == 2))
}

a_damaged_finding_is_named_and_still_shown() {
	campaign unread && truncate -s 90 "unread/findings/$number/finding.json" &&
		sed -i 's/"version": 1/"version": 2/' "unread/findings/$crash/finding.json" &&
		exits 1 "$PERFIDY" report unread && said "$number/finding.json:2: damaged" &&
		said "$crash/finding.json is of version 2" && said 'seen the time_enabled of r5 is -10177982965'
}

a_cut_report_is_named() {
	campaign short && truncate -s 200 "short/findings/$number/report.txt" &&
		exits 1 "$PERFIDY" report short && said "$number/report.txt is cut short"
}

shortens_a_long_timeline() {
	public_campaign long && {
		echo 'perfidy program 1'
		seq -f 't0: open e%g dummy' 0 7
		seq -f 't0: write %g' 100
	} >"long/findings/$crash/program.txt" && exits 1 "$PERFIDY" report long &&
		[[ $(grep -o '[0-9]* more operations' long/report.html | xargs) == \
			'2 more operations 70 more operations' ]] &&
		grep -q 'Events that have no line: 2' long/report.html
}

a_torn_summary_is_named() {
	campaign half && truncate -s 200 half/summary.json && exits 1 "$PERFIDY" report half &&
		said '2 new findings' && grep -q 'half/summary.json:[0-9]*:' output &&
		rm -r half/findings && exits 2 "$PERFIDY" report half
}

# Each value in turn becomes one of another type, or an absurd one.
takes_any_value() {
	local value

	for value in null '"x"' -1 1e300 '[[]]' '{"a":{}}'; do
		rm -rf odd odd-merged
		campaign odd "(.. | scalars) |= $value | .version = 1" || return
		exits 1 "$PERFIDY" report odd && ! grep -qwE 'nan|inf' odd/report.html &&
			exits 1 "$PERFIDY" merge odd --out odd-merged || return
	done
}

stays_inside_the_campaign() {
	public_campaign nosy '.findings[0].name = "../../private"' && mkdir private &&
		echo 'the secret' | tee private/repro.c >private/report.txt &&
		ln -sf "$PWD/private/repro.c" "nosy/findings/$crash/repro.c" &&
		rm "nosy/findings/$number/trace.txt" && mkfifo "nosy/findings/$number/trace.txt" &&
		exits 1 "$PERFIDY" report nosy && ! grep -q 'the secret' nosy/report.html &&
		exits 1 "$PERFIDY" merge nosy --out nosy-merged && ! grep -Rq 'the secret' nosy-merged
}

is_harmless() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null &&
		! LC_ALL=C grep -aqP '[\x00-\x08\x0b-\x1f\x7f]|\xe2\x80\xae' "$1"
}

text_stays_text() {
	hostile_campaign evil && exits 1 "$PERFIDY" report evil && is_harmless output &&
		said '\x1b[31m\x07' && is_harmless evil/report.html &&
		! grep -qE '<(script|img)' evil/report.html
}

# on_terminal VARIABLE=VALUE...
on_terminal() {
	env TERM=xterm "$@" script -qc "$(printf %q "$PERFIDY") report night" /dev/null </dev/null >output
}

colours_only_where_wanted() {
	on_terminal NO_COLOR= && grep -q $'\e\\[31m' output &&
		on_terminal NO_COLOR=1 && said '2 new findings' && ! grep -q $'\e' output
}

writes_where_it_is_told() {
	mkdir logs && clean_campaign logs/latest && exits 0 "$PERFIDY" report --out www/today &&
		[[ -s www/today/report.html && ! -e logs/latest/report.html ]] &&
		exits 2 "$PERFIDY" report --out logs/latest/summary.json && said 'No new findings'
}

refuses_what_is_no_campaign() {
	mkdir bare && exits 2 "$PERFIDY" report bare && said 'holds no campaign' &&
		exits 2 "$PERFIDY" report absent && said 'absent: No such file' &&
		exits 2 "$PERFIDY" report "night/findings/$crash" && said 'it is one finding' &&
		exits 2 env -C bare "$PERFIDY" report && said 'no logs/latest' &&
		clean_campaign later '.version = 2' && exits 2 "$PERFIDY" report later && said 'use a newer one'
}

check "new findings come first, and fail the run" new_findings_come_first
check "known and old findings do not" labels_excuse
check "a finding that the baseline has not seen is pointed out" says_what_the_baseline_has_not_seen
check "a diff has its second kernel and its comparisons" reads_a_diff
check "a summary without history or labels is read" reads_an_older_campaign
check "a running campaign is told from a killed one" tells_running_from_killed
check "folders that the summary lacks are found" finds_folders_that_the_summary_lacks
check "a confirmed failure in pending/ counts, but not in a diff" counts_what_a_killed_campaign_had_confirmed
check "a campaign that ran nothing says so" an_empty_campaign_is_no_pass
check "a damaged folder loses nothing else" damage_loses_nothing_else
check "nor does a damaged or newer finding.json" a_damaged_finding_is_named_and_still_shown
check "nor a report that is cut short" a_cut_report_is_named
check "nor does a damaged summary" a_torn_summary_is_named
check "a long timeline keeps its opens and its end" shortens_a_long_timeline
check "a summary may hold any value" takes_any_value
check "names, links and pipes lead nowhere" stays_inside_the_campaign
check "hostile text stays text" text_stays_text
check "colours are for a terminal without NO_COLOR" colours_only_where_wanted
check "logs/latest is the default, and --out moves the page" writes_where_it_is_told
check "what is no campaign is refused" refuses_what_is_no_campaign
