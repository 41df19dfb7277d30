#!/bin/bash
# Debian's stock kernels give no new failure, confirmed or not. Half of each soak runs with the
# host's cores overloaded. SOAK_TIME is the length of a half. A half that fails keeps its folder.
# A private finding is only named, since the bugs that we withhold are reported as new.
# SOAK_ONLY is a pattern for the targets to try, such as "arm64/*".
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

export PERFIDY_ACCEL=${PERFIDY_ACCEL%,thread=single}

# soak ARCH KERNEL BUSY-LOOPS
soak() {
	local campaign=$PERFIDY_BUILD/soak/$1-$2-$3-$$ loops=() status i

	for ((i = 0; i < $3; i++)); do
		while kill -0 $$ 2>/dev/null; do :; done &
		loops+=($!)
	done
	"$PERFIDY" fuzz --arch "$1" --kernel "$2" --time "${SOAK_TIME:-5m}" \
		${SEED:+--seed "$SEED"} --out "$campaign" >"$scratch/output" 2>&1
	status=$?
	((${#loops[@]} == 0)) || kill "${loops[@]}"
	jq -c '{kernel, arch, seed, programs, known, titles: [.findings[], .unconfirmed[] | .title]}' "$campaign/summary.json" | sed 's/^/# /'
	if ((status <= 1)) && summary_has "$campaign" \
		'.programs > 0 and .error == null and all(.findings[], .unconfirmed[]; .private)'; then
		rm -rf "$campaign"
	else
		echo "# see $campaign"
		return 1
	fi
}

for target in {x86_64,arm64}/{"$OLDEST_SERIES","$DEFAULT_SERIES","$NEWER_SERIES","$NEWEST_SERIES"} \
	"x86_64/$NEWEST_SERIES-rt"; do
	# shellcheck disable=SC2053 # a pattern
	[[ $target == ${SOAK_ONLY:-*} ]] || continue
	has_stock_kernel "${target#*/}" "${target%/*}" || continue
	check "the corpus on $target" exits 0 "$PERFIDY" regress --arch "${target%/*}" --kernel "${target#*/}"
	check "stock $target" soak "${target%/*}" "${target#*/}" 0
	check "stock $target on an overloaded host" soak "${target%/*}" "${target#*/}" $((2 * $(nproc)))
done
