#!/bin/bash
# Our tables against the header of the source that the fault kernel is built from.
set -eu
cd "$(dirname "$0")/../.."
image=$(kernel/build.sh)
exec tests/unit/test_header.sh "${image%/*}/source/include/uapi/linux/perf_event.h"
