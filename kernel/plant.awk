# Plants faults and fixes in one kernel source file and prints the result.
#
#   awk -v target=kernel/events/core.c -f plant.awk *.edit faults/*.fault fixes/*.fix SOURCE
#
# docs/faults.md describes the format of these files. An anchor that does
# not match exactly one line of its function is an error.

function die(where, message) {
	printf "%s: %s\n", where, message > "/dev/stderr"
	failed = 1
	exit 1
}

function trimmed(text) {
	sub(/^[ \t]+/, "", text)
	sub(/[ \t]+$/, "", text)
	return text
}

function begin_file() {
	symbol = FILENAME
	sub(/.*\//, "", symbol)
	sub(/\.[a-z]+$/, "", symbol)
	gsub(/-/, "_", symbol)
	file = scope = breaks = editing = ""
	if (!/^# ./)
		die(FILENAME ":1", "begin with a comment on what a user would see")
}

function begin_edit() {
	editing = ++edits
	origin[edits] = FILENAME ":" FNR
	if (file == "" || scope == "")
		die(origin[edits], "file and function must come before an edit")
	if (breaks == "" && FILENAME ~ /\.fault$/)
		die(origin[edits], "a breaks line must come before the first edit")
	wanted[edits] = file == target
	within[edits] = scope
	side[edits] = $1
	anchor[edits] = trimmed(substr(trimmed($0), length($1) + 1))
}

FILENAME ~ /\.(fault|fix|edit)$/ {
	if (FNR == 1)
		begin_file()
	if (/^(#|$)/)
		next
	if (/^\+/ && editing) {
		line = substr($0, 2)
		gsub(/FAULT_IS_ON/, "planted_is_on(PLANTED_" symbol ")", line)
		gsub(/FIX_IS_ON/, "planted_fix_is_on(FIX_" symbol ")", line)
		added[editing] = added[editing] line "\n"
	} else if ($1 == "breaks") {
		breaks = $2
	} else if (($1 == "arch" || $1 == "needs") && FILENAME ~ /\.fault$/) {
		# faults.sh has left out those of other kernels.
	} else if ($1 == "file") {
		file = $2
	} else if ($1 == "function") {
		scope = $2
	} else if ($1 == "before" || $1 == "after" || $1 == "above") {
		begin_edit()
	} else {
		die(FILENAME ":" FNR, "expected breaks, arch, needs, file, function, before, after, above, or + in an edit")
	}
	next
}

# The last line at the margin with a parenthesis names the function whose body follows.
/^[A-Za-z_].*\(/ && !inside {
	current = $0
	sub(/^SYSCALL_DEFINE[0-9]\(/, "", current)
	sub(/[(,].*/, "", current)
	sub(/.*[ \t*]/, "", current)
}
/^\{/ { inside = 1 }

/^#include/ && !included++ { print "#include <linux/planted.h>" }

# "above" text goes at file scope, so a declaration is held back until its body opens.
!inside && (held != "" || /^[A-Za-z_]/) && !/;[ \t]*$/ && !/^$/ {
	held = held $0 "\n"
	next
}

{
	guards = following = ""
	for (e = 1; inside && e <= edits; e++) {
		if (!wanted[e] || within[e] != current)
			continue
		if (side[e] == "above" && /^\{/) {
			matches[e]++
			held = added[e] "\n" held
		} else if (side[e] != "above" && trimmed($0) == anchor[e]) {
			matches[e]++
			# An if or else with no body must stand next to its anchor, not to another file's lines.
			if (side[e] == "before" && added[e] ~ /(\)|else)\n$/)
				guards = guards added[e]
			else if (side[e] == "before")
				held = held added[e]
			else
				following = following added[e]
		}
	}
	printf "%s%s%s\n%s", held, guards, $0, following
	held = ""
}

/^\}/ { inside = 0 }

END {
	if (failed)
		exit 1
	printf "%s", held
	for (e = 1; e <= edits; e++)
		if (wanted[e] && matches[e] != 1)
			die(origin[e], "the anchor matches " (matches[e] + 0) " lines of " \
			    within[e] "() in " target ", not one")
}
