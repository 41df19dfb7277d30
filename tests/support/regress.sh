# shellcheck shell=bash
# For the tests of `perfidy regress`: running it, and reading its output with real parsers.
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

fault_kernel=$("$PERFIDY_SOURCE/kernel/build.sh")

# regress STATUS FORMAT ARGUMENT...: leaves the output in $scratch/results, and what the parser
# makes of it in $scratch/parsed.
regress() {
	local wanted=$1 format=$2 linux=() status=0

	shift 2
	[[ $format == junit ]] || linux=("$(dirname "$fault_kernel")/source")
	rm -f "$scratch/parsed"
	"$PERFIDY" regress --format "$format" "$@" >"$scratch/results" 2>"$scratch/errors" || status=$?
	if ((status != wanted)); then
		echo "# exit status $status, not $wanted"
		grep -hv '^ok' "$scratch/results" "$scratch/errors" | tail -n 60 | sed 's/^/#   /'
		return 1
	fi
	"$PERFIDY_SOURCE/tests/support/read-results.py" "$format" "$scratch/results" "${linux[@]}" \
		>"$scratch/parsed"
}

# parsed_as LINE...
parsed_as() {
	has_lines "$scratch/parsed" "$@"
}

# results_say PATTERN...
results_say() {
	local pattern

	for pattern; do
		grep -qE -- "$pattern" "$scratch/results" || ! echo "# no line matches $pattern" || return
	done
}

# program FILE LINE...
program() {
	local file=$1

	shift
	printf '%s\n' "perfidy program 1" "$@" >"$file"
}
