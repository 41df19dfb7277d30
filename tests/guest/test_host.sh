#!/bin/bash
# --host, inside a guest. tests/data/host_check.c carries perfidy there, and prints the results.
set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# It is linked with perfidy's libraries, so that exec copies them too.
mapfile -t libraries < <(ldd "$PERFIDY" | awk '$2 == "=>" { print $3 }')
cc -D_GNU_SOURCE -Wall -Wextra -Werror -I"$PERFIDY_SOURCE" -DPERFIDY="\"$PERFIDY\"" \
	-o "$scratch/host_check" "$PERFIDY_SOURCE/tests/data/host_check.c" \
	-Wl,--no-as-needed "${libraries[@]}" || exit

# The last check makes the guest's kernel warn.
"$PERFIDY" exec --fault none --time 10m "$scratch/host_check" "$@" 2>"$scratch/errors" |
	tee "$scratch/results"
grep -q '^1\.\.' "$scratch/results" && exit
sed 's/^/# /' "$scratch/errors"
exit 1
