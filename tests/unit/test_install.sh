#!/bin/bash
# make install, make uninstall and the Debian package, without a guest or a change to this machine.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

build=$(realpath --relative-base=. "$(dirname "$PERFIDY")")
stage="$scratch/it's a \"stage\""
prefix="/opt/my tools"
root=$stage$prefix

# What is being tested must not be built again meanwhile.
run_make() {
	env -u MAKEFLAGS make -o all BUILD="$build" "$@"
}

files_in() {
	find "$1" ! -type d -printf '%P\n' | sort | paste -sd' ' | sed 's/.*/[&]/'
}

# finds_script PERFIDY: given a kernel/build.sh that only says so, and a QEMU that is never run.
finds_script() {
	printf '#!/bin/sh\necho "the script ran" >&2\n' >"$(realpath "$(dirname "$1")/perfidy-kernel")"
	env -u PERFIDY_SOURCE PATH="$scratch/tools" "$1" probe --fault none
}
mkdir "$scratch/tools"
ln -s /bin/false "$scratch/tools/qemu-system-$(uname -m)"

umask 077
expect "make install" 0 "Installed $root/bin/perfidy" run_make install DESTDIR="$stage" PREFIX="$prefix"
umask 022
expect "the program runs" 0 "commit: " "$root/bin/perfidy" --version
expect "man finds the page" 0 "perfidy.1" man -M "$root/share/man" -w perfidy
expect "the completion is in place" 0 "complete -F" cat "$root/share/bash-completion/completions/perfidy"
expect "so are the docs" 0 "" diff -r -x '*~' -x '.*' docs "$root/share/doc/perfidy/docs"
expect "and the licence" 0 "Version 2, June 1991" cat "$root/share/doc/perfidy/LICENSE"
expect "and the examples" 0 "" diff -r -x '*~' -x '.*' examples "$root/share/doc/perfidy/examples"
expect "and the kernel's files" 0 "" diff -r -x '*~' -x '.*' kernel "$root/share/perfidy/kernel"
expect "perfidy-kernel runs" 2 "is not a Linux source tree" "$root/bin/perfidy-kernel" --tree "$scratch"
expect "anyone can read it all" 0 "" test -z "$(find "$stage" ! -perm -o=r -o ! -type l -perm /go=w)"

cp -a "$root" "$scratch/moved"
expect "a moved prefix finds its kernel script" 3 "the script ran" finds_script "$scratch/moved/bin/perfidy"

touch "$root/share/perfidy/kernel/faults/old.fault" "$root/share/perfidy/mine" "$root/bin/other"
echo share/perfidy/kernel/faults/old.fault >>"$root/share/perfidy/installed-files"
expect "installing again" 0 "Installed" run_make install DESTDIR="$stage" PREFIX="$prefix/"
expect "removes what only an older version had" 1 "" test -e "$root/share/perfidy/kernel/faults/old.fault"
expect "make uninstall" 0 "Removed" run_make uninstall DESTDIR="$stage" PREFIX="$prefix"
expect "leaves only what is not ours" 0 "[bin/other share/perfidy/mine]" files_in "$root"
expect "and none of our folders" 1 "" test -e "$root/share/doc/perfidy" -o -e "$root/share/perfidy/kernel"
expect "uninstalling twice" 2 "is not installed in" run_make uninstall DESTDIR="$stage" PREFIX="$prefix"

printf '%s\n' "perfidy installed files 1" share/../bin/other >"$root/share/perfidy/installed-files"
expect "a list that leads elsewhere" 2 "which perfidy does not install" run_make uninstall PREFIX="$root"
echo "perfidy installed files 2" >"$root/share/perfidy/installed-files"
expect "a list of another version" 2 "installed-files:1: expected" run_make uninstall PREFIX="$root"
touch "$root/share/perfidy/Makefile"
expect "a checkout in the way" 2 "is a source tree" run_make install PREFIX="$root"
expect "a prefix that cannot be made" 2 "cannot write to" run_make install PREFIX="$root/bin/other"
expect "a relative PREFIX under DESTDIR" 2 "must begin with /" run_make install DESTDIR="$stage" PREFIX=usr
expect "a ~ that the shell left" 2 "not installed in $scratch/.local" \
	env HOME="$scratch" PREFIX="~"/.local packaging/install.sh uninstall

if ! command -v dpkg-shlibdeps >/dev/null; then
	skip "the package" "it needs dpkg-dev"
	exit
fi

# pack FOLDER [VARIABLE=VALUE...]: lightly compressed, to be quick.
pack() {
	env -u DEBFULLNAME -u DEBEMAIL SOURCE_DATE_EPOCH=1700000000 DPKG_DEB_COMPRESSOR_LEVEL=0 "${@:2}" \
		packaging/deb.sh "$build" "$1"
}

expect "the package is made" 0 "perfidy_" pack "$scratch/deb" DEBEMAIL="A Builder <a@example.org>"
deb=$(echo "$scratch"/deb/*.deb)
expect "its version is the program's" 0 "perfidy $(dpkg-deb -f "$deb" Version) (" "$PERFIDY" --version
expect "its maintainer is the builder" 0 "A Builder <a@example.org>" dpkg-deb -f "$deb" Maintainer
for dependency in "libc6 (>= " libarchive libelf libjansson qemu-system-; do
	expect "it depends on $dependency" 0 "$dependency" dpkg-deb -f "$deb" Depends
done
for library in glibc libseccomp libpfm4; do
	expect "it was built using $library" 0 "$library (= " dpkg-deb -f "$deb" Built-Using
done
dpkg-deb -R "$deb" "$scratch/unpacked"
expect "it names its licence" 0 "GPL-2.0-only" cat "$scratch/unpacked/usr/share/doc/perfidy/copyright"
expect "its checksums are right" 0 "usr/bin/perfidy: OK" env -C "$scratch/unpacked" md5sum -c DEBIAN/md5sums
expect "its program has the corpus" 0 "period-after-removal-warns" \
	env -u PERFIDY_SOURCE -C / "$scratch/unpacked/usr/bin/perfidy" regress --list
expect "and finds its kernel script" 3 "the script ran" finds_script "$scratch/unpacked/usr/bin/perfidy"

expect "with no identity" 0 "perfidy_" \
	pack "$scratch/deb" GIT_DIR="$scratch/none" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
expect "the maintainer is nobody" 0 "Local build <nobody@perfidy.invalid>" dpkg-deb -f "$deb" Maintainer
