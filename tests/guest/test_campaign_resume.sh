#!/bin/bash
# A campaign that is killed, resumed, extended and given another kernel, and the labels of findings.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/resume.sh
. "$PERFIDY_SOURCE/tests/support/resume.sh"
cd "$scratch" || exit

sound=("$PERFIDY" fuzz --fault none --jobs 1 --shard 2/3)

has_a_corpus() {
	[[ -e logs/latest/corpus.jsonl ]] && (($(grep -c '^{"id"' logs/latest/corpus.jsonl) >= 3))
}

survives_a_kill_while_booting() {
	"${sound[@]}" --seed 1 --programs 60 >first 2>&1 &
	pid=$!
	await "$pid" guests_of "$pid" && kill -KILL "${guests[@]}" && await "$pid" has_a_corpus &&
		kill -STOP "$pid"
}

refuses() {
	exits 2 "${@:2}" --out logs/latest && grep -q -- "$1" output
}

resumes_the_latest() {
	local folder

	folder=logs/$(readlink logs/latest)
	kill_outright "$pid" && nothing_is_left "$folder" || return
	corpus_owners "$folder" >before
	printf '{"id":' >>"$folder/corpus.jsonl"
	exits 0 "${sound[@]}" --seed 1 --programs 60 && grep -q "into $folder" output &&
		grep -q "^resuming.* corpus: $(corpus_size before)," output &&
		corpus_owners "$folder" >after && corpus_is_kept before after &&
		summary_has "$folder" '.programs == 60 and .resumes == 1 and .history[-1].programs == 60
			and .shard == {index: 2, count: 3}'
}

has_finished() {
	cp logs/latest/summary.json before.json &&
		exits 0 "${sound[@]}" --programs 60 --out logs/latest && grep -q 'has finished' output &&
		summary_has logs/latest "del(.history) == $(jq -c 'del(.history)' before.json)"
}

# refuses_state MESSAGE COMMAND...: what the command makes of the state is refused, and left alone.
refuses_state() {
	local status

	"${@:2}" <state.json >logs/latest/state.json
	cksum logs/latest/*.* >sums
	refuses "$1" "${sound[@]}" && cksum logs/latest/*.* | cmp - sums
	status=$?
	cp state.json logs/latest/state.json
	return "$status"
}

takes_a_new_kernel() {
	local size

	size=$(jq .feedback.corpus logs/latest/summary.json)
	exits 3 "${sound[@]}" --kernel rebuilt --new-kernel --programs 60 --out logs/latest &&
		grep -q 'since --new-kernel' output &&
		exits 0 "${sound[@]}" --kernel rebuilt --programs 130 --out logs/latest &&
		grep -q "corpus of $size on this one" output && cmp rebuilt logs/latest/kernel/image &&
		! grep -q '^{"inherited"' logs/latest/corpus.jsonl &&
		summary_has logs/latest ".programs == 130 and .seed == 1 and .feedback.corpus > 0 and
			.kernel_hash != $(jq .kernel_hash before.json)"
}

if check "a QEMU that is killed while it boots is replaced" survives_a_kill_while_booting; then
	check "a second campaign on a dated folder is refused" refuses 'another perfidy' "${sound[@]}"
	check "after SIGKILL the same command resumes, with its corpus" resumes_the_latest
	check "a finished campaign only prints its summary" has_finished
	check "the configuration is kept" grep -q '^CONFIG_PERF_EVENTS=y' logs/latest/kernel/config
	check "another seed is refused" refuses 'with --seed 1' "${sound[@]}" --seed 2
	check "another shard is refused" refuses 'with --shard 2/3' "${sound[@]}" --shard 1/3
	check "--only is refused" refuses 'without --only' "${sound[@]}" --only time
	cp logs/latest/state.json state.json
	check "a newer state is refused" refuses_state 'version 2' jq '.version = 2'
	check "half a state is refused" refuses_state 'state.json:.*damaged' head -c 500
	check "so is a wrong field" refuses_state '"programs" is missing' jq '.programs = -1'
	{ cat logs/latest/kernel/image && echo; } >rebuilt
	check "a rebuilt kernel is refused, and the kept one is offered" \
		refuses '--kernel .*/logs/2.*/kernel/image.* --fault none' "${sound[@]}" --kernel rebuilt
	check "--new-kernel checks nothing until a larger limit extends, and then runs the corpus again" takes_a_new_kernel
fi

# The first program runs again on resuming, so it must be one that cannot meet the fault.
faulty=("$PERFIDY" fuzz --fault sample-times-zero --engine blind --seed 2 --jobs 1 --out found)

takes_up_pending_work() {
	"${faulty[@]}" --stop-on-finding >first 2>&1 &
	pid=$!
	await "$pid" compgen -G 'found/pending/*' >/dev/null && kill_outright "$pid" &&
		cp found/pending/*/original.txt pending.txt && cp found/state.json early.json &&
		exits 1 "${faulty[@]}" --stop-on-finding && grep -q 'pending: 1$' output &&
		cmp pending.txt found/findings/*/original.txt && [[ ! -e found/pending ]]
}

# labels LABEL STATUS FLAG...
labels() {
	exits "$2" "${faulty[@]}" --programs 1 "${@:3}" &&
		summary_has found "[.findings[].label] == [\"$1\"]" &&
		[[ $(jq -r .label found/findings/*/entry.json) == "$1" ]]
}

# As after a kill between the finding's folder and the next state.
adopts_the_folder() {
	jq --slurpfile early early.json '.ledger = $early[0].ledger' found/state.json >state.json &&
		mv state.json found && labels new 1
}

keeps_the_former_kernel() {
	local image=found/kernel-$1/image

	{ cat found/kernel/image && echo; } >patched && cp found/kernel/image former &&
		labels new 1 --kernel patched --new-kernel && cmp former "$image" &&
		cmp patched found/kernel/image &&
		grep -qF "../../kernel-$1/image" found/findings/*/report.txt &&
		! grep -qF ../../kernel/image found/findings/*/report.txt
}

if check "work in pending/ is taken up again" takes_up_pending_work; then
	check "a finding that the state lacks is not lost" adopts_the_folder
	check "--known labels it, and it fails nothing" labels known 0 --known found
	check "nor does one that the baseline shows" \
		labels 'already there' 0 --baseline-fault sample-times-zero
	check "the baseline is named, and nothing is fixed" \
		summary_has found '.baseline.fault == "sample-times-zero" and .fixed == []'
	check "--new-kernel keeps the kernel that showed the finding, and its report names that" \
		keeps_the_former_kernel "$(jq -r .kernel_hash found/summary.json)"
fi
