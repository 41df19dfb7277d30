# shellcheck shell=bash
# For tests that run campaigns: TAP, a scratch folder, and reproducers. tests/run.sh gives them
# PERFIDY and PERFIDY_SOURCE.

# shellcheck source=kernel/releases
. "$PERFIDY_SOURCE/kernel/releases"
scratch=$(mktemp -d)
results=0

finish() {
	local status=$?

	# shellcheck disable=SC2046 # a list of process ids
	kill $(jobs -p) 2>/dev/null
	wait
	rm -rf "$scratch"
	echo "1..$results"
	exit "$status"
}
trap finish EXIT

# check DESCRIPTION COMMAND...
check() {
	local description=$1

	shift
	((++results))
	if "$@"; then
		echo "ok $results - $description"
	else
		echo "not ok $results - $description"
		return 1
	fi
}

# exits STATUS COMMAND...: its output is left in $scratch/output, and shown if the status differs.
exits() {
	local wanted=$1 status

	shift
	"$@" >"$scratch/output" 2>&1
	status=$?
	((status == wanted)) && return
	echo "# exit status $status, not $wanted: $*"
	tail -n 40 "$scratch/output" | sed 's/^/#   /'
	return 1
}

# skip DESCRIPTION REASON
skip() {
	echo "ok $((++results)) - $1 # SKIP $2"
}

# is_dropped KERNEL ARCH: Debian answers that it has no such kernel. A dead mirror is not that.
is_dropped() {
	"$PERFIDY_SOURCE/scripts/stock-kernel.sh" "$1" "${2/x86_64/amd64}" &>/dev/null
	(($? == 64))
}

# summary_has CAMPAIGN JQ-EXPRESSION
summary_has() {
	jq -e "$2" "$1/summary.json" >/dev/null && return
	jq -c '{programs, findings, unconfirmed, error}' "$1/summary.json" | sed 's/^/# /'
	return 1
}

# first_finding CAMPAIGN FIELD
first_finding() {
	jq -r ".findings[0].$2" "$1/summary.json"
}

# reproduces_only_with FAULT CAMPAIGN: the first finding's repro.c, built as its comment says, shows
# the bug in one of a few runs with the fault on, and passes with it off.
reproduces_only_with() {
	local fault=$1 campaign=$2 binary=$2/repro compiler=(cc) machine try

	machine=$(jq -r '.arch | sub("arm64"; "aarch64")' "$campaign/summary.json")
	[[ $machine == "$(uname -m)" ]] || compiler=("$machine-linux-gnu-gcc" -static)
	exits 0 "${compiler[@]}" -Wall -Wextra -Werror -pthread -o "$binary" \
		"$campaign/findings/$(first_finding "$campaign" name)/repro.c" || return
	for try in 1 2 3; do
		exits 1 "$PERFIDY" exec --fault "$fault" "$binary" && break
		((try < 3)) || return
	done
	if [[ $(first_finding "$campaign" oracle) == kernel.* ]]; then
		grep -qF "$(first_finding "$campaign" kind)" "$scratch/output" || return
	fi
	exits 0 "$PERFIDY" exec --fault none "$binary"
}
