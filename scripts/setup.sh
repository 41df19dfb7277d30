#!/bin/sh
# Usage: setup.sh GROUP...
#
# Installs the Debian packages that are missing for each of: build, fuzz, test, kernel, afl, lint,
# deb, deb-test, chroot, browser, cluster, and cross, which is what guests of the other architecture need.
set -eu
# shellcheck source=kernel/releases
. "$(dirname "$0")/../kernel/releases"

build="gcc make libc6-dev linux-libc-dev libarchive-dev libelf-dev zlib1g-dev libjansson-dev libseccomp-dev libpfm4-dev"
if [ "$(uname -m)" = aarch64 ]; then
	qemu="qemu-system-arm"
	cross="gcc-x86-64-linux-gnu libc6-dev-amd64-cross qemu-system-x86"
else
	qemu="qemu-system-x86"
	cross="gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm"
fi
wanted=
for group in "$@"; do
	case $group in
	build) wanted="$wanted $build" ;;
	fuzz) wanted="$wanted $build $qemu" ;;
	cross) wanted="$wanted $build $cross" ;;
	test) wanted="$wanted libcmocka-dev jq strace afl++ git perl python3-clang python3-junitparser python3-yaml dpkg-dev mandoc man-db parallel linux-perf zstd flex bison bc xz-utils" ;;
	kernel) wanted="$wanted flex bison bc libelf-dev xz-utils linux-source-$FAULT_SERIES" ;;
	afl) wanted="$wanted afl++ libclang-rt-dev" ;;
	deb) wanted="$wanted dpkg-dev" ;;
	deb-test) wanted="$wanted git lintian" ;;
	chroot) wanted="$wanted debootstrap git" ;;
	browser) wanted="$wanted chromium python3" ;;
	cluster) wanted="$wanted slurmctld slurmd slurm-client munge" ;;
	lint) wanted="$wanted clang-format clang-tidy shellcheck mypy" ;;
	*)
		echo "setup.sh: unknown group \"$group\": use build, fuzz, cross, test, kernel, afl, lint, chroot, browser, cluster, deb or deb-test" >&2
		exit 2
		;;
	esac
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian. If a step fails, install your system's equivalents of:$wanted" >&2
	exit 0
fi

# shellcheck disable=SC2086 # a list of words
installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' $wanted 2>/dev/null || true)
missing=
for package in $wanted; do
	echo "$installed" | grep -qxF "$package installed" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "Packages are missing. As root, run: apt-get install$missing" >&2
		exit 3
	fi
	as_root=sudo
fi

echo "Installing$missing" >&2
# One unreachable source of several does not matter, if the others have the packages.
$as_root apt-get -qq update >&2 || true
# shellcheck disable=SC2086 # a list of words
if ! $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
	install --no-install-recommends $missing >&2; then
	echo "Cannot install the packages. As root, run: apt-get install$missing" >&2
	exit 3
fi
