#!/bin/bash
# Usage: coverage.sh CAMPAIGN KERNEL-BUILD-FOLDER
#
# Prints, as JSON, how much of kernel/events/ an x86-64 campaign reached, and the functions that it
# did not. A function is one that the compiler kept and instrumented; its clones count with it.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
if [[ $# != 2 || ! -e $1/coverage.txt || ! -e $2/vmlinux ]]; then
	echo "usage: $0 CAMPAIGN KERNEL-BUILD-FOLDER, with coverage.txt in one and vmlinux in the other" >&2
	exit 2
fi

# "FILE FUNCTION" for each function.
owners() {
	local object

	for object in "$1"/kernel/events/*.o; do
		nm --defined-only "$object" |
			awk -v file="$(basename "$object" .o).c" '$2 ~ /^[tTW]$/ { print file, $3 }'
	done
}

objdump --disassemble --no-show-raw-insn "$2/vmlinux" | awk '
	FILENAME == ARGV[1] { file_of[$2] = $1; next }
	FILENAME == ARGV[2] { is_reached[$1] = 1; next }
	FILENAME == ARGV[3] {
		if (sub(/^# /, ""))
			reason = $0
		else
			for (i = 1; i <= NF; i++)
				excuse[$i] = reason
		next
	}
	/>:$/ {
		name = substr($2, 2, length($2) - 3)
		file = file_of[name]
		sub(/\..*/, "", name)
		next
	}
	# KCOV records where its hook returns to.
	follows_hook && /:/ {
		blocks[file "\t" name]++
		reached[file "\t" name] += substr($1, length($1) - 8, 8) in is_reached
	}
	{ follows_hook = file && /call.*<__sanitizer_cov_trace_pc>/ }
	END {
		for (key in blocks)
			print key "\t" blocks[key] "\t" reached[key] "\t" excuse[substr(key, index(key, "\t") + 1)]
	}' <(owners "$2") "$1/coverage.txt" "$here/unreachable.txt" - | sort |
	jq -Rn --slurpfile summary "$1/summary.json" '
		[inputs | split("\t") | {file: .[0], name: .[1], blocks: (.[2] | tonumber),
			reached: (.[3] | tonumber), excuse: .[4]}] |
		{seconds: $summary[0].fuzzing_seconds, jobs: $summary[0].jobs,
		 files: group_by(.file) | map({file: .[0].file, functions: length,
			functions_reached: map(select(.reached > 0)) | length,
			blocks: map(.blocks) | add, blocks_reached: map(.reached) | add,
			never_reached: map(select(.reached == 0 and .excuse == "") | .name),
			unreachable: map(select(.reached == 0 and .excuse != "") | {(.name): .excuse}) | (add // {})})}'
