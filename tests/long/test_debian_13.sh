#!/bin/bash
# The README's commands on a bare Debian 13, with the committed source. It takes root, for debootstrap,
# and about 4 GB in TMPDIR.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

if ((UID != 0)); then
	skip "Debian 13" "debootstrap needs root"
	exit
fi
scripts/setup.sh chroot || exit
root=$scratch/root
# shellcheck disable=SC2016 # for apt
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')

# The mounts, and any process that is left, end with the namespaces.
inside() {
	local proxies
	mapfile -t proxies < <(env | grep -iE '^(https?|no)_proxy=')
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount --pid --fork --kill-child sh -ec '
		mount -t proc proc "$0/proc"
		mount --rbind /dev "$0/dev"
		mount --rbind /sys "$0/sys"
		exec chroot "$0" "$@"' "$root" \
		env -i -C /root/perfidy HOME=/root PATH=/usr/sbin:/usr/bin PERFIDY_FORBID_HOST=1 \
		"${proxies[@]}" "$@"
}

check "debootstrap" exits 0 unshare --mount debootstrap --variant=minbase --include=make,ca-certificates \
	trixie "$root" "$mirror" || exit
# As Debian's own images have it.
rm "$root/etc/apt/sources.list"
cat >"$root/etc/apt/sources.list.d/debian.sources" <<END
Types: deb
URIs: $mirror
Suites: trixie
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
END
git clone -q --no-local . "$root/root/perfidy"

for arch in x86_64 arm64; do
	check "make fuzz for $arch" exits 0 inside make fuzz WERROR=1 ARCH=$arch TIME=30s OUT=logs/$arch
	check "checks claims" summary_has "$root/root/perfidy/logs/$arch" '(.claims | add) > 1000'
	# Its C library may make calls that the executor's filter does not allow.
	check "the corpus runs on $arch" exits 0 inside build/perfidy regress --arch $arch --require time,count
done
check "make check" exits 0 inside make check WERROR=1
check "afl-fuzz drives a campaign" exits 0 inside build/perfidy fuzz --engine afl --programs 50 --out logs/afl
