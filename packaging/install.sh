#!/bin/bash
# Usage: install.sh install BUILD | install.sh uninstall
#
# Run in the source tree, with PREFIX and DESTDIR in the environment. A list of what was installed
# is kept there, so that removing and upgrading touch nothing else and leave nothing old behind.
set -euo pipefail
export LC_ALL=C
umask 022

readonly list=share/perfidy/installed-files list_header='perfidy installed files 1'

fail() {
	echo "install: $*" >&2
	exit 2
}

# Only some shells expand the "~" of PREFIX=~/.local.
expand_home() {
	case $1 in
	\~ | \~/*) printf '%s\n' "$HOME${1#\~}" ;;
	*) printf '%s\n' "$1" ;;
	esac
}

# Each line is a source, a tab, and its place under the prefix.
plan() {
	printf '%s\t%s\n' "$build/perfidy" bin/perfidy "$build/perfidy.1" share/man/man1/perfidy.1 \
		"$build/perfidy.bash" share/bash-completion/completions/perfidy
	plan_folder share/perfidy kernel
	plan_folder share/doc/perfidy README.md CHANGELOG.md LICENSE docs corpus examples model/bugs
}

# plan_folder PLACE SOURCE...
plan_folder() {
	local source
	for source in "${@:2}"; do
		[[ ! -e $source ]] || find "$source" -type f ! -name '*~' ! -name '.*.sw?' ! -name embed.mk \
			-printf "%p\t$1/%p\n" | sort
	done
}

remove_listed() {
	local header path
	{
		read -r header || true
		[[ $header == "$list_header" ]] || fail "$root/$list:1: expected \"$list_header\""
		while IFS= read -r path; do
			[[ $path =~ ^(bin|share)/ && $path != *../* ]] ||
				fail "$root/$list names \"$path\", which perfidy does not install"
			rm -f -- "$root/$path"
			while path=${path%/*} && [[ $path == */perfidy || $path == */perfidy/* ]]; do
				rmdir -- "$root/$path" 2>/dev/null || break
			done
		done
	} <"$root/$list"
	rm -- "$root/$list"
	rmdir -- "$root/${list%/*}" 2>/dev/null || true
}

# link TARGET PLACE
link() {
	echo "$2" >>"$root/$list"
	ln -sfn -- "$1" "$root/$2"
}

install_files() {
	local source place mode
	for source in "$build"/perfidy{,.1,.bash}; do
		[[ -f $source ]] || fail "$source is missing: run make first, as the user who builds here"
	done
	[[ ! -e $root/share/perfidy/Makefile ]] ||
		fail "$root/share/perfidy is a source tree: choose another PREFIX"
	for place in bin "${list%/*}"; do
		if ! mkdir -p -- "$root/$place" || [[ ! -w $root/$place ]]; then
			fail "cannot write to $root/$place: use sudo, or PREFIX=~/.local"
		fi
	done

	[[ ! -e $root/$list ]] || remove_listed
	mkdir -p -- "$root/${list%/*}"
	echo "$list_header" >"$root/$list"
	while IFS=$'\t' read -r source place; do
		mode=644
		[[ ! -x $source ]] || mode=755
		echo "$place" >>"$root/$list"
		install -D -m "$mode" -- "$source" "$root/$place"
	done < <(plan)
	link ../share/perfidy/kernel/build.sh bin/perfidy-kernel
	link perfidy.1 share/man/man1/perfidy-kernel.1
	echo "Installed $root/bin/perfidy"
}

uninstall_files() {
	[[ -e $root/$list ]] || fail "perfidy is not installed in ${root:-/}: there is no $list"
	[[ -w $root/$list ]] || fail "cannot write to $root/$list: use sudo"
	remove_listed
	echo "Removed perfidy from ${root:-/}"
}

prefix=$(expand_home "${PREFIX?}")
destination=$(expand_home "${DESTDIR:-}")
[[ ! $destination || ! $prefix || $prefix == /* ]] || fail "with DESTDIR, PREFIX must begin with /"
root=$destination${prefix%/}
build=${2:-}
case ${1:-} in
install) install_files ;;
uninstall) uninstall_files ;;
*) fail "usage: install.sh install BUILD | install.sh uninstall" ;;
esac
