#!/bin/bash
# From a program to a reproducer that has run, on the stock arm64 kernel.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

finding=$scratch/finding

expect "a finding's repro.c is compiled for the guest, and run there" 0 "showed it in 5 of 5 runs" \
	"$PERFIDY" minimize --arch arm64 --out "$finding" corpus/known/reset-keeps-dead-children.txt
aarch64-linux-gnu-gcc -pthread -o "$scratch/repro" "$finding/repro.c"
expect "exec takes the architecture from the binary, and finds its libraries" 1 "the count is wrong: seen.count is" \
	"$PERFIDY" exec "$scratch/repro"
expect "exec refuses a binary of the other architecture" 2 "ELF program for x86_64" \
	"$PERFIDY" exec --arch x86_64 "$scratch/repro"
