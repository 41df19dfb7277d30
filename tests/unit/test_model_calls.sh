#!/bin/bash
# The model's files share one header, so only the linker's view shows that they call one way.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# Prints "CALLEE CALLER" for each symbol that one file takes from another.
calls() {
	local source

	for source in model/*.c; do
		nm -g "${PERFIDY%/*}/objects/host/${source%.c}.o" | sed "s|^|${source#model/} |"
	done | awk '
		$2 == "U" { callers[$3] = callers[$3] " " $1; next }
		{ home[$NF] = $1 }
		END {
			for (symbol in home)
				for (i = split(callers[symbol], names); i > 0; i--)
					print home[symbol], names[i]
		}'
}

# in_order [CALLEE CALLER]: the calls, and that one, agree with the order of model/internal.h.
in_order() {
	{
		calls
		echo "$@"
		sed -n 's|^/\* \([a-z_]*\.c\)\b.*|\1|p' model/internal.h |
			awk 'last { print last, $1 } { last = $1 }'
	} | tsort
}

expect "the calls are seen" 0 "perform.c model.c" calls
expect "each file calls only those before it" 0 "" in_order
expect "a call the other way is caught" 1 "loop" in_order timeline.c clocks.c
