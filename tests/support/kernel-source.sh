#!/bin/sh
# Usage: kernel-source.sh SERIES
#
# Prints the folder in the cache that holds Debian's source of that series. Exits 64 if Debian has none.
set -eu

# shellcheck source=scripts/debian-cache.sh
. "$(dirname "$0")/../../scripts/debian-cache.sh"

package=linux-source-${1:?usage: kernel-source.sh SERIES}
tree=$cache/$package

lock_folder "$tree"
if [ ! -d "$tree" ]; then
	begin_folder "$tree" "$(dpkg --print-architecture)"
	{ get_lists && get_all_lists; } || fail_for_lists
	{ private apt-cache madison "$package" | grep -q . && download "$package"; } || exit 64
	dpkg-deb --fsys-tarfile "$work/$package"_*.deb | tar -xO "./usr/src/$package.tar.xz" |
		tar -xJ -C "$work/result" --strip-components=1 --no-same-owner || fail "cannot unpack $package"
	end_folder "$tree"
fi
echo "$tree"
