#!/bin/sh
# Usage: stock-kernel.sh SERIES [DEBIAN-ARCH]
#
# Prints the path of Debian's cloud kernel of a series such as 6.12. If the cache has none, it
# fetches the newest first. It needs no root, and leaves the system's apt state alone.
set -eu

series=${1:?usage: stock-kernel.sh SERIES [DEBIAN-ARCH]}
arch=${2:-amd64}
cache=${PERFIDY_CACHE:-${XDG_CACHE_HOME:-${HOME:?set HOME or PERFIDY_CACHE}/.cache}/perfidy}
case $cache in /*) ;; *) cache=$PWD/$cache ;; esac
kernel=$cache/stock-$series-$arch
work=$kernel.part

fail() {
	echo "perfidy: $*" >&2
	exit 1
}

finish_if_cached() {
	if [ -s "$kernel/vmlinuz" ]; then
		echo "$kernel/vmlinuz"
		exit 0
	fi
}

# The system's sources and keys with lists of our own, since the system's may be empty or stale.
private() {
	tool=$1
	shift
	"$tool" -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" \
		-o Dir::Cache="$work/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" \
		-o APT::Architecture="$arch" -o APT::Architectures::="$arch" \
		-o Acquire::Languages=none -o Acquire::Retries=2 -c "$work/apt.conf" "$@"
}

newest_package() {
	pattern="^linux-image-$(echo "$series" | sed 's/\./\\./g')\.[0-9][^ ]*-cloud-$arch(-unsigned)?\$"
	private apt-cache pkgnames linux-image- | grep -E "$pattern" | grep -v -e -rt- |
		sort -V | tail -n 1
}

finish_if_cached
for tool in apt-get apt-cache dpkg-deb flock; do
	command -v "$tool" >/dev/null ||
		fail "fetching Debian's kernel needs $tool; give --kernel a bzImage instead"
done
mkdir -p "$cache" || fail "cannot create the cache $cache; set PERFIDY_CACHE"
exec 9>"$kernel.lock"
flock 9
finish_if_cached

trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/apt/archives/partial" "$work/kernel"
: >"$work/status"
# The system's hooks would act on the system's own folders.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"

echo "perfidy: looking up Debian's newest $series kernel" >&2
# One unreachable source of several does not matter, if another has the kernel.
private apt-get -qq update >"$work/log" 2>&1 || true
package=$(newest_package)
if [ -z "$package" ]; then
	tail -n 5 "$work/log" >&2
	fail "apt knows no linux-image-$series.*-cloud-$arch; Debian 12 has 6.1 and 6.12"
fi

echo "perfidy: downloading $package into $cache" >&2
(cd "$work" && private apt-get -qq download "$package") >&2 || fail "cannot download $package"
dpkg-deb --fsys-tarfile "$work"/*.deb | tar -x -C "$work" ./boot || fail "cannot unpack $package"
mv "$work"/boot/vmlinuz-* "$work/kernel/vmlinuz"
mv "$work"/boot/config-* "$work/kernel/config"
echo "$package" >"$work/kernel/package"
rm -rf "$kernel"
mv "$work/kernel" "$kernel"
finish_if_cached
fail "$package holds an empty image"
