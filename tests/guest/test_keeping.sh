#!/bin/bash
# Pending work from version 1 is not lost, and a live failure that is private is not published.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit

# killed NAME: the campaign as it was with its failure confirmed, and the trace then cut short.
killed() {
	cp -r "$old/campaign" "$1" && mv "$1/findings" "$1/pending" && rm "$1/pending/$agree/entry.json" &&
		cp "$old/seen.json" "$1/pending/$agree" && truncate -s 900 "$1/pending/$agree/trace.txt" &&
		jq '.ledger |= (.entries = [] | .keys = [] | .kinds = [])' "$old/campaign/state.json" >"$1/state.json"
}

go_on=("$PERFIDY" fuzz --new-kernel --seed 1 --jobs 1 --programs 1)

is_run_again() {
	killed again && echo mine >"again/pending/$agree/notes" &&
		exits 1 "${go_on[@]}" --fault sample-times-zero --out again && [[ ! -e again/pending ]] &&
		[[ -s again/lost/$agree/notes ]] && exits 1 "$PERFIDY" run again/findings/read.agree-*
}

# refuses_all_of FOLDER COMMAND...: an --out that holds any one of that folder's names.
refuses_all_of() {
	local path

	for path in "$1"/*; do
		rm -rf taken && mkdir taken && echo mine >"taken/${path##*/}" &&
			exits 2 "${@:2}" --fault none --out taken &&
			grep -qF -e "(${path##*/})" -e "taken/${path##*/}:1: damaged" output || return
	done
}

every_name_is_guarded() {
	refuses_all_of again "$PERFIDY" fuzz --programs 1 &&
		refuses_all_of again/findings/read.agree-* "$PERFIDY" minimize "$old/lapse"
}

# On a sound kernel neither comes back. The second one's files are whole.
is_kept_as_it_was() {
	killed gone && cp -r "$old/lapse" gone/pending && exits 1 "${go_on[@]}" --fault none --out gone &&
		summary_has gone '[.findings[] | [.oracle, .private]] | sort ==
			[["call.privilege", true], ["read.agree", false]]' &&
		cmp "$old/campaign/findings/$agree/repro.c" "gone/findings/$agree/repro.c"
}

# What the CI examples upload is the XML, the log, and the folders that begin with a number.
junit_has_only_the_title() {
	exits 1 "$PERFIDY" regress --fault crash-oops --out failures --format junit faults/crash-oops &&
		said 'NULL pointer dereference in perf_poll' && ! grep -E 't0: |RIP' output &&
		! compgen -G 'failures/[0-9]*' && grep -q '^private ' failures/private-1-*/report.txt &&
		[[ -s $(echo failures/private-1-*/repro.c) ]]
}

check "a damaged trace in pending/ is made again" is_run_again
check "no name that was written there would replace a user's file" every_name_is_guarded
check "what was confirmed stays a finding, even if it does not come back" is_kept_as_it_was
check "JUnit has only the title of a private failure, which is saved apart" junit_has_only_the_title
