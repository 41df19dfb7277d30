#!/bin/bash
# What the guest tests check on this machine's architecture, on arm64: each planted fault's program,
# and reproducers.
set -u

"$PERFIDY_BUILD/tests/guest/test_corpus" arm64 && GUEST_ARCH=arm64 "$PERFIDY_BUILD/tests/guest/test_emit"
