#!/bin/bash
# A default campaign finds each planted fault within ten minutes, and its repro.c fails with the
# fault and passes without. On arm64 it tries the faults that only that kernel has, and three
# more. FAULTS names others to try, ARCHES the architectures, and SEED picks the programs.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

# Races need the default, parallel CPUs.
export PERFIDY_ACCEL=${PERFIDY_ACCEL%,thread=single}

table=("| arch | fault | oracle | seconds until seen | until saved | operations |" "|---|---|---|---|---|---|")

finds() {
	local arch=$1 fault=$2 campaign=$scratch/$1-$2 row="| $1 | $2 | not found | | | |"

	exits 1 "$PERFIDY" fuzz --arch "$arch" --fault "$fault" --seed "${SEED:-1}" --time 10m \
		--stop-on-finding --out "$campaign" &&
		row=$(jq -r --arg arch "$arch" --arg fault "$fault" '.findings[0] | [$arch, $fault, .oracle,
			(.seconds_until_seen, .seconds_until_saved | round), .operations] |
			"| " + join(" | ") + " |"' "$campaign/summary.json")
	echo "# $row"
	table+=("$row")
	[[ $row != *"not found"* ]] && reproduces_only_with "$fault" "$campaign"
}

faults_for() {
	local list=$PERFIDY_SOURCE/kernel/faults.sh

	if [[ $1 == x86_64 ]]; then
		"$list" x86_64 debug
	else
		"$list" arm64 | grep -vxFf <("$list" x86_64)
		echo sample-times-zero period-deferred stopped-task-time
	fi
}

[[ ${FAULTS:-} || ${ARCHES:-x86_64} != *x86_64* ]] ||
	check "each crash shows on the debug kernel, and only when it is on" \
		exits 0 "$PERFIDY_BUILD/tests/guest/test_corpus" x86_64 debug

for arch in ${ARCHES:-x86_64 arm64}; do
	planted=$(kernel/faults.sh "$arch" debug) || exit
	for fault in ${FAULTS:-$(faults_for "$arch")}; do
		if grep -qxF "$fault" <<<"$planted"; then
			check "$fault on $arch" finds "$arch" "$fault"
		else
			skip "$fault on $arch" "that kernel has no such fault"
		fi
	done
done
printf '# %s\n' "${table[@]}"
