#!/bin/bash
# Our tables against the header of Debian's 6.12 source, which the fault kernel is built from.
set -eu
cd "$(dirname "$0")/../.."
image=$(kernel/build.sh)
exec tests/unit/test_header.sh "${image%/*}/source/include/uapi/linux/perf_event.h"
