#!/bin/bash
# No command replaces a file that it did not write, or drops a finding for one bad file.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit
make_image

# spares STATUS FILE COMMAND...: the file is the user's, in the folder "out".
spares() {
	mkdir -p "$(dirname "out/$2")" && echo mine >"out/$2" && exits "$1" "${@:3}" &&
		[[ $(<"out/$2") == mine ]]
}

# refuses_each NAME... -- COMMAND...
refuses_each() {
	local names=() name

	while [[ $1 != -- ]]; do names+=("$1") && shift; done
	for name in "${names[@]}"; do
		rm -rf out && spares 2 "$name" "${@:2}" --out out && said "(${name%%/*})" &&
			[[ $(ls out) == "${name%%/*}" ]] || return
	done
}

of_finding=(kernel.config import.txt other-trace.txt repro.c console.log log.txt unconfirmed/x)
of_campaign=(kernel/x baseline/x kernel-0123456789abcdef/x perfidy-scratch/x corpus.txt known/x)

check "minimize" refuses_each "${of_finding[@]}" -- "$PERFIDY" minimize "$old/oops" --kernel image
check "merge" refuses_each "${of_campaign[@]}" -- "$PERFIDY" merge "$old/campaign"
check "fuzz" refuses_each "${of_campaign[@]}" -- "$PERFIDY" fuzz --kernel image
check "patch" refuses_each reply.txt patch.json patch.html reached/x -- "$PERFIDY" patch --tree .
check "diff" refuses_each aside/x perfidy-scratch/x -- "$PERFIDY" diff --kernel image --other-kernel image

other_files_are_no_obstacle() {
	rm -rf out && spares 1 kernel.config "$PERFIDY" merge "$old/campaign" --out out
}

report_replaces_only_its_page() {
	rm -rf out && clean_campaign clean && spares 2 report.html "$PERFIDY" report clean --out out &&
		rm out/report.html && exits 0 "$PERFIDY" report clean --out out &&
		exits 1 "$PERFIDY" report "$old/campaign" --out out && grep -q '1 new finding' out/report.html
}

run_replaces_only_its_trace() {
	rm -rf out && spares 1 stored.trace "$PERFIDY" run "$old/stored.trace" --out out &&
		said 'stored in out/stored-2.trace' && rm out/* &&
		cp "$old/lapse/trace.txt" out/stored.trace && exits 1 "$PERFIDY" run "$old/stored.trace" --out out &&
		cmp "$old/lapse/trace.txt" out/stored.trace && rm out/stored.trace &&
		echo '# a note' >>out/stored-2.trace && exits 1 "$PERFIDY" run out/stored-2.trace --out out &&
		grep -q 'a note' out/stored-2.trace &&
		exits 1 "$PERFIDY" run "$old/stored.trace" --out out &&
		exits 1 "$PERFIDY" run "$old/stored.trace" --out out && said 'stored in out/stored.trace'
}

export_replaces_only_its_tests() {
	local export=("$PERFIDY" regress --export out)

	rm -rf out && exits 0 "${export[@]}" oracles/time.order &&
		spares 2 oracles-time-stands.c "${export[@]}" oracles/time.stands &&
		spares 0 oracles-time-stands.c "${export[@]}" oracles/time.ceiling &&
		exits 0 "${export[@]}" oracles/time.order
}

resuming_spares_a_kernel_folder() {
	rm -rf out && cp -r "$old/campaign" out && spares 2 baseline/vmlinux.h resume out --baseline image &&
		exits 1 resume out && echo >>image && spares 2 kernel/notes resume out --new-kernel &&
		said 'no campaign wrote' && make_image
}

check "other files are no obstacle" other_files_are_no_obstacle
check "report" report_replaces_only_its_page
check "run" run_replaces_only_its_trace
check "regress --export" export_replaces_only_its_tests
check "a resumed campaign" resuming_spares_a_kernel_folder

# The state and the summary do not have the finding yet, so only its folder tells of it.
is_found_by_all() {
	local key

	key=$(jq -c .key "$old/campaign/findings/$agree/entry.json")
	jq '.findings = []' "$old/campaign/summary.json" >hurt/summary.json &&
		jq '.ledger |= (.entries = [] | .keys = [] | .kinds = [])' "$old/campaign/state.json" >hurt/state.json &&
		exits 1 "$PERFIDY" report hurt && said 'read.agree: time_enabled is less' &&
		exits 1 "$PERFIDY" merge hurt --out hurt-merged && summary_has hurt-merged "[.findings[].key] == [$key]" &&
		exits 0 "$PERFIDY" regress --list hurt && grep -q "$agree  *read.agree$" output &&
		exits 1 resume hurt && summary_has hurt "[.findings[].key] == [$key]" &&
		exits 0 resume hurt --known hurt
}

# survives COMMAND...: it is given each file of the finding in turn.
survives() {
	local file

	for file in {old,migrated}/{entry.json,report.txt,trace.txt,program.txt} migrated/finding.json; do
		rm -rf hurt hurt-merged && cp -r "${file%/*}" hurt && "$@" "hurt/findings/$agree/${file#*/}" &&
			is_found_by_all && continue
		echo "# with $file"
		return 1
	done
}

a_variant_stands_for_itself() {
	clean_campaign forms && cp -r "$old/campaign/findings" forms/variants &&
		truncate -s 50 forms/variants/*/entry.json && exits 1 "$PERFIDY" report forms &&
		said 'read.agree: time_enabled is less'
}

pending_needs_no_report() {
	clean_campaign killed '.finished = false' && cp -r "$old/campaign/findings" killed/pending &&
		rm killed/pending/*/entry.json && truncate -s 0 killed/pending/*/report.txt &&
		exits 1 "$PERFIDY" report killed
}

cp -r "$old/campaign" old && cp -r old migrated && resume migrated >/dev/null
check "a finding survives a file that is cut short" survives truncate -s 60
check "or gone" survives rm
check "so does a variant" a_variant_stands_for_itself
check "and a failure in pending/" pending_needs_no_report
