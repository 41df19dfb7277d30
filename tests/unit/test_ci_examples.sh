#!/bin/bash
# The examples for CI and systemd parse, and perfidy takes the commands in them.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

examples=$PWD/examples
cd "$scratch" || exit
PATH=$(dirname "$PERFIDY"):$PATH

# Prints the file's `perfidy regress` step.
regress_step() {
	/usr/bin/python3 - "$1" <<'END'
import sys, yaml

def strings(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, (dict, list)):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)

(step,) = [s for s in strings(yaml.safe_load(open(sys.argv[1]))) if s.startswith("perfidy regress")]
print(step.replace("/tmp/", ""))
END
}

# Flags are checked first, so a complaint about the kernel means that they were taken.
for service in github gitlab; do
	expect "the $service example parses" 0 "" regress_step "$examples/$service/perfidy.yml"
	expect "and its flags are right" 2 "build: no such file" env BASE=1 sh -c "$(<output)"
done

unit=$examples/systemd/perfidy-nightly
expect "the service's flags are right" 2 "build: no such file" \
	env PERFIDY_FLAGS="--kernel build" sh -c "$(sed -n 's/^ExecStart=//p' "$unit.service")"

units_are_sound() {
	ln -s "$PERFIDY" perfidy
	sed "s|^\(Exec[A-Za-z]*=\)|\1$scratch/|" "$unit.service" >perfidy-nightly.service
	cp "$unit.timer" .
	# It only warns of a key that it does not know.
	systemd-analyze verify --man=no ./perfidy-nightly.{service,timer} >complaints 2>&1 &&
		! grep perfidy-nightly complaints
}

if command -v systemd-analyze >/dev/null; then
	expect "systemd finds no fault with the units" 0 "" units_are_sound
else
	skip "the units" "there is no systemd-analyze"
fi

# Prints what the file's artifact paths match, of what `regress --out failures` leaves.
uploads() {
	local pattern

	mkdir -p failures/{1,private-2}-finding && touch failures/{1,private-2}-finding/repro.c
	grep -E '^ *(- )?failures' "$1" | while read -r pattern; do
		# shellcheck disable=SC2086 # a pattern
		find ${pattern#- } -type f
	done
}

for service in github gitlab; do
	expect "$service uploads no private failure" 0 "" \
		test "$(uploads "$examples/$service/perfidy.yml")" = failures/1-finding/repro.c
done
