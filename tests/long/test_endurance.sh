#!/bin/bash
# A campaign in which QEMU is killed twenty times and perfidy five times loses nothing, leaves
# nothing behind and has flat memory. Takes ENDURANCE_TIME (such as 90s, 5m or 1h), JOBS, FAULT,
# ENGINE and SEED. With OUT, that folder keeps the campaign, its output and the memory samples.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/resume.sh
. "$PERFIDY_SOURCE/tests/support/resume.sh"

GUEST_KILLS=20
OWN_KILLS=5
MOST_KB=$((200 * 1024))

time=${ENDURANCE_TIME:-1h}
seed=${SEED:-1}
folder=${OUT:-$scratch}
campaign=$folder/campaign
[[ $time =~ ^([1-9][0-9]*)([smh]?)$ && ! -e $campaign ]] || {
	echo "Bail out! ENDURANCE_TIME must be like 90s, 5m or 1h, and $campaign must not exist"
	exit 2
}
case ${BASH_REMATCH[2]} in
h) length=$((BASH_REMATCH[1] * 3600)) ;;
m) length=$((BASH_REMATCH[1] * 60)) ;;
*) length=${BASH_REMATCH[1]} ;;
esac
mkdir -p "$folder"
: >"$scratch/owners"
: >"$scratch/sums"
: >"$folder/memory.txt"
runs=0

start() {
	output=$folder/output-$((++runs)).txt
	"$PERFIDY" fuzz --fault "${FAULT:-sample-times-zero}" --engine "${ENGINE:-native}" \
		--seed "$seed" --time "$time" ${JOBS:+--jobs "$JOBS"} --out "$campaign" \
		>"$output" 2>&1 &
	pid=$!
	await "$pid" grep -qs '^fuzzing' "$output" && return
	sed 's/^/# /' "$output"
	return 1
}

# Adds the second, the run and the resident kilobytes to the samples, and waits a second.
sample_memory() {
	awk -v at="$SECONDS $runs" '/^VmRSS/ { print at, $2 }' "/proc/$pid/status" \
		>>"$folder/memory.txt" 2>/dev/null
	sleep 1
}

# Compares the folder with how it was at the last call. The summary is a second witness: it is
# written from memory, and not from the files that are checked.
nothing_is_lost() {
	local told name

	told=$(jq -r '.feedback.admitted, (.findings[].name)' "$campaign/summary.json" 2>/dev/null)
	mv "$scratch/owners" "$scratch/owners.before"
	mv "$scratch/sums" "$scratch/sums.before"
	corpus_owners "$campaign" >"$scratch/owners"
	finding_sums "$campaign" >"$scratch/sums"
	corpus_is_kept "$scratch/owners.before" "$scratch/owners" || return
	if comm -23 "$scratch/sums.before" "$scratch/sums" | sed 's/^/# lost: /' | grep .; then
		return 1
	fi
	for name in $(tail -n +2 <<<"$told"); do
		[[ -s $campaign/findings/$name/repro.c ]] || return
	done
	awk -v told="${told%%$'\n'*}" '$2 > last { last = $2 } END { exit last < told + 0 }' \
		"$scratch/owners"
}

count_in() {
	find "$1" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l
}

kill_a_guest() {
	until await "$pid" guests_of "$pid" &&
		kill -KILL "${guests[$1 % ${#guests[@]}]}" 2>/dev/null; do
		kill -0 "$pid" 2>/dev/null || return
	done
	sample_memory
	kill -0 "$pid" && nothing_is_lost
}

kill_perfidy() {
	local held

	nothing_is_lost && kill_outright "$pid" && nothing_is_left "$campaign" && nothing_is_lost ||
		return
	held="corpus: $(corpus_size "$scratch/owners"), findings: $(count_in "$campaign/findings")"
	held+=", pending: $(count_in "$campaign/pending")"
	start || return
	sed -n 's/^resuming/# &/p' "$output"
	grep -q "^resuming.* $held\$" "$output" && return
	echo "# but the folder held $held"
	return 1
}

ends_with_findings() {
	wait "$pid"
	(($? == 1)) && nothing_is_lost && [[ ! -e $campaign/pending ]] &&
		summary_has "$campaign" ".finished and .error == null and .resumes == $OWN_KILLS and
			.fuzzing_seconds >= $length and .unfinished.lost == 0 and
			(.findings | length) == $(count_in "$campaign/findings") and
			.feedback.corpus == $(corpus_size "$scratch/owners") and
			(.history | length <= 512 and (map(.programs) | . == sort))"
}

# median_kb QUARTER
median_kb() {
	awk -v quarter="$1" '{ kb[NR] = $3 }
		END { for (i = 1; i <= NR; i++) if (int(4 * (i - 1) / NR) + 1 == quarter) print kb[i] }' \
		"$folder/memory.txt" | sort -n | awk '{ kb[NR] = $1 } END { print kb[int((NR + 1) / 2)] }'
}

# The corpus grows in the first quarter, and a guest's log grows until it is replaced.
memory_is_flat() {
	echo "# median resident kB by quarter: $(median_kb 1) $(median_kb 2) $(median_kb 3) $(median_kb 4)"
	awk '{ if (!($2 in first)) first[$2] = $1; last[$2] = $1; kb[$2] = $3; runs = $2 }
		END { for (run = 1; run <= runs; run++) if (run in kb)
			print "# run " run " had " kb[run] " kB after " last[run] - first[run] " s" }' \
		"$folder/memory.txt"
	(($(median_kb 4) > 0 && $(median_kb 4) <= $(median_kb 2) * 5 / 4 + 16 * 1024)) &&
		summary_has "$campaign" ".resources.peak_kb | . > 0 and . < $MOST_KB"
}

# The kills fall in the first nine tenths. Each has a number with which to choose its guest.
RANDOM=$seed
for ((i = 0; i < GUEST_KILLS + OWN_KILLS; i++)); do
	echo "$(((RANDOM << 15 | RANDOM) % (length * 900))) $((i < OWN_KILLS)) $RANDOM"
done >"$scratch/plan"
sort -n -o "$scratch/plan" "$scratch/plan"

check "the campaign starts" start || exit
await "$pid" test -e "$campaign/summary.json"
SECONDS=0
while read -r -u 3 milliseconds is_own choice; do
	while ((SECONDS < milliseconds / 1000)) && kill -0 "$pid" 2>/dev/null; do
		sample_memory
	done
	sleep "$(printf '0.%03d' $((milliseconds % 1000)))"
	if ((is_own)); then
		check "perfidy is killed at $SECONDS s, and resumes with all it had" kill_perfidy
	else
		check "QEMU is killed at $SECONDS s, and nothing is lost" kill_a_guest "$choice"
	fi
done 3<"$scratch/plan"
while kill -0 "$pid" 2>/dev/null; do
	sample_memory
done

check "it runs to its end, with its findings and its corpus" ends_with_findings
check "no process and no temporary file is left" nothing_is_left "$campaign"
check "memory is flat, and under 200 MB" memory_is_flat
jq -c '{fuzzing_seconds, programs, boots, lost_guests, resumes, corpus: .feedback.corpus,
	findings: [.findings[].duplicates + 1], unconfirmed: (.unconfirmed | length), untriaged} +
	.resources' "$campaign/summary.json" | sed 's/^/# /'
echo "# the folder takes $(du -sk "$campaign" | cut -f 1) kB"
