#!/bin/bash
# Usage: build.sh [x86_64|arm64]
#
# Builds the fault kernel unless it is up to date, and prints the path of its
# image. The architecture is this machine's by default. Progress goes to standard
# error. See docs/faults.md.
set -euo pipefail
export LC_ALL=C

readonly tarball=/usr/src/linux-source-6.12.tar.xz

say() {
	printf 'fault kernel: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 3
}

# Everything that differs between architectures and variants.
choose_variant() {
	case $1 in
	fault-x86_64)
		arch=x86_64
		machine=x86_64
		fragments=(base x86_64 small faults)
		built_image=arch/x86/boot/bzImage
		;;
	fault-arm64)
		arch=arm64
		machine=aarch64
		fragments=(base arm64 small faults)
		built_image=arch/arm64/boot/Image
		;;
	*) die "no such variant: $1" ;;
	esac
	make_variables=("ARCH=$arch")
	compiler=gcc:gcc
	if [[ $machine != "$(uname -m)" ]]; then
		make_variables+=("CROSS_COMPILE=$machine-linux-gnu-")
		compiler=$machine-linux-gnu-gcc:gcc-${machine/_/-}-linux-gnu
	fi
	top=$(realpath -m "${PERFIDY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfidy}/$1")
	image=$top/${built_image##*/}
}

choose_edits() {
	local names name
	names=$("$here/faults.sh" "$arch") || die "cannot list the faults"
	faults=()
	for name in $names; do
		faults+=("$here/faults/$name.fault")
	done
	edits=("$here"/*.edit "${faults[@]}")
}

require_packages() {
	local missing=() need
	[[ -r $tarball ]] || missing+=(linux-source-6.12)
	for need in "$compiler" make:make flex:flex bison:bison bc:bc xz:xz-utils awk:mawk flock:util-linux; do
		command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
	done
	[[ -e /usr/include/gelf.h ]] || missing+=(libelf-dev)
	((${#missing[@]} == 0)) || die "packages are missing; on Debian: apt-get install ${missing[*]}"
}

# A step is done when its stamp holds the identity of its inputs. The stamp is
# removed before the step and written after it, so an interrupted one is redone.
is_done() {
	[[ $(cat "$top/$1.stamp" 2>/dev/null) == "$2" ]]
}

begin_step() {
	rm -f "$top/$1.stamp"
}

end_step() {
	printf '%s\n' "$2" >"$top/$1.stamp"
}

source_identity() {
	stat -L -c '%s %Y' "$tarball" 2>/dev/null || true
}

# What only another architecture uses is left out.
image_identity() {
	{
		source_identity
		wanted_config
		(cd "$here" && sha256sum build.sh plant.awk planted.[ch] "${edits[@]#"$here/"}")
	} | sha256sum
}

# The caller's CFLAGS, MAKEFLAGS and the like are not meant for the kernel.
kernel_make() {
	env -i PATH="$PATH" KBUILD_BUILD_USER=perfidy KBUILD_BUILD_HOST=perfidy \
		make -C "$top/source" O="$top/build" "${make_variables[@]}" "$@" 2>&1
}

die_with_log() {
	tail -n 30 "$top/build.log" >&2
	die "$1; the whole log is $top/build.log"
}

unpack() {
	local identity
	identity=$(source_identity)
	[[ -d $top/source ]] && is_done source "$identity" && return
	say "unpacking $tarball"
	begin_step source
	rm -rf "$top/source" "$top/pristine" "$top/build"
	mkdir "$top/source"
	tar -xf "$tarball" -C "$top/source" --strip-components=1 --no-same-owner ||
		die "cannot unpack $tarball"
	end_step source "$identity"
}

# Prints the path of an untouched copy of a source file, made before its first edit.
pristine() {
	local copy=$top/pristine/$1
	if [[ ! -e $copy ]]; then
		[[ -f $top/source/$1 ]] || die "the kernel source has no $1"
		mkdir -p "${copy%/*}" && cp "$top/source/$1" "$top/copy.tmp" &&
			mv "$top/copy.tmp" "$copy" || return
	fi
	printf '%s\n' "$copy"
}

# update FILE COMMAND...: the command's output becomes the source file. One that
# does not change keeps its date, so that make leaves it alone.
update() {
	local file=$top/source/$1
	"${@:2}" >"$top/update.tmp" || die "cannot plant in $1"
	cmp -s "$top/update.tmp" "$file" || mv "$top/update.tmp" "$file"
}

append() {
	cat "$1" && printf '%s\n' "${@:2}"
}

list_faults() {
	local fault name
	for fault in "${faults[@]}"; do
		name=$(basename "$fault" .fault)
		printf 'PLANTED(%s, "%s")\n' "${name//-/_}" "$name"
	done
}

# The files that faults name now, and those that they named before, to be restored.
files_to_plant() {
	awk '$1 == "file" { print $2 }' "${edits[@]}"
	find "$top/pristine" -type f ! -name Makefile -printf '%P\n'
}

plant() {
	local file original
	update include/linux/planted_list.h list_faults
	update include/linux/planted.h cat "$here/planted.h"
	update kernel/events/planted.c cat "$here/planted.c"

	original=$(pristine kernel/events/Makefile)
	update kernel/events/Makefile append "$original" \
		'obj-y += planted.o' 'KCOV_INSTRUMENT := y' 'KCOV_INSTRUMENT_planted.o := n'
	original=$(pristine kernel/trace/Makefile)
	update kernel/trace/Makefile append "$original" 'KCOV_INSTRUMENT_trace_event_perf.o := y'
	if [[ $arch == arm64 ]]; then
		original=$(pristine drivers/perf/Makefile)
		update drivers/perf/Makefile append "$original" 'KCOV_INSTRUMENT := y'
	fi

	while read -r file; do
		original=$(pristine "$file")
		update "$file" awk -v target="$file" -f "$here/plant.awk" "${edits[@]}" "$original"
	done < <(files_to_plant | sort -u)
}

wanted_config() {
	local fragment
	for fragment in "${fragments[@]}"; do
		grep -E '^(CONFIG_|# CONFIG_.* is not set$)' "$here/config/$fragment.config"
	done
}

# Kconfig drops a line silently when its dependencies are not met.
check_config() {
	local line status=0
	while read -r line; do
		if [[ $line =~ ^#\ (CONFIG_[A-Za-z0-9_]+) ]]; then
			grep -q "^${BASH_REMATCH[1]}=" "$top/build/.config" || continue
		elif grep -qxF "$line" "$top/build/.config"; then
			continue
		fi
		say "did not take effect: $line"
		status=1
	done < <(wanted_config)
	return "$status"
}

configure() {
	local identity
	identity=$(wanted_config | sha256sum)
	[[ -e $top/build/.config ]] && is_done config "$identity" && return
	say configuring
	begin_step config
	{
		kernel_make tinyconfig && wanted_config >>"$top/build/.config" && kernel_make olddefconfig
	} >>"$top/build.log" || die_with_log "configuring failed"
	check_config || die "the fragments in $here/config do not fit this kernel"
	end_step config "$identity"
}

# Kbuild writes .NAME.cmd once NAME is complete, so a newer NAME was cut short.
remove_unfinished_outputs() {
	local record name
	while read -r record; do
		name=${record##*/.}
		name=${record%/*}/${name%.cmd}
		[[ ! $name -nt $record ]] || rm -f "$name"
	done < <(find "$top/build" -name '.*.cmd')
}

show_progress() {
	local line compiled=0
	while read -r line; do
		if [[ $line == 'CC '* ]] && ((++compiled % 100 == 0)); then
			say "$compiled files compiled after $SECONDS s"
		fi
	done
}

compile() {
	is_done compile finished || remove_unfinished_outputs
	say "compiling (a first build is about 1,200 files, and seven minutes on two cores)"
	begin_step compile
	kernel_make -j"$(nproc)" "${built_image##*/}" | tee -a "$top/build.log" | show_progress ||
		die_with_log "compiling failed"
	end_step compile finished
}

publish() {
	begin_step image
	cp "$top/build/$built_image" "$image.tmp"
	mv "$image.tmp" "$image"
	end_step image "$1"
	say "built in $SECONDS s"
}

is_published() {
	[[ -s $image ]] && is_done image "$1"
}

build() {
	local identity
	require_packages
	mkdir -p "$top" || die "cannot create $top"
	exec 9>"$top/lock"
	if ! flock -n 9; then
		say "waiting for another build in $top"
		flock 9
	fi
	identity=$(image_identity)
	is_published "$identity" && return
	: >"$top/build.log"
	unpack
	plant
	configure
	compile
	publish "$identity"
}

wanted=${1:-$(uname -m | sed s/aarch64/arm64/)}
if (($# > 1)) || [[ ! $wanted =~ ^(x86_64|arm64)$ ]]; then
	echo "usage: $0 [x86_64|arm64] (PERFIDY_CACHE moves the cache)" >&2
	exit 2
fi
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
choose_variant "fault-$wanted"
choose_edits
is_published "$(image_identity)" || build
printf '%s\n' "$image"
