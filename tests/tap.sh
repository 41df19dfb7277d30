# shellcheck shell=bash
# For shell tests: TAP results, a scratch folder, and the source tree as the current folder.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# shellcheck source=kernel/releases
. kernel/releases
PERFIDY=${PERFIDY:-$PWD/build/perfidy}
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

# skip DESCRIPTION REASON
skip() {
	echo "ok $((++results)) - $1 # SKIP $2"
}

# expect NAME STATUS TEXT COMMAND...
# The command must exit with STATUS and print TEXT, on either stream. $scratch/output keeps it all.
expect() {
	local name=$1 wanted=$2 text=$3 status=0
	shift 3
	"$@" >"$scratch/output.new" 2>&1 || status=$?
	mv "$scratch/output.new" "$scratch/output"
	((++results))
	if ((status == wanted)) && { [[ -z $text ]] || grep -qF -- "$text" "$scratch/output"; }; then
		echo "ok $results - $name"
		return
	fi
	echo "not ok $results - $name"
	echo "# expected status $wanted and \"$text\"; got status $status and:"
	tail -n 30 "$scratch/output" | sed 's/^/#   /'
}
