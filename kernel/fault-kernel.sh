# shellcheck shell=bash
# Builds Debian's source with the faults and fixes planted in it. Part of build.sh.
# shellcheck disable=SC2154,SC2034 # variables are shared with build.sh and kbuild.sh

readonly source_package=linux-source-$FAULT_SERIES
readonly tarball=/usr/src/$source_package.tar.xz

choose_variant() {
	label="$variant kernel"
	top=$cache/$variant-$arch
	source=$top/source
	objects=$top/build
	image=$top/${built_image##*/}
	fragments=(base "$arch" "small-$arch" small faults)
	[[ $variant == debug ]] || return 0

	fragments+=(debug debug-faults)
	add_line_tables
	# Only the Makefiles that instrument() adds to say otherwise, which keeps the guest quick.
	make_environment+=(KASAN_SANITIZE=n UBSAN_SANITIZE=n)
}

gather_edits() {
	edits=("$here"/*.edit "${faults[@]}" "${fixes[@]}")
}

choose_edits() {
	local names name
	names=$("$here/faults.sh" "$arch" "$variant") || die "cannot list the faults"
	faults=()
	for name in $names; do
		faults+=("$here/faults/$name.fault")
	done
	# The races are a benchmark, and no part of the list.
	[[ $variant-$arch != fault-x86_64 ]] || faults+=("$here"/races/*.fault)
	fixes=("$here"/fixes/*.fix)
	gather_edits
}

source_identity() {
	stat -L -c '%s %Y' "$tarball" 2>/dev/null || true
}

# What only another architecture uses is left out.
image_identity() {
	{
		source_identity
		wanted_config
		(cd "$here" && sha256sum kbuild.sh fault-kernel.sh plant.awk planted.[ch] test-pmu.c "${edits[@]#"$here/"}")
	} | sha256sum
}

unpack() {
	local identity
	identity=$(source_identity)
	[[ -d $source ]] && is_done source "$identity" && return
	say "unpacking $tarball"
	begin_step source
	rm -rf "$source" "$top/pristine" "$objects"
	mkdir "$source"
	tar -xf "$tarball" -C "$source" --strip-components=1 --no-same-owner ||
		die "cannot unpack $tarball"
	end_step source "$identity"
}

# Prints the path of an untouched copy of a source file, made before its first edit.
pristine() {
	local copy=$top/pristine/$1
	if [[ ! -e $copy ]]; then
		[[ -f $source/$1 ]] || die "the kernel source has no $1"
		mkdir -p "${copy%/*}" && cp "$source/$1" "$top/copy.tmp" &&
			mv "$top/copy.tmp" "$copy" || return
	fi
	printf '%s\n' "$copy"
}

# update FILE COMMAND...: the command's output becomes the source file. One that
# does not change keeps its date, so that make leaves it alone.
update() {
	local file=$source/$1
	"${@:2}" >"$top/update.tmp" || die "cannot plant in $1"
	cmp -s "$top/update.tmp" "$file" || mv "$top/update.tmp" "$file"
}

append() {
	cat "$1" && printf '%s\n' "${@:2}"
}

list_names() {
	local file name
	for file; do
		name=${file##*/}
		name=${name%.*}
		printf 'PLANTED(%s, "%s")\n' "${name//-/_}" "$name"
	done
}

files_named_by() {
	awk '$1 == "file" { print $2 }' "$@"
}

# The files that edits name now, and those that they named before, to be restored.
files_to_plant() {
	files_named_by "${edits[@]}"
	find "$top/pristine" -type f ! -name Makefile -printf '%P\n'
}

# instrument FOLDER SUFFIX [LINE...]: coverage, the sanitizers if they are configured, and the lines.
# The suffix is empty for the whole folder, or _NAME.o for one file.
instrument() {
	local original
	original=$(pristine "$1/Makefile")
	update "$1/Makefile" append "$original" \
		"KCOV_INSTRUMENT$2 := y" "KASAN_SANITIZE$2 := y" "UBSAN_SANITIZE$2 := y" "${@:3}"
}

fits() {
	local file
	while read -r file; do
		awk -v target="$file" -f "$here/plant.awk" "$1" "$(pristine "$file")" >/dev/null || return
	done < <(files_named_by "$1" | sort -u)
}

# Debian's source moves on, and a release that mends a bug itself must still build.
drop_misfit_fixes() {
	local i
	for i in "${!fixes[@]}"; do
		fits "${fixes[i]}" && continue
		say "leaving out ${fixes[i]##*/}, which does not fit this source"
		unset 'fixes[i]'
	done
	gather_edits
}

plant() {
	local file original
	drop_misfit_fixes
	update include/linux/planted_list.h list_names "${faults[@]}"
	update include/linux/planted_fixes.h list_names "${fixes[@]}"
	update include/linux/planted.h cat "$here/planted.h"
	update kernel/events/planted.c cat "$here/planted.c"
	update kernel/events/test-pmu.c cat "$here/test-pmu.c"

	instrument kernel/events '' 'obj-y += planted.o test-pmu.o' 'ccflags-y += -g1' \
		'KCOV_INSTRUMENT_planted.o := n' 'KCOV_INSTRUMENT_test-pmu.o := n'
	instrument kernel/trace _trace_event_perf.o
	[[ $arch != arm64 ]] || instrument drivers/perf ''

	while read -r file; do
		original=$(pristine "$file")
		update "$file" awk -v target="$file" -f "$here/plant.awk" "${edits[@]}" "$original"
	done < <(files_to_plant | sort -u)
}

configure_variant() {
	local identity
	identity=$(wanted_config | sha256sum)
	[[ -e $objects/.config ]] && is_done config "$identity" && return
	say configuring
	begin_step config
	merge_config
	check_config || die "the fragments in $here/config do not fit this kernel"
	end_step config "$identity"
}

publish() {
	begin_step image
	cp "$objects/$built_image" "$image.tmp"
	mv "$image.tmp" "$image"
	end_step image "$1"
	say "built in $SECONDS s"
}

is_published() {
	[[ -s $image ]] && is_done image "$1"
}

prepare_variant() {
	: >"$top/build.log"
	unpack
	plant
	configure_variant
}

lock_variant() {
	local missing=()
	require_plain_path "$top" "set PERFIDY_CACHE to another folder"
	[[ -r $tarball ]] || missing=("$source_package")
	require_packages "${missing[@]}"
	take_lock
}

build_variant() {
	local identity
	lock_variant
	identity=$(image_identity)
	is_published "$identity" && return
	prepare_variant
	say "compiling (a first build is about 1,200 files, and seven to ten minutes on two cores)"
	compile
	publish "$identity"
}

build_fault_kernel() {
	choose_variant
	choose_edits
	if [[ $configure_only ]]; then
		lock_variant
		prepare_variant
		printf '%s\n' "$objects/.config"
		return
	fi
	is_published "$(image_identity)" || build_variant
	printf '%s\n' "$image"
}
