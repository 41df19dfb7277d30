#!/bin/sh
# Usage: kernel-headers.sh SERIES
#
# Prints the folder in the cache that holds Debian's linux-libc-dev of that series, unpacked. Exits 64
# if Debian has none.
set -eu

# shellcheck source=scripts/debian-cache.sh
. "$(dirname "$0")/../../scripts/debian-cache.sh"

series=${1:?usage: kernel-headers.sh SERIES}
arch=$(dpkg --print-architecture)
headers=$cache/headers-$series-$arch

lock_folder "$headers"
if [ ! -d "$headers" ]; then
	begin_folder "$headers" "$arch"
	{ get_lists && get_all_lists; } || fail_for_lists
	for version in $(private apt-cache madison linux-libc-dev | awk -v series="$series." 'index($3, series) == 1 { print $3 }'); do
		download "linux-libc-dev=$version" || continue
		dpkg-deb -x "$work"/linux-libc-dev_*.deb "$work/result"
		end_folder "$headers"
		break
	done
	[ -d "$headers" ] || exit 64
fi
echo "$headers"
