#!/bin/sh
# Usage: debian-root.sh NAME DEBIAN-ARCH SUITE PACKAGE...
#
# Prints a folder of the cache in which those packages and all that they depend on are unpacked.
# Nothing is installed. Exits 64 if the suite, which may be one of backports, lacks them.
set -eu

# shellcheck source=scripts/debian-cache.sh
. "$(dirname "$0")/../../scripts/debian-cache.sh"

root=$cache/root-$1-$2 arch=$2 suite=$3
shift 3

finish_if_cached() {
	if [ "$(cat "$root/packages" 2>/dev/null)" = "$suite $*" ]; then
		echo "$root"
		exit 0
	fi
}

finish_if_cached "$@"
require_apt "$*" "unpack them in $root"
lock_folder "$root"
finish_if_cached "$@"

begin_folder "$root" "$arch"
get_lists || fail_for_lists
# shellcheck disable=SC2016 # for apt
mirror=$(private apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
printf "deb $mirror %s main\n" "${suite%-backports}" "$suite" | uniq >"$work/sources.list"
printf 'Dir::Etc::%s "%s";\n' SourceList "$work/sources.list" SourceParts - >>"$work/apt.conf"
get_lists || true
private apt-get -qq -s -t "$suite" --no-install-recommends install "$@" >/dev/null || exit 64

echo "perfidy: downloading $* of $suite for $arch into $cache" >&2
private apt-get -qq -d -t "$suite" --no-install-recommends install "$@" >&2 || fail "cannot download $*"
mkdir -p "$work/result/usr/bin" "$work/result/usr/lib"
ln -s usr/bin usr/lib "$work/result"
for package in "$work"/apt/archives/*.deb; do
	dpkg-deb --fsys-tarfile "$package" | tar -x -C "$work/result" --keep-directory-symlink \
		--exclude=./usr/share/doc --exclude=./usr/share/man --exclude=./usr/share/locale
done
echo "$suite $*" >"$work/result/packages"
end_folder "$root"
echo "$root"
