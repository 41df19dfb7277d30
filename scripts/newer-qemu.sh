#!/bin/sh
# Usage: newer-qemu.sh
#
# Prints a folder that has the QEMU of this system's backports for each architecture, which it
# fetches first if the cache lacks it. After a failure it does not try again for a day.
set -eu

# perfidy carries both scripts, and runs them as one.
# shellcheck source=scripts/debian-cache.sh
command -v begin_folder >/dev/null || . "$(dirname "$0")/debian-cache.sh"

require_apt "a newer QEMU" "give --qemu one"
suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)-backports
qemu=$cache/qemu-$suite

finish_if_cached() {
	[ ! -x "$qemu/qemu-system-x86_64" ] || exec echo "$qemu"
	[ -z "$(find "$qemu.tried" -mtime 0 2>/dev/null)" ] || exit 1
}

finish_if_cached
lock_folder "$qemu"
finish_if_cached

echo "perfidy: downloading the QEMU of $suite into $cache, for guests whose CPUs run in parallel" >&2
begin_folder "$qemu" "$(dpkg --print-architecture)"
trap '[ $? = 130 ] || touch "$qemu.tried"; rm -rf "$work"' EXIT
get_lists || fail_for_lists
mirror=$(mirror_of Debian)
copy_system_sources
add_source "$mirror" "$suite"
get_lists
# Only what the system lacks.
dpkg-query --status >"$work/status"
private apt-get -qq -d -t "$suite" --no-install-recommends install qemu-system-x86 qemu-system-arm >"$work/log" 2>&1 ||
	fail "cannot download it: $(tail -n 1 "$work/log")"
for package in "$work"/apt/archives/*.deb; do
	dpkg-deb -x "$package" "$work/result" || fail "cannot unpack $package"
done
for machine in x86_64 aarch64; do
	cat >"$work/result/qemu-system-$machine" <<-'END'
		#!/bin/sh
		usr=${0%/*}/usr
		export LD_LIBRARY_PATH="$usr/lib/x86_64-linux-gnu:$usr/lib/aarch64-linux-gnu"
		exec "$usr/bin/${0##*/}" -L "$usr/share/qemu" -L "$usr/share/seabios" -L /usr/share/seabios "$@"
	END
	chmod +x "$work/result/qemu-system-$machine"
done
end_folder "$qemu"
trap 'rm -rf "$work"' EXIT
echo "$qemu"
