# shellcheck shell=bash
# For tests that run campaigns and their reproducers. tests/run.sh gives them PERFIDY_SOURCE.
# shellcheck source=tests/tap.sh
. "$PERFIDY_SOURCE/tests/tap.sh"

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

# has_lines FILE LINE...: those, and no others.
has_lines() {
	! printf '%s\n' "${@:2}" | diff - "$1" 2>&1 | sed 's/^/# /' | grep .
}

# from_debian WHAT SCRIPT ARGUMENT...: sets $fetched to the path that the script prints. If Debian
# answers that it has no such thing, that is a skip. A dead mirror is a failure.
from_debian() {
	# shellcheck disable=SC2034 # the tests use it
	fetched=$("$PERFIDY_SOURCE/$2" "${@:3}")
	case $? in
	0) return ;;
	64) skip "$1" "Debian no longer offers it: change kernel/releases" ;;
	*) check "$1 can be fetched" false ;;
	esac
	return 1
}

# has_stock_kernel SERIES ARCH
has_stock_kernel() {
	from_debian "$1 for $2" scripts/stock-kernel.sh "$1" "${2/x86_64/amd64}"
}

# summary_has CAMPAIGN JQ-EXPRESSION. To jq a missing number is less than any, so bound it below.
summary_has() {
	jq -e "$2" "$1/summary.json" >/dev/null && return
	jq -c '{programs, error, fixed, unconfirmed, findings}' "$1/summary.json" | sed 's/^/# /'
	return 1
}

# first_finding CAMPAIGN FIELD
first_finding() {
	jq -r ".findings[0].$2" "$1/summary.json"
}

# has_one_small_finding CAMPAIGN: minimized, and shown by its reproducer.
has_one_small_finding() {
	summary_has "$1" '.findings | length == 1 and
		(.[0] | .operations > 0 and .operations <= 15 and .reproducer_rate.shown > 0)'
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
