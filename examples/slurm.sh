#!/bin/bash
# Usage: slurm.sh OUT SHARDS [FLAG...]
#
# Submits one campaign as a job array of SHARDS shards, and a job that joins them in OUT/merged once
# all have ended, however they did. The flags are those of `perfidy fuzz`; give --time or --programs.
# A shard that is requeued resumes, and so do all if the same command is given again.
#
#     CPUS=16 SBATCH_TIMELIMIT=8:15:00 slurm.sh night 32 --kernel bzImage --time 8h
#
# The nodes must see this folder, OUT and perfidy under the same paths. CPUS is the number of guests
# of each shard, which without KVM may each use two cores.
# PERFIDY names the program, and SEED the seed of a new campaign. The ids of the two
# jobs are printed. The second writes the summary to OUT/merge.log, and fails on a new finding.
set -euo pipefail

perfidy=${PERFIDY:-perfidy}

run_shard() {
	local out=$1 shards=$2

	shift 2
	# With exec, the SIGTERM of scancel or of the time limit ends the campaign in good order.
	exec "$perfidy" fuzz --jobs "$SLURM_CPUS_PER_TASK" "$@" --seed "$(<"$out/seed")" \
		--shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$out/shards/$SLURM_ARRAY_TASK_ID"
}

run_merge() {
	local out=$1

	# Somebody may have worked in the last one.
	[[ ! -e $out/merged ]] || mv -T --backup=numbered -- "$out/merged" "$out/merged.earlier"
	"$perfidy" merge "$out"/shards/*/ --out "$out/merged" >/dev/null || (($? == 1)) || exit 3
	exec "$perfidy" report "$out/merged"
}

submit() {
	local out=${1-} shards=${2-} array merge

	if [[ ! $shards =~ ^[1-9][0-9]*$ ]]; then
		echo "usage: $0 OUT SHARDS [FLAG...]" >&2
		exit 2
	fi
	if [[ ! -d $out/shards && $(ls -A -- "$out" 2>/dev/null) ]]; then
		echo "$0: $out holds files, and no campaign: name another folder" >&2
		exit 2
	fi
	mkdir -p "$out/shards"
	[[ -s $out/seed ]] || echo "${SEED:-$(date +%s)}" >"$out/seed"

	array=$(sbatch --parsable --job-name perfidy --array "1-$shards" --requeue \
		--cpus-per-task "${CPUS:-1}" --mem-per-cpu 1500M \
		--open-mode append --output "${out//%/%%}/shard-%a.log" "$0" --as-shard "$@")
	merge=$(sbatch --parsable --job-name perfidy-merge --dependency "afterany:${array%%;*}" \
		--mem 1500M --output "${out//%/%%}/merge.log" "$0" --as-merge "$out")
	echo "${array%%;*} ${merge%%;*}"
}

# This file is also the script of both jobs.
case ${1-} in
--as-shard) run_shard "${@:2}" ;;
--as-merge) run_merge "$2" ;;
*) submit "$@" ;;
esac
