#!/bin/bash
# The command line, as far as it goes without a guest: each slip gets its message and its status.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

program=tests/data/programs/control.txt
trace=tests/data/miscount.trace

refuses() {
	expect "perfidy ${*:2}" 2 "$1" "$PERFIDY" "${@:2}"
}

expect "--version" 0 "program format 1" "$PERFIDY" --version
expect "it names the commit" 0 "commit: " "$PERFIDY" version
mkdir "$scratch/tools"
printf '#!/bin/sh\necho "QEMU 99"\n' >"$scratch/tools/qemu-system-$(uname -m)"
chmod +x "$scratch/tools/"*
expect "and QEMU's version" 0 "QEMU 99" env PATH="$scratch/tools" "$PERFIDY" -V
expect "and what is missing" 0 "cc is not in PATH" env PATH="$scratch/tools" "$PERFIDY" --version
expect "--help" 0 "Exit status" "$PERFIDY" --help
for command in fuzz report merge regress run minimize emit import diff exec probe oracles; do
	expect "$command --help" 0 "Usage: perfidy $command" "$PERFIDY" "$command" --help
	expect "has an example" 0 "  perfidy $command " "$PERFIDY" "$command" -h
done
expect "help fuzz" 0 "--stop-on-finding" "$PERFIDY" help fuzz
expect "help --help" 0 "Commands:" "$PERFIDY" help --help

refuses "Usage: perfidy COMMAND"
refuses 'unknown command "fuz"' fuz
refuses "flags go after the command" --kernel 6.1 fuzz
refuses "fuzz takes no flag --fast" fuzz --fast
refuses "run takes no flag --jobs" run --jobs 2 "$program"
refuses "emit takes no flag --seed" emit --seed 1 "$program"
refuses "--time needs a value" fuzz --time
refuses "--out needs a value" fuzz --out --seed 1
refuses "--out needs a value" fuzz --out=
refuses "takes no value" fuzz --stop-on-finding=yes
refuses 'not "soon"' fuzz --time soon
refuses '--jobs takes a number from 1 to 256, not "0"' fuzz --jobs 0
refuses 'not "-1"' fuzz --programs -1
refuses 'not "1e3"' fuzz --seed 1e3
refuses nonsense fuzz --only time,nonsense
refuses 'unknown engine "steam"' fuzz --engine steam
refuses 'unexpected "8h"' fuzz 8h
refuses "an operand is missing" run
refuses "--out" minimize "$program"
refuses sparc probe --arch sparc
refuses "--settings takes tuned or kernel" probe --settings fast
refuses "fuzz takes no flag --other-kernel" fuzz --other-kernel 6.1
refuses "name no PROGRAM" diff --only time "$program"
refuses "absent.txt: No such file" diff "$program" absent.txt

printf 'perfidy program 1\nt0: nap\nt0: sleep\n' >"$scratch/bad.txt"
printf 'perfidy program 1\ncheck time.flies\nt0: nap\n' >"$scratch/check.txt"
for command in run emit; do
	expect "$command: a malformed program" 2 'bad.txt:3: unknown operation "sleep"' \
		"$PERFIDY" "$command" "$scratch/bad.txt"
done
expect "an unknown oracle" 2 "names no oracle" "$PERFIDY" run "$scratch/check.txt"
refuses "absent.txt: No such file" run "$program" absent.txt
expect "a mistyped setting" 2 "PERFIDY_ACCEL takes" env PERFIDY_ACCEL=tcg,thread=singel "$PERFIDY" probe
mkfifo "$scratch/silent"
expect "SIGTERM ends the wait for input" 124 "interrupted" timeout -k 20 0.5 "$PERFIDY" run - <>"$scratch/silent"
mkdir "$scratch/piped" && cp tests/data/campaign/findings/time.*/{finding.json,report.txt} "$scratch/piped" &&
	mkfifo "$scratch/piped/trace.txt"
expect "a pipe in a finding is not read" 2 "not a regular file" timeout 20 "$PERFIDY" regress "$scratch/piped"
refuses "tests: Is a directory" run tests
refuses "Makefile" probe --kernel Makefile
refuses "absent" run --kernel ./absent "$program"

# Just enough of a bzImage's header to get as far as looking for QEMU.
{ head -c 514 /dev/zero && printf HdrS && head -c 4096 /dev/zero; } >"$scratch/bzImage"
for command in probe "run $program" "fuzz --programs 1 --out $scratch/campaign"; do
	# shellcheck disable=SC2086 # a list of words
	expect "${command%% *}: no QEMU" 3 "install the package qemu-system-x86" \
		env PATH="$scratch" "$PERFIDY" $command --kernel "$scratch/bzImage"
done

# These get as far as the kernel, so the QEMU that they find is never run.
with_tools() {
	env PATH="$scratch/tools:$PATH" "$@"
}

mkdir -p "$scratch/source/kernel"
# shellcheck disable=SC2016 # for that script
printf '#!/bin/sh\necho "home is $HOME." >&2\n' >"$scratch/source/kernel/build.sh"
chmod +x "$scratch/source/kernel/build.sh"
if home=$(getent passwd "$UID" | cut -d: -f6) && [[ $home ]]; then
	expect "without HOME, the account's is used" 3 "home is $home." \
		with_tools env -u HOME PERFIDY_SOURCE="$scratch/source" "$PERFIDY" probe --fault none
fi
if command -v apt-get >/dev/null; then
	expect "a cache that cannot be made" 3 "set PERFIDY_CACHE" \
		with_tools PERFIDY_CACHE="$scratch/bad.txt/cache" "$PERFIDY" probe
	echo "deb file:$scratch/absent ./" >"$scratch/sources.list"
	printf 'Dir::Etc::%s "%s";\n' SourceList "$scratch/sources.list" SourceParts "$scratch/source" \
		>"$scratch/apt.conf"
	expect "apt's sources cannot be reached" 3 "check the network" \
		with_tools PERFIDY_CACHE="$scratch/cache" APT_CONFIG="$scratch/apt.conf" "$PERFIDY" probe
fi

sed 's/^2 8 5000 6000 0 4/2 8 5000 6000 0 5/' "$trace" >"$scratch/sound.trace"
head -n 22 "$trace" >"$scratch/short.trace"
expect "run counts the claims of the oracle to check" 1 "call.privilege, which it is to check, made 2 of" \
	"$PERFIDY" run tests/data/version-1/lapse
expect "a stored trace is judged without QEMU" 1 "at r2, new" env PATH= "$PERFIDY" run "$trace"
expect "it shows what was read" 1 "= 8 count=4" "$PERFIDY" run "$trace"
expect "a sound trace passes" 0 "new failures: 0" "$PERFIDY" run "$scratch/sound.trace"
expect "several are totalled" 1 "2 programs: 1 passed" \
	"$PERFIDY" run "$trace" --out="$scratch/stored" -- "$scratch/sound.trace"
expect "and stored" 1 "seen: 4" "$PERFIDY" run "$scratch/stored/miscount.trace"
expect "a trace that is cut short" 2 "short.trace:22: the trace is cut short" \
	"$PERFIDY" run "$scratch/short.trace"
expect "emit takes a program" 0 "SYS_perf_event_open" "$PERFIDY" emit "$program"

# emits NAME TEXT LINE...
emits() {
	expect "$1" 0 "$2" "$PERFIDY" emit <(printf '%s\n' 'perfidy program 1' "${@:3}")
}

sampler='t0: open e0 breakpoint sample_period=1'
emits "a bound with terms is no errno" "- 8" "$sampler" 't0: read e0' 't0: read e0' 'expect r2.result == r1.result - 8'
emits "each expect line is kept" "lost == 1 does not hold" "$sampler" 't0: mmap e0 1' 't0: write 3' 't0: drain e0' \
	'expect r3.SAMPLE_records == 3' 'expect r3.lost == 1'
emits "one about a handler needs it to have run" "cannot tell: progress_at_enable" "$sampler" 't0: async e0' 't0: write 3' \
	'signal 1: enable e0' 'expect r3.end >= r2.begin'
emits "a high name crosses an exec in memory" MAP_SHARED 't0: open e600 breakpoint' 't0: exec' 't0: read e600'
emits "an idle child waits as the program says" "task1(" 'waiting spin' 't0: open e0 dummy' 't0: fork t1' 't0: read e0'
expect "the C for an erratic bug's trace repeats itself" 0 "--tries == 0" \
	"$PERFIDY" emit tests/data/traces/open-misses-switch-out.known
expect "emit takes a trace" 0 "6.12.0-example" "$PERFIDY" emit "$trace"
# shellcheck disable=SC2016 # for the inner shell
expect "a full disk is noticed" 2 "cannot write" sh -c '"$0" emit "$1" >/dev/full' "$PERFIDY" "$trace"

expect "oracles lists promises" 0 "time.stands" "$PERFIDY" oracles
expect "oracles without a summary" 2 "summary.json" "$PERFIDY" oracles "$scratch"
echo '{"version": 1, "claims": {"time.order": 1234}}' >"$scratch/summary.json"
expect "oracles counts claims" 0 "1234 claims" "$PERFIDY" oracles "$scratch"
mkdir "$scratch/logs" && ln -s .. "$scratch/logs/latest"
expect "by default the latest" 0 "from logs/latest/" env -C "$scratch" "$PERFIDY" oracles
printf '{\n"claims": ' >"$scratch/summary.json"
expect "oracles with a broken summary" 2 "summary.json:2:" "$PERFIDY" oracles "$scratch"

mkdir "$scratch/finding"
cp tests/data/miscount.trace "$scratch/finding/trace.txt"
expect "run takes a finding's folder" 1 "at r2, new" "$PERFIDY" run "$scratch/finding"
expect "so does emit" 0 "the count is wrong" "$PERFIDY" emit "$scratch/finding"
