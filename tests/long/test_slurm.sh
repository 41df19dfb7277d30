#!/bin/bash
# examples/slurm.sh, on a cluster of one node whose daemons, keys and state are this test's own.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

PATH=$PATH:/usr/sbin
"$PERFIDY_SOURCE/scripts/setup.sh" cluster || exit
cd "$scratch" || exit
export SLURM_CONF=$scratch/slurm.conf SEED=1

# await SECONDS COMMAND...
await() {
	local deadline=$((SECONDS + $1))

	until "${@:2}"; do
		((SECONDS < deadline)) || return
		sleep 0.5
	done
}

node_is_idle() {
	[[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]
}

queue_is_empty() {
	local queue

	queue=$(squeue --noheader) && [[ -z $queue ]]
}

starts() {
	local port=$((20000 + RANDOM % 10000))

	mkdir state spool
	cat >slurm.conf <<-END
		ClusterName=perfidy
		SlurmctldHost=$(hostname -s)(127.0.0.1)
		SlurmctldPort=$port
		SlurmdPort=$((port + 1))
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		SlurmUser=$(id -un)
		SlurmdUser=$(id -un)
		AuthInfo=socket=$scratch/munge.socket
		StateSaveLocation=$scratch/state
		SlurmdSpoolDir=$scratch/spool
		SlurmctldPidFile=$scratch/slurmctld.pid
		SlurmdPidFile=$scratch/slurmd.pid
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MpiDefault=none
		MailProg=/bin/true
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		MessageTimeout=60
		ReturnToService=2
		NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
		PartitionName=all Nodes=node Default=YES State=UP
	END
	mungekey --create --keyfile munge.key
	munged --foreground --force --socket munge.socket --key-file munge.key --pid-file munge.pid \
		--seed-file munge.seed >munged.log 2>&1 &
	await 60 test -S munge.socket || return
	slurmctld -D >slurmctld.log 2>&1 &
	slurmd -D -N node >slurmd.log 2>&1 &
	await 120 node_is_idle && return
	tail -n 10 ./*.log | sed 's/^/# /'
	return 1
}

# submit OUT SHARDS FLAG...: sets $array and $merge.
submit() {
	exits 0 "$PERFIDY_SOURCE/examples/slurm.sh" "$@" && read -r array merge <output
}

merge_exited() {
	await 900 queue_is_empty && scontrol show job "$merge" | grep -q "ExitCode=$1:0"
}

finds_a_fault_once() {
	submit 'a night' 2 --fault sample-times-zero --only ring --time 10m --stop-on-finding && merge_exited 1 &&
		summary_has 'a night/merged' '.finished and (.merged.sources | length) == 2 and
			([.findings[].campaigns] | add) == 2' &&
		grep -q '^[12] new finding' 'a night/merge.log' && [[ -s 'a night/merged/report.html' ]]
}

# The node runs two shards at once, so the third is still in the queue.
names_a_cancelled_shard() {
	submit partial 3 --fault none --programs 100 && scancel "${array}_3" && await 900 queue_is_empty &&
		summary_has partial/merged '(.finished | not) and .programs == 200' &&
		grep -q 'missing  *shard 3 of 3' partial/merge.log
}

completes_it_later() {
	submit partial 3 --fault none --programs 100 && await 900 queue_is_empty &&
		summary_has partial/merged '.finished and .programs == 300' && ! grep -q missing partial/merge.log
}

if check "a cluster of one node starts" starts; then
	check "two shards find a fault, and the merge job fails with it" finds_a_fault_once
	check "the merge job runs although a shard was cancelled, and names it" names_a_cancelled_shard
	check "the same command runs what was missing" completes_it_later
	scancel --partition all
	await 60 queue_is_empty
fi
