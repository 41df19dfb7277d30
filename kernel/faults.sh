#!/bin/bash
# Usage: faults.sh [x86_64|arm64 [fault|debug]]
#
# Prints the names of the faults in that architecture's fault kernel, or in its debug
# variant, one a line.
set -euo pipefail
export LC_ALL=C

readonly architectures='^(x86_64|arm64)$'
readonly wanted=${1:-$(uname -m | sed s/aarch64/arm64/)}
readonly variant=${2:-fault}

fail() {
	echo "$*" >&2
	exit 2
}

[[ $# -le 2 && $wanted =~ $architectures && $variant =~ ^(fault|debug)$ ]] ||
	fail "usage: $0 [x86_64|arm64 [fault|debug]]"
for file in "$(dirname "${BASH_SOURCE[0]}")"/faults/*.fault; do
	name=${file##*/}
	name=${name%.fault}
	[[ $name =~ ^[a-z][a-z0-9-]*$ && $name != none ]] || fail "$file: not a usable name"
	arch=$wanted needs=
	while read -r word rest; do
		[[ $word != arch ]] || arch=$rest
		[[ $word != needs ]] || needs=$rest
	done <"$file"
	[[ $arch =~ $architectures ]] || fail "$file: unknown arch \"$arch\": use x86_64 or arm64"
	[[ $needs =~ ^(debug)?$ ]] || fail "$file: a fault cannot need \"$needs\", only debug"
	[[ $arch != "$wanted" || ${needs:-$variant} != "$variant" ]] || echo "$name"
done
