#!/bin/sh
# Usage: kcov-blocks.sh VMLINUX TRIPLET NAME...
#
# Prints "BLOCK SYMBOL FUNCTION FILE LINE" for each source line that is sure to run once KCOV has
# recorded BLOCK, if a NAME is its function or the end of its file. Inlined code counts for the line
# that calls it too.
set -eu
export LC_ALL=C

vmlinux=$1 prefix=$2-
shift 2
command -v "${prefix}objdump" >/dev/null || prefix=
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
printf '%s\n' "$@" >"$work/names"

# KCOV records where its hook returns to. What follows is that block's, up to the first branch.
"${prefix}objdump" --disassemble --no-show-raw-insn --section=.text --section=.init.text "$vmlinux" | awk '
	/>:$/ { symbol = substr($2, 2, length($2) - 3); block = hook = "" }
	!hook && !block && !/<__sanitizer_cov_trace_pc>/ { next }
	{ address = substr($1, 1, length($1) - 1) }
	hook { block = substr(address, length(address) - 7); print hook, block, symbol; hook = "" }
	$2 ~ /^(call|bl$)/ && /<__sanitizer_cov_trace_pc>/ { hook = address; next }
	block { print address, block, symbol }
	$2 ~ /^(j|ret|ud|notrack|b$|b\.|br|cbn?z|tbn?z)/ { block = "" }' >"$work/instructions"
[ -s "$work/instructions" ] || exit 0

cut -d ' ' -f 1 "$work/instructions" | "${prefix}addr2line" --addresses --functions --inlines -e "$vmlinux" | awk -v owners="$work/instructions" '
	function is_named(file, name) {
		for (name in names)
			if (substr("/" file, length(file) - length(name) + 1) == "/" name)
				return 1
		return 0
	}
	NR == FNR { names[$0]; next }
	/^0x/ { getline owner <owners; sub(/^[^ ]* /, "", owner); next }
	{
		function_name = $1
		sub(/\..*/, "", function_name)
		getline
		split($1, place, ":")
		gsub(/\/\.\//, "/", place[1])
		if (!(place[1] in is_wanted))
			is_wanted[place[1]] = is_named(place[1])
		row = owner " " function_name " " place[1] " " place[2] + 0
		if ((is_wanted[place[1]] || function_name in names) && !seen[row]++)
			print row
	}' "$work/names" -
