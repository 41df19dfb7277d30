# shellcheck shell=bash
# For tests that kill campaigns: their processes, and what they must not lose. Source it after
# campaign.sh.

# await PID COMMAND...: waits until the command succeeds, and fails if the process ends first.
await() {
	local pid=$1

	shift
	until "$@"; do
		kill -0 "$pid" 2>/dev/null || { "$@"; return; }
		sleep 0.02
	done
}

# guests_of PID: sets $guests to the ids of its QEMUs, and fails if it has none.
guests_of() {
	local child

	guests=()
	# shellcheck disable=SC2013 # a list of process ids
	for child in $(cat "/proc/$1/task/"*/children 2>/dev/null); do
		! grep -qs '^qemu' "/proc/$child/comm" || guests+=("$child")
	done
	((${#guests[@]}))
}

# kill_outright PID: one of this shell's own jobs.
kill_outright() {
	kill -KILL "$1"
	wait "$1" 2>/dev/null
	(($? == 137))
}

# nothing_is_left CAMPAIGN: no process names the folder, and nothing in it is half written. What a
# kill leaves has a minute to go.
nothing_is_left() {
	local left try

	for ((try = 0; try < 600; try++)); do
		left=$(grep -lszF -f <(printf '%s\n' "$1/kernel/image" "$1/afl/") /proc/[0-9]*/cmdline
			find "$1" -name perfidy-scratch -o -name '*.part' 2>/dev/null)
		[[ $left ]] || return 0
		sleep 0.1
	done
	echo "# left: ${left//$'\n'/ }"
	return 1
}

# corpus_owners CAMPAIGN: each mark in the journal, and the id of the entry that owns it.
corpus_owners() {
	jq -rR 'fromjson? | select(.id) | .id as $id | .marks[] | "\(.) \($id)"' "$1/corpus.jsonl" |
		awk '{ owner[$1] = $2 } END { for (mark in owner) print mark, owner[mark] }'
}

# corpus_size OWNERS-FILE
corpus_size() {
	cut -d ' ' -f 2 "$1" | sort -u | wc -l
}

# corpus_is_kept BEFORE AFTER: an entry may go only once later ones own all of its marks.
corpus_is_kept() {
	awk 'FILENAME == ARGV[1] { owner[$1] = $2; next }
		!($1 in owner) || owner[$1] < $2 { lost++ }
		END { if (lost) print "# " lost " marks have lost their entry"; exit lost > 0 }' "$2" "$1"
}

# finding_sums CAMPAIGN: each file of each finding, with a checksum if no later minimizing rewrites it.
finding_sums() {
	(cd "$1" && find findings unconfirmed -type f \( -name original.txt -exec cksum {} + -o -print \) 2>/dev/null | sort)
}
