#!/bin/bash
# What else a night may bring: a suspended host, a full disk, a kill under each engine, a bug that
# fires all the time, and baselines.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/resume.sh
. "$PERFIDY_SOURCE/tests/support/resume.sh"
cd "$scratch" || exit

fuzz=("$PERFIDY" fuzz --seed 1 --jobs 1)

has_run() {
	jq -e ".programs >= $2" "$1/summary.json" >/dev/null 2>&1
}

# Longer than the kernel's watchdogs wait, and than perfidy waits for an answer.
outlasts_a_suspension() {
	local programs

	"${fuzz[@]}" --fault none --out paused >output 2>&1 &
	pid=$!
	await "$pid" has_run paused 20 && await "$pid" guests_of "$pid" || return
	kill -STOP "$pid" "${guests[@]}"
	sleep 45
	programs=$(jq .programs paused/summary.json)
	kill -CONT "$pid" "${guests[@]}"
	await "$pid" has_run paused $((programs + 150)) && kill -TERM "$pid" && wait "$pid" &&
		summary_has paused '.findings == [] and .unconfirmed == [] and .lost_guests == 0'
}

resumes_with_engine() {
	local queued

	"${fuzz[@]}" --fault none --engine "$1" --out "$1" >output 2>&1 &
	pid=$!
	await "$pid" has_run "$1" 50 && kill_outright "$pid" && nothing_is_left "$1" || return
	queued=$(find "$1" -path '*/queue/id*' -exec cat {} + | wc -l)
	[[ $1 != afl ]] || ((queued > 0)) || return
	programs=$(($(jq .programs "$1/state.json") + 50))
	exits 0 "${fuzz[@]}" --fault none --engine "$1" --programs "$programs" --out "$1" &&
		summary_has "$1" ".programs == $programs and .resumes == 1" &&
		(($(find "$1" -path '*/queue/id*' -exec cat {} + | wc -l) >= queued))
}

# In a mount namespace of its own, with disk/ as a small tmpfs. The campaign is copied out.
fill_the_disk() {
	mount -t tmpfs -o size=64m tmpfs disk || return
	"$@" --out disk/full &
	until grep -qs '^{"id"' disk/full/corpus.jsonl; do
		kill -0 $! || break
		sleep 0.05
	done
	cat /dev/zero >disk/filler 2>/dev/null
	wait $!
	echo "status $?"
	rm disk/filler
	cp -a disk/full full
}

stops_on_a_full_disk() {
	unshare -rm bash -c "$(declare -f fill_the_disk); fill_the_disk \"\$@\"" - "${fuzz[@]}" \
		--fault none >output 2>&1
	grep -q '^status 3' output && grep -q 'No space left' output && nothing_is_left full &&
		corpus_owners full >before && [[ -s before ]] || return
	programs=$(($(jq .programs full/state.json) + 20))
	exits 0 "${fuzz[@]}" --fault none --programs "$programs" --out full &&
		corpus_owners full >after && corpus_is_kept before after &&
		summary_has full ".programs == $programs and .error == null"
}

# labels LABEL STATUS FAULT FLAG...
labels() {
	exits "$2" "${fuzz[@]}" --fault "$3" --stop-on-finding --out "$3" "${@:4}" &&
		summary_has "$3" ".findings[0].label == \"$1\""
}

reports_a_fix() {
	exits 0 "${fuzz[@]}" --fault none --baseline-fault crash-oops --known crash-oops \
		--programs 1 --out mended &&
		summary_has mended "[.fixed[].name] == [\"$(first_finding crash-oops name)\"]"
}

# The campaign is resumed until its seed has met the crash twice.
goes_past_a_known_crash() {
	local programs

	for programs in {300..6000..300}; do
		exits 0 "${fuzz[@]}" --fault crash-oops --known crash-oops --stop-on-finding \
			--programs "$programs" --out expected &&
			summary_has expected ".programs == $programs and all(.findings[]; .label == \"known\")" || return
		jq -e '.findings[0].duplicates > 0' expected/summary.json >/dev/null && return
	done
}

wants_a_baseline_that_boots() {
	cp mended/kernel/image broken &&
		dd if=/dev/zero of=broken bs=64k seek=2 count=8 conv=notrunc status=none &&
		exits 3 "${fuzz[@]}" --fault none --baseline broken --out unstarted &&
		grep -q 'the baseline cannot be run' output && [[ ! -e unstarted ]]
}

counts_variants_with_their_finding() {
	local flags=(--fault sample-times-zero --engine blind --programs 200)

	exits 1 "${fuzz[@]}" "${flags[@]}" --out forms &&
		summary_has forms '(.findings | length) <= 2 and any(.findings[]; .duplicates > 0)' &&
		exits 1 "$PERFIDY" merge forms --out joined && exits 1 "$PERFIDY" report joined &&
		grep -q 'also as' output && diff -r forms/variants joined/variants
}

excuses_no_variant_with_its_finding() {
	local flags=(--fault sample-times-zero --engine blind --programs 200) count

	count=$(find forms/findings forms/variants -name entry.json | wc -l)
	cp -a forms asked && jq -r '.findings[].key' forms/summary.json >keys &&
		exits 0 "${fuzz[@]}" "${flags[@]}" --known forms --out forms &&
		exits 1 "${fuzz[@]}" "${flags[@]}" --known keys --out forms &&
		summary_has forms "(.findings | length) == $count" &&
		exits 0 "$PERFIDY" fuzz --seed 1 --jobs 2 "${flags[@]}" --out asked \
			--baseline-fault sample-times-zero &&
		summary_has asked "[.findings[].baseline.answer] == [range($count) | \"shows it\"]"
}

check "a bug that breaks many promises has variants" counts_variants_with_their_finding
check "each is labelled by itself once its finding is excused" excuses_no_variant_with_its_finding
check "a suspended host brings no false alarm" outlasts_a_suspension
check "the blind engine resumes" resumes_with_engine blind
check "afl-fuzz dies with perfidy, and resumes with its queue" resumes_with_engine afl
mkdir disk
if unshare -rm mount -t tmpfs tmpfs disk 2>/dev/null; then
	check "a full disk is a clear stop, and the campaign resumes" stops_on_a_full_disk
else
	skip "a full disk" "no tmpfs can be mounted here"
fi
check "a crash that the baseline lacks is new" labels new 1 crash-oops --baseline-fault none
check "the baseline was asked often enough" summary_has crash-oops \
	'.findings[0].baseline | .answer == "passes" and .runs >= 5'
check "a known finding that only the baseline shows is fixed" reports_a_fix
check "a known crash is counted, and stops nothing" goes_past_a_known_crash
check "a baseline that does not boot is noticed at the start" wants_a_baseline_that_boots
