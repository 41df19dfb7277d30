#!/bin/bash
# A default campaign finds each planted fault within ten minutes, and its repro.c fails with the
# fault and passes without. FAULTS names some to try instead of all; SEED picks the programs.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

table=("| fault | oracle | seconds until seen | until saved | operations |" "|---|---|---|---|---|")

finds() {
	local fault=$1 campaign=$scratch/$1 row="| $1 | not found | | | |"

	exits 1 "$PERFIDY" fuzz --fault "$fault" --seed "${SEED:-1}" --time 10m --stop-on-finding \
		--out "$campaign" &&
		row=$(jq -r --arg fault "$fault" '.findings[0] | [$fault, .oracle,
			(.seconds_until_seen, .seconds_until_saved | round), .operations] |
			"| " + join(" | ") + " |"' "$campaign/summary.json")
	echo "# $row"
	table+=("$row")
	[[ -d $campaign/findings ]] && reproduces_only_with "$fault" "$campaign"
}

for fault in ${FAULTS:-$("$PERFIDY_SOURCE/kernel/faults.sh")}; do
	check "$fault" finds "$fault"
done
printf '# %s\n' "${table[@]}"
