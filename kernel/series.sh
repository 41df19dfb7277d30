#!/bin/bash
# The git side of `perfidy patch`. It reads the user's repository, and writes only to the cache.
#
#   series.sh TREE list [RANGE | PATCH...]   "TREE-ID SUBJECT" of the base, and after each patch
#   series.sh TREE diff ID ID                with whole files as context
#   series.sh TREE build ID ARCH             the path of that tree's image
#
# It exits 2 for bad input, and 3 if there is nothing to test or no kernel.
set -euo pipefail
export LC_ALL=C

readonly kept_kernels=16
# What a diff says, in a path or in code, if it has to do with perf.
readonly of_perf='kernel/(events|unwind)/|arch/[^/]*/events/|drivers/perf/|hw_breakpoint|struct pmu|(\<|_)perf(_|\.[ch])'

refuse() {
	say "$@"
	exit 2
}

# With objects and an index of our own, and none of the settings that would reach beyond them.
own_git() {
	GIT_OBJECT_DIRECTORY=$top/objects GIT_ALTERNATE_OBJECT_DIRECTORIES=$repository/objects GIT_INDEX_FILE=$index \
		git -C "$tree" -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false \
		-c core.sparseCheckout=false -c core.quotePath=false "$@"
}

show_commits() {
	own_git rev-list --no-commit-header --format='%T %s' "$@" --
}

list_range() {
	local range=$1 first
	[[ $range == *..* ]] || range=$range^!
	first=$(own_git rev-list --first-parent --end-of-options "$range" -- 2>/dev/null | tail -n 1) ||
		refuse "$1 is no file, and no commit or range in $tree"
	[[ $first ]] || refuse "$1 holds no commit"
	show_commits -1 "$first^" 2>/dev/null || refuse "$1 begins with a commit that has no parent to compare with"
	show_commits --reverse --first-parent "$range"
}

list_uncommitted() {
	show_commits -1 HEAD
	cp -p "$(git -C "$tree" rev-parse --absolute-git-dir)/index" "$index"
	own_git add --all
	echo "$(own_git write-tree) the uncommitted changes"
}

# A cover letter or a reply has no diff, and is passed over.
list_mail() {
	local name=$1 mail=$2 subject
	subject=$(own_git mailinfo "$work/message" "$work/patch" <"$mail" | sed -n '/^Subject: /{s///p;q}') ||
		refuse "$name: cannot read the mail"
	grep -qE '^(@@ -|diff --git )' "$work/patch" || return 0
	own_git apply --cached --whitespace=nowarn "$work/patch" 2>"$work/log" ||
		refuse "$name: ${subject:-it} does not apply to $tree's HEAD$( ((!applied)) || echo ' and the patches before it'):" \
			"$(sed -n '/^error: /{s///p;q}' "$work/log")"
	applied=$((applied + 1))
	echo "$(own_git write-tree) ${subject:-${name##*/}}"
}

list_file() {
	local mail before=$applied
	[[ -r $1 ]] || refuse "$1: cannot read the file"
	rm -rf "$work/mails" && mkdir "$work/mails"
	# An editor may have added a byte-order mark, or dropped the last line's end.
	gzip -dcf <"$1" | awk 'NR == 1 { sub(/^\357\273\277/, "") } 1' >"$work/mbox" || refuse "$1 is damaged"
	own_git mailsplit -b -o"$work/mails" "$work/mbox" >/dev/null 2>&1 || true
	for mail in "$work"/mails/*; do
		list_mail "$1" "$mail"
	done
	((applied > before)) || [[ ${1##*/} == *cover* ]] || refuse "$1 holds no patch"
}

list_files() {
	local operand file applied=0
	show_commits -1 HEAD
	own_git read-tree HEAD
	for operand; do
		[[ -d $operand ]] || list_file "$operand"
		for file in "$operand"/*.patch; do
			list_file "$file"
		done
	done
}

list() {
	local first last
	own_git rev-parse --verify --quiet HEAD:kernel/events/core.c >/dev/null ||
		refuse "$tree is not a Linux source tree: its HEAD has no kernel/events/core.c"
	if (($# == 0)); then
		list_uncommitted
	elif [[ $# == 1 && ! -e $1 ]]; then
		list_range "$1"
	else
		list_files "$@"
	fi >"$work/list"
	first=$(sed -n '1s/ .*//p' "$work/list") last=$(sed -n '$s/ .*//p' "$work/list")
	[[ $first != "$last" ]] || refuse "there is no change to test in $tree: give a range such as base..HEAD, or patches"
	own_git diff-tree -p "$first" "$last" -- ':!Documentation' ':!tools' ':!samples' ':!MAINTAINERS' >"$work/diff"
	grep -qE "$of_perf" "$work/diff" || die "nothing was checked: the change touches nothing of perf's in the kernel"
	(($# == 0)) || git --no-optional-locks -C "$tree" -c diff.autoRefreshIndex=false diff --quiet HEAD ||
		say "the uncommitted changes in $tree are left out"
	cat "$work/list"
}

# A kernel is kept by all that goes into it.
kernel_folder() {
	echo "$top/kernels-$arch/$(cat <(echo "$1") "$objects/.config" "$here"/{*.sh,*.edit,test-pmu.c,config/*} 2>/dev/null |
		sha256sum | cut -c-16)"
}

# One source and one build folder serve every commit, so that only what differs is compiled.
build() {
	local arch=$2 objects=$top/build-$2 index=$top/index folder image
	take_lock
	folder=$(kernel_folder "$1" || true)
	if [[ ! -d $folder ]]; then
		is_done checkout finished || rm -rf "$index" "$index.lock" "$top/source"
		mkdir -p "$top/source"
		begin_step checkout
		own_git -c core.autocrlf=false --work-tree="$top/source" read-tree --reset -u "$1"
		end_step checkout finished
		image=$("$here/build.sh" --tree "$top/source" --out "$objects" --test-pmu "$arch")
		folder=$(kernel_folder "$1")
		cp "$image" "$objects/vmlinux" "$objects/.config" "$work"
		echo "$objects" >"$work/built-in"
		touch "$work/${image##*/}"
		mkdir -p "${folder%/*}"
		rm -rf "$folder" && mv "$work" "$folder"
	fi
	touch "$folder"
	find "${folder%/*}" -mindepth 1 -maxdepth 1 -printf '%T@ %p\n' | sort -rn | tail -n +$((kept_kernels + 1)) |
		cut -d ' ' -f 2- | xargs -r -d '\n' rm -rf
	echo "$folder"/*Image
}

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=kernel/kbuild.sh
. "$here/kbuild.sh"
shopt -s nullglob

label=perfidy
command -v git >/dev/null || die "git is missing; on Debian: apt-get install git"
# A hook that runs us has set these for its own repository.
# shellcheck disable=SC2046 # a list of names
unset $(git rev-parse --local-env-vars)
tree=$(git -C "$1" rev-parse --show-toplevel) || refuse "$1 is no git checkout: give --tree one of Linux"
repository=$(git -C "$tree" rev-parse --path-format=absolute --git-common-dir)
cache=$(realpath -m "${PERFIDY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfidy}")
top=$cache/patch-$(sha256sum <<<"$repository" | cut -c-12)
mkdir -p "$top/objects" || die "cannot create $top; set PERFIDY_CACHE"
work=$(mktemp -d "$top/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
index=$work/index

case $2 in
list) list "${@:3}" ;;
diff) own_git diff-tree -p --no-renames --no-prefix -U1000000 "$3" "$4" -- '*.[chS]' ':!tools' ':!Documentation' ':!samples' ;;
build) build "${@:3}" ;;
esac
