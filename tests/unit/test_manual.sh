#!/bin/bash
# The manual page is sound roff, and says all that --help does.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

manual=$(dirname "$PERFIDY")/perfidy.1

is_silent() {
	! "$@" 2>&1 | grep .
}

warnings_of_man() {
	MANWIDTH=80 man --warnings -E UTF-8 -l "$manual" >/dev/null
}

one_line() {
	tr -d '`' | tr -s ' \n' '  '
}

# all_in FILE: each line of the input is in the file, however it is wrapped.
all_in() {
	local text line count=0
	text=$(one_line <"$1")
	while read -r line; do
		[[ $text == *"$line"* ]] || { echo "missing: $line" && return 1; }
		((++count))
	done < <(tr -d '`' | tr -s ' ')
	((count > 0))
}

has_help_of() {
	sed -n "/^   $1\$/,/^   [a-z]*\$\|^[A-Z]/p" "$scratch/page" >"$scratch/section"
	"$PERFIDY" "$1" --help | sed -E 's/^Usage: |^  # //; /^(Flags:|Examples:|  --help .*|)$/d' |
		all_in "$scratch/section"
}

has_variables() {
	grep -rhoP '(getenv\(|FORBID_HOST_VARIABLE )"\K(PERFIDY_[A-Z_]+|NO_COLOR)' base vm replay fuzzer |
		all_in "$scratch/page"
}

expect "mandoc finds no fault" 0 "" mandoc -Tlint -Wwarning "$manual"
expect "nor does man" 0 "" is_silent warnings_of_man
mandoc -Tascii -Owidth=1000 "$manual" | sed 's/.\x08//g' >"$scratch/page"
expect "it has the version" 0 "perfidy $("$PERFIDY" --version | grep -oP '^perfidy \K[0-9.]+' || echo none)" cat "$scratch/page"
commands=$("$PERFIDY" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' | grep .) || exit
for command in $commands; do
	expect "it has the help of $command" 0 "" has_help_of "$command"
done
expect "it has each of perfidy's variables" 0 "" has_variables
