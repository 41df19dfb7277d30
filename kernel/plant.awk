# Plants faults in one kernel source file and prints the result.
#
#   awk -v target=kernel/events/core.c -f plant.awk faults/*.fault SOURCE
#
# docs/faults.md describes the .fault format. An anchor that does not match
# exactly one line of its function is an error.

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

function rest_of_line() {
	return trimmed(substr($0, length($1) + 1))
}

FILENAME ~ /\.fault$/ {
	if (FNR == 1) {
		name = FILENAME
		sub(/.*\//, "", name)
		sub(/\.fault$/, "", name)
		symbol = name
		gsub(/-/, "_", symbol)
	}
	if ($0 ~ /^(#|$)/)
		next
	if ($1 == "file") {
		file = $2
	} else if ($1 == "function") {
		scope = $2
	} else if ($1 == "before" || $1 == "after" || $1 == "above") {
		edits++
		origin[edits] = FILENAME ":" FNR
		wanted[edits] = file == target
		within[edits] = scope
		side[edits] = $1
		anchor[edits] = rest_of_line()
	} else if ($0 ~ /^\+/ && edits) {
		line = substr($0, 2)
		gsub(/FAULT_IS_ON/, "fault_is_on(PLANTED_" symbol ")", line)
		added[edits] = added[edits] line "\n"
	} else {
		die(FILENAME ":" FNR, "expected file, function, before, after, above or +")
	}
	next
}

FNR == 1 { print "#include <linux/planted_faults.h>" }

# The name before the last parenthesis-opening line at the margin is the function's.
/^[A-Za-z_].*\(/ && !inside {
	current = $0
	sub(/^SYSCALL_DEFINE[0-9]\(/, "", current)
	sub(/[(,].*/, "", current)
	sub(/.*[ \t*]/, "", current)
}
/^\{/ { inside = 1 }

# "above" text goes at file scope, so a declaration is held back until its body opens.
!inside && (held != "" || /^[A-Za-z_]/) && !/;[ \t]*$/ && !/^$/ {
	held = held $0 "\n"
	next
}

{
	following = ""
	for (e = 1; e <= edits; e++) {
		if (!wanted[e] || !inside || within[e] != current)
			continue
		if (side[e] == "above" && /^\{/) {
			matches[e]++
			held = added[e] "\n" held
		} else if (side[e] != "above" && trimmed($0) == anchor[e]) {
			matches[e]++
			if (side[e] == "before")
				held = held added[e]
			else
				following = following added[e]
		}
	}
	printf "%s%s\n%s", held, $0, following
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
