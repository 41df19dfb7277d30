#!/bin/bash
# Includes run one way: as the table of folders in docs/architecture.md says, and never in a circle.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

folders=(base program model generators oracles executor vm replay fuzzer)

list_includes() {
	grep -r --include='*.[ch]' -o '^#include "[^"]*' "${folders[@]}"
}

# A row may build only on those above it, and gets all that they build on.
check_layers() {
	list_includes |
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
}

# NAME.c and NAME.h are one module. tsort names the modules of each circle.
check_circles() {
	list_includes | sed -E 's/\.[ch]:#include "/ /; s/\.[ch]$//' | tsort >/dev/null
}

# after_adding FILE LINE [CHECK]: checks a copy of the tree.
after_adding() (
	tree=$(mktemp -d -p "$scratch")
	cp -r "${folders[@]}" docs "$tree" && cd "$tree" && mkdir -p "${1%/*}" && echo "$2" >>"$1" &&
		"${3:-check_layers}"
)

expect "every include runs the way of the table" 0 "" check_layers
expect "one that runs back is caught" 1 "model/new.c must not include oracles/oracle.h" \
	after_adding model/new.c '#include "oracles/oracle.h"'
expect "so is one that runs sideways" 1 "must not include generators/generate.h" \
	after_adding replay/reproduce/new.c '#include "generators/generate.h"'
expect "and a folder without a row" 1 "fuzzer/new/new.c must not include" \
	after_adding fuzzer/new/new.c '#include "base/util.h"'
# shellcheck disable=SC2016 # Markdown
expect "and a cycle in the table" 1 "which is not above it" \
	after_adding docs/architecture.md '| `one/` | a job | `two/` |'
expect "no files include each other in a circle" 0 "" check_circles
expect "a circle is caught, though a .c file closes it" 1 "tsort: base/text" \
	after_adding base/util.c '#include "base/text.h"' check_circles
