#!/bin/bash
# The small commands, with guests.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

programs=tests/data/programs

expect "probe says what is offered" 0 "  breakpoints" "$PERFIDY" probe --fault none
expect "probe says what is skipped" 0 "config3" "$PERFIDY" probe --kernel "$OLDEST_SERIES"
expect "and finds an old way" 0 "filtered-signals" cat "$scratch/output"
expect "and nothing that is new to us" 0 "  nothing" grep -A1 '^New to perfidy' "$scratch/output"
expect "run passes sound programs" 0 "2 programs: 2 passed" \
	"$PERFIDY" run --fault none --out "$scratch" $programs/control.txt $programs/tasks.txt
expect "a stored trace is judged again" 0 "recorded on" "$PERFIDY" run "$scratch/tasks.trace"
expect "given a kernel it is run again" 0 "= 8 count=5" \
	"$PERFIDY" run --fault none tests/data/miscount.trace
expect "run skips what the kernel lacks" 3 "skipped: this kernel does not offer second-cpu" \
	"$PERFIDY" run --fault none --append nr_cpus=1 $programs/races.txt
expect "minimize takes no missing feature for a bug" 3 "does not offer counters" \
	"$PERFIDY" minimize --kernel "$DEFAULT_SERIES" --jobs 1 corpus/oracles/pmu.pinned.txt --out "$scratch/lacking"
expect "fuzz checks no other area in place of a missing one" 3 "--only pmu: this kernel does not offer counters" \
	"$PERFIDY" fuzz --kernel "$DEFAULT_SERIES" --only pmu --jobs 1 --programs 3 --out "$scratch/no-pmu"
expect "run shows a wrong number" 1 ", new: " \
	"$PERFIDY" run --fault stopped-task-time $programs/tasks.txt
printf '%s\n' 'perfidy program 1' 't0: open e0 dummy inherit' 't0: open e1 dummy inherit group=e0' \
	't0: fork t1' 't0: disable e0' 't0: reset e1' >"$scratch/crash.txt"
expect "run goes on after a crash" 1 "1 passed, 0 showed only known bugs, 1 failed" \
	"$PERFIDY" run --fault crash-warn "$scratch/crash.txt" $programs/signals.txt
cp "$scratch/output" "$scratch/crashed"
expect "and names it" 0 "kernel.crash, new: WARNING in " cat "$scratch/crashed"
expect "a known crash fails no run" 0 "kernel.crash, known (sleeping-context-warns)" \
	"$PERFIDY" run --fault none corpus/known/sleeping-context-warns.txt
expect "a misspelt fault" 2 "no planted fault is called" "$PERFIDY" probe --fault misspelt

# shellcheck disable=SC2016 # for the guest's shell
expect "exec returns output and status" 7 "guest=1 --help" \
	"$PERFIDY" exec --fault none /bin/sh -c 'echo guest=$PERFIDY_GUEST $0; exit 7' --help
expect "exec has a time limit" 124 "" "$PERFIDY" exec --fault none --time 100ms /bin/sleep 1000
expect "exec reports a crash" 1 "the kernel crashed: WARNING in made_up" \
	"$PERFIDY" exec --fault none /bin/sh -c \
	'echo "WARNING: CPU: 0 PID: 1 at a.c:1 made_up+0x1/0x2" >/dev/kmsg'
expect "exec refuses what is no binary" 2 "Makefile" "$PERFIDY" exec --fault none ./Makefile
if [[ $(uname -m) == x86_64 ]]; then
	cc -static -O2 -Wall -Wextra -Werror -o "$scratch/flags_check" tests/data/flags_check.c
	expect "a guest has no instruction that corrupts the flags" 0 "the flags are sound" \
		"$PERFIDY" exec --fault none "$scratch/flags_check"
fi

mkdir -p "$scratch/tree/build" "$scratch/tree/kernel"
cp "$PERFIDY" "$scratch/tree/build/perfidy"
ln -s tree/build/perfidy "$scratch/link"
printf '#!/bin/sh\necho "the script ran" >&2\n' >"$scratch/tree/kernel/build.sh"
chmod +x "$scratch/tree/kernel/build.sh"
expect "the source tree is found above the binary" 3 "the script ran" \
	env -u PERFIDY_SOURCE "$scratch/link" probe --fault none
if chown 65534 "$scratch/tree/kernel/build.sh" 2>/dev/null && ((UID != 65534)); then
	expect "but not another user's" 3 "cannot find kernel/build.sh" \
		env -u PERFIDY_SOURCE "$scratch/link" probe --fault none
fi

PREFIX="$scratch/a prefix" DESTDIR='' packaging/install.sh install "$(dirname "$PERFIDY")" >/dev/null
expect "an installed perfidy fuzzes the fault kernel, outside the checkout" 0 "logs/" \
	env -u PERFIDY_SOURCE -C "$scratch" "$scratch/a prefix/bin/perfidy" fuzz --fault none \
	--programs 3 --seed 1 --jobs 1

image=$(kernel/build.sh)
folder=${image%/*}
install -D -t "$scratch/a cache/${folder##*/}" "$image" "$folder/image.stamp"
expect "a finished kernel needs no Kbuild, so its path may hold a space" 0 "a cache/fault-" \
	env PERFIDY_CACHE="$scratch/a cache" kernel/build.sh

head -c 100000 "$image" >"$scratch/truncated"
expect "a truncated kernel" 2 "is cut short" "$PERFIDY" probe --kernel "$scratch/truncated"
expect "a kernel that never reaches init" 3 "died while booting" \
	"$PERFIDY" run --fault none --append rdinit=/absent $programs/control.txt
expect "a kernel without perf events" 3 "it needs CONFIG_PERF_EVENTS" \
	"$PERFIDY" probe --fault none --append no_perf
