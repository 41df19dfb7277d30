#!/bin/bash
# Usage: deb.sh BUILD OUT
#
# Run in the source tree. Packs a finished build as OUT/perfidy_VERSION_ARCH.deb, and prints that
# path. It needs no root. With one SOURCE_DATE_EPOCH, one build gives the same bytes.
set -euo pipefail
export LC_ALL=C
umask 022
# shellcheck source=kernel/releases
. kernel/releases

readonly build=${1:?usage: deb.sh BUILD OUT} out=${2:?usage: deb.sh BUILD OUT}

say() {
	echo "deb: $*" >&2
}

choose_architectures() {
	arch=$(dpkg --print-architecture)
	case $arch in
	amd64) qemu=qemu-system-x86 other=arm64 other_debian=arm64 other_qemu=qemu-system-arm ;;
	*) qemu=qemu-system-arm other=x86_64 other_debian=amd64 other_qemu=qemu-system-x86 ;;
	esac
	other_cc=${other/arm64/aarch64}-linux-gnu-gcc
}

has_other_executor() {
	[[ -s $build/objects/foreign-executor ]]
}

# As in Debian's own tools, DEBEMAIL may be "Name <address>".
maintainer() {
	local name=${DEBFULLNAME:-} email=${DEBEMAIL:-} both='^(.*[^ ]) +<(.*)>$'
	if [[ $email =~ $both ]]; then
		name=${name:-${BASH_REMATCH[1]}} email=${BASH_REMATCH[2]}
	fi
	name=${name:-$(git config user.name 2>/dev/null || true)}
	email=${email:-$(git config user.email 2>/dev/null || true)}
	printf '%s <%s>\n' "${name:-Local build}" "${email:-nobody@perfidy.invalid}"
}

# source_of COMPILER LIBRARY: "SOURCE (= VERSION)", a line each.
source_of() {
	local package sources
	if ! package=$(dpkg-query -S "$(realpath "$("$1" -print-file-name="$2")")" 2>/dev/null); then
		say "no package owns the $2 of $1, so Built-Using leaves it out"
		return
	fi
	# A cross library is itself made from another package's source.
	sources=$(dpkg-query -W -f '${Built-Using}' "${package%%: *}")
	[[ $sources ]] || sources=$(dpkg-query -W -f '${source:Package} (= ${source:Version})' "${package%%: *}")
	printf '%s\n' "${sources//, /$'\n'}"
}

# What the executors are statically linked with.
built_using() {
	local library folder
	for library in libc.a libseccomp.a libpfm.a; do
		source_of "${CC:-cc}" "$library"
	done
	has_other_executor || return 0
	source_of "$other_cc" libc.a | sed -n '/^glibc /p'
	folder=$(scripts/static-libraries.sh --where "$other_debian")
	cat "$folder/sources" 2>/dev/null ||
		say "Built-Using leaves out the $other libraries: remove $folder to fetch them with their versions"
}

write_control() {
	local guests="It runs guests of this machine's architecture only." for_other=
	if has_other_executor; then
		guests="It runs x86-64 and arm64 guests."
		for_other=", $other_qemu, gcc-${other_cc%-gcc}, libc6-dev-$other_debian-cross"
	else
		say "this package runs no $other guests: run make ARCH=$other first for one that does"
	fi
	cat <<END
Source: perfidy
Section: devel
Priority: optional
Maintainer: $maintainer

Package: perfidy
Architecture: amd64 arm64
Depends: \${shlibs:Depends}, $qemu
Recommends: apt, binutils, gcc, libc6-dev
Suggests: afl++, bash-completion, bc, bison, flex, git, libelf-dev, linux-source-$FAULT_SERIES, make, python3, python3-clang, xz-utils${for_other//_/-}
Built-Using: $(built_using | sort -u | paste -sd,)
Description: fuzzer and invariant checker for the perf_event interface of Linux
 perfidy runs random programs in a disposable QEMU guest, and checks every
 count, time, sample and errno of perf_event_open(2) against a model of what
 the interface promises. Each failure is confirmed, minimized and saved with a
 short C reproducer. A regression corpus for kernel CI is built in.
 .
 $guests
 With the recommended packages it downloads Debian's kernels, tries out its
 reproducers, and gives source lines for crashes. The suggested ones are for
 building kernels, for the AFL++ engine and for the other architecture.
END
}

write_changelog() {
	cat <<END
perfidy ($version) unstable; urgency=medium

  * Local build of commit $(<"$build/objects/revision").

 -- $maintainer  $(date -u -R -d "@$SOURCE_DATE_EPOCH")
END
}

fill_tree() {
	local documents=$tree/usr/share/doc/perfidy manuals=$tree/usr/share/man/man1
	DESTDIR=$tree PREFIX=/usr packaging/install.sh install "$build" >/dev/null
	# dpkg keeps its own list, and Debian its own copy of the GPL.
	rm "$tree/usr/share/perfidy/installed-files" "$manuals/perfidy-kernel.1" "$documents/LICENSE"
	strip --remove-section=.comment --remove-section=.note "$tree/usr/bin/perfidy"
	gzip -9n "$manuals/perfidy.1"
	ln -s perfidy.1.gz "$manuals/perfidy-kernel.1.gz"
	gzip -9n <"$work/debian/changelog" >"$documents/changelog.gz"
	install -m 644 packaging/copyright "$documents/copyright"
}

# dpkg's tools want a debian/ in the current folder.
describe_tree() (
	cd "$work"
	mkdir "$tree/DEBIAN"
	dpkg-shlibdeps "$tree/usr/bin/perfidy"
	dpkg-gencontrol -P"$tree"
	cd "$tree"
	find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums
)

export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(date +%s)}
version=$(sed -n 's/^#define PERFIDY_VERSION "\(.*\)"$/\1/p' fuzzer/cli/version.h)
maintainer=$(maintainer)
choose_architectures
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/perfidy

mkdir "$work/debian"
write_control >"$work/debian/control"
write_changelog >"$work/debian/changelog"
fill_tree
describe_tree
dpkg-deb --root-owner-group --build "$tree" "$work/package.deb" >/dev/null
install -D -m 644 "$work/package.deb" "$out/perfidy_${version}_$arch.deb"
echo "$out/perfidy_${version}_$arch.deb"
