#!/bin/bash
# Each of Debian's QEMUs runs both architectures, with snapshots, and has nothing to warn of.
# Arguments pick versions, and ARCHES architectures.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

export PERFIDY_ACCEL=tcg
declare -A suites=([7.2]=bookworm [10]=bookworm-backports [11]=trixie-backports)
crash=$PERFIDY_SOURCE/corpus/faults/crash-warn.txt
cd "$scratch" || exit

# wrap ROOT: fills the folder qemu/ with scripts that run the unpacked programs on their own libraries.
wrap() {
	local libraries machine

	libraries=$1/usr/lib/$(uname -m)-linux-gnu
	mkdir -p qemu
	for machine in x86_64 aarch64; do
		cat >"qemu/qemu-system-$machine" <<-EOF
			#!/bin/sh
			echo "\$*" >>"$scratch/starts"
			export QEMU_MODULE_DIR="$libraries/qemu"
			exec "$libraries"/ld-linux-*.so.? --library-path "$libraries" "$1/usr/bin/qemu-system-$machine" \\
				-L "$1/usr/share/qemu" -L "$1/usr/share/seabios" "\$@" 2>>"$scratch/warnings"
		EOF
	done
	chmod +x qemu/*
}

is_quiet() {
	! { grep '^perfidy: snapshots' output; cat warnings; } | sed 's/^/# /' | grep .
}

# Each crash costs a guest: the first boots, the second is saved, and the others are restored.
restores_snapshots() {
	: >starts
	exits 1 "$PERFIDY" run --qemu qemu --arch "$1" --fault crash-warn "$crash" "$crash" "$crash" &&
		is_quiet && (($(grep -c 'new: WARNING in' output) == 3)) &&
		(($(grep -c -e -incoming starts) == 2 && $(grep -c -e -kernel starts) == 4))
}

passes_the_corpus() {
	exits 0 "$PERFIDY" regress --qemu qemu --arch "$1" --fault none --jobs 1 && is_quiet
}

finds_nothing_false() {
	rm -rf campaign
	exits 0 "$PERFIDY" fuzz --qemu qemu --arch "$1" --fault none --jobs 1 --seed 1 --programs 200 \
		--out campaign && is_quiet && summary_has campaign '.programs == 200 and .unconfirmed == []'
}

(($#)) || set -- 7.2 10 11
for version; do
	root=$("$PERFIDY_SOURCE/tests/support/debian-root.sh" "qemu-$version" "$(dpkg --print-architecture)" \
		"${suites[$version]}" qemu-system-x86 qemu-system-arm)
	status=$?
	((status == 0 || status == 64)) || exit
	((status == 64)) || { wrap "$root" && exits 0 qemu/qemu-system-x86_64 --version; } || exit
	if ((status == 64)) || ! grep -qF "version $version." output; then
		skip "QEMU $version" "${suites[$version]} no longer has it: change \"suites\" in $0"
		continue
	fi
	for arch in ${ARCHES:-x86_64 arm64}; do
		: >warnings
		check "QEMU $version, $arch: guests are restored from a snapshot" restores_snapshots "$arch"
		check "QEMU $version, $arch: the corpus passes" passes_the_corpus "$arch"
		check "QEMU $version, $arch: a campaign finds nothing false" finds_nothing_false "$arch"
	done
done
