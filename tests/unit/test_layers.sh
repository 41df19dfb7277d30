#!/bin/bash
# Includes run one way: as the table of folders in docs/architecture.md says.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# check_layers TREE: a row may build only on those above it, and gets all that they build on.
check_layers() (
	cd "$1" || exit
	grep -r --include='*.[ch]' -o '^#include "[^"]*' \
		base program model generators oracles executor vm replay fuzzer |
		awk '
		function complain(words) { print words; failed = 1 }
		function folder_of(path) { sub(/[^\/]*$/, "", path); return path }

		FILENAME != "-" && /^\| `[a-z\/]*\/` \|/ {
			split($0, cells, "|")
			split(cells[2], own, "`")
			folder = own[2]
			for (i = split(cells[4], words, "`") - 1; i > 0; i -= 2) {
				if (!(words[i] in rows))
					complain(folder " builds on " words[i] ", which is not above it")
				for (row in rows)
					if ((words[i], row) in sees)
						sees[folder, row]
			}
			rows[folder]
			sees[folder, folder]
		}
		FILENAME == "-" {
			split($0, sides, /:#include "/)
			includes++
			if (!((folder_of(sides[1]), folder_of(sides[2])) in sees))
				complain(sides[1] " must not include " sides[2])
		}
		END { if (!includes) complain("no includes"); exit failed }' docs/architecture.md -
)

# after_adding FILE LINE: checks a copy of the tree.
after_adding() {
	local tree

	tree=$(mktemp -d -p "$scratch")
	cp -r base program model generators oracles executor vm replay fuzzer docs "$tree"
	mkdir -p "$tree/${1%/*}"
	echo "$2" >>"$tree/$1"
	check_layers "$tree"
}

expect "every include runs the way of the table" 0 "" check_layers .
expect "one that runs back is caught" 1 "model/new.c must not include oracles/oracle.h" \
	after_adding model/new.c '#include "oracles/oracle.h"'
expect "so is one that runs sideways" 1 "must not include generators/generate.h" \
	after_adding replay/reproduce/new.c '#include "generators/generate.h"'
expect "and a folder without a row" 1 "fuzzer/new/new.c must not include" \
	after_adding fuzzer/new/new.c '#include "base/util.h"'
# shellcheck disable=SC2016 # Markdown
expect "and a cycle in the table" 1 "which is not above it" \
	after_adding docs/architecture.md '| `one/` | a job | `two/` |'
