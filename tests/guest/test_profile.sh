#!/bin/bash
# A bug that the kernel should lack, and a feature that it should have, fail every command.
set -u
# shellcheck source=tests/support/gate.sh
. "$PERFIDY_SOURCE/tests/support/gate.sh"
bug=orphan-gains-time
campaign=$scratch/$bug

says() {
	exits "$1" "$PERFIDY" "${@:3}" && grep -qF -- "$2" "$scratch/output"
}

is_accepted_on_resuming() {
	gate 0 $bug --append planted.fixes=no-read-at-exit --known $bug &&
		summary_has "$campaign" '[.findings[].label] == ["known"]'
}

if check "a kernel that has lost a fix of its baseline's fails a campaign of one program" \
	loses_fix $bug no-read-at-exit; then
	check "the summary has the profile, and the fix that only the kernel has" summary_has "$campaign" "
		(.profile | (.shows | index(\"$bug\")) and (.baseline_lacks | index(\"$bug\"))) and
		[.fixed[].name] == [\"no-read-at-exit\"]"
	check "the finding's trace fails" says 1 "the baseline lacks $bug" run "$campaign"/findings/*/trace.txt
	check "unless --known names the bug" says 0 "known ($bug)" run --known $bug "$campaign"/findings/*/trace.txt
	check "as a test it fails too, and blames no baseline where there is none" \
		says 1 "$bug: A test that was made from its return" regress --fault none "$campaign"
	check "an earlier run stands in for a baseline" \
		says 1 "new: the baseline lacks no-read-at-exit" regress --fault none --baseline "$campaign" no-read-at-exit
	check "on resuming, --known accepts the finding" is_accepted_on_resuming
fi

check "a known crash is new if the baseline lacks it" says 1 "new: the baseline lacks sleeping-context-warns" \
	regress --fault none --baseline-append planted.fixes=sleeping-context-warns sleeping-context-warns
check "a feature that the configuration promises in vain fails a campaign" \
	gate 1 broken --append initcall_blacklist=tracer_init_tracefs
check "and is its finding" summary_has "$scratch/broken" \
	'.profile.broken == ["tracepoints"] and [.findings[].title] == ["tracepoints is broken"]'

if check "a bug that $FAULT_SERIES has mended fails a campaign if it is put back" \
	comes_back callchain-needs-no-privilege callchain-needs-no-privilege; then
	check "and the report names the fix that was lost" grep -q a4573a3838ae "$scratch"/back/findings/*/report.txt
fi
