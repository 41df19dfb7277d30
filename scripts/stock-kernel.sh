#!/bin/sh
# Usage: stock-kernel.sh SERIES [DEBIAN-ARCH]
#
# Prints the path of Debian's cloud kernel of a series such as 6.12. If the cache has none, it
# fetches the newest first.
set -eu

# perfidy carries both scripts, and runs them as one.
# shellcheck source=scripts/debian-cache.sh
command -v begin_folder >/dev/null || . "$(dirname "$0")/debian-cache.sh"

series=${1:?usage: stock-kernel.sh SERIES [DEBIAN-ARCH]}
case $(uname -m) in
aarch64) arch=${2:-arm64} ;;
*) arch=${2:-amd64} ;;
esac
kernel=$cache/stock-$series-$arch

finish_if_cached() {
	if [ -s "$kernel/vmlinuz" ]; then
		echo "$kernel/vmlinuz"
		exit 0
	fi
}

newest_package() {
	pattern="^linux-image-$(echo "$series" | sed 's/\./\\./g')\.[0-9][^ ]*-cloud-$arch(-unsigned)?\$"
	private apt-cache pkgnames linux-image- | grep -E "$pattern" | grep -v -e -rt- |
		sort -V | tail -n 1
}

finish_if_cached
require_apt "Debian's kernel" "give --kernel an image instead"
lock_folder "$kernel"
finish_if_cached

echo "perfidy: looking up Debian's newest $series kernel" >&2
begin_folder "$kernel" "$arch"
package=$(newest_package)
if [ -z "$package" ]; then
	tail -n 5 "$work/log" >&2
	fail "apt knows no linux-image-$series.*-cloud-$arch; Debian 12 has 6.1 and 6.12"
fi

unpack_package "$package" ./boot
mv "$work"/boot/vmlinuz-* "$work/result/vmlinuz"
mv "$work"/boot/config-* "$work/result/config"
echo "$package" >"$work/result/package"
end_folder "$kernel"
finish_if_cached
fail "$package holds an empty image"
