#!/bin/bash
# What the guest tests check on this machine's architecture, on arm64: each planted fault's program,
# reproducers, and the reuse of the first actor.
set -u
# shellcheck source=kernel/releases
. "$PERFIDY_SOURCE/kernel/releases"

tests=$PERFIDY_BUILD/tests/guest
"$tests/test_corpus" arm64
GUEST_ARCH=arm64 "$tests/test_emit"
GUEST_ARCH=arm64 "$tests/test_reuse" "$DEFAULT_SERIES"
