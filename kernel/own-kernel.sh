# shellcheck shell=bash
# Builds a fuzzing kernel from a user's tree, which it only reads. Part of build.sh.
# shellcheck disable=SC2154,SC2034 # variables are shared with build.sh and kbuild.sh

# A guest cannot run programs without these.
essential_options() {
	echo PERF_EVENTS PCI BLK_DEV_INITRD BINFMT_ELF PRINTK PROC_FS SYSFS TMPFS SECCOMP_FILTER ADVISE_SYSCALLS
	case $arch in
	x86_64) echo SERIAL_8250_CONSOLE ;;
	arm64) echo SERIAL_AMBA_PL011_CONSOLE PCI_HOST_GENERIC ;;
	esac
}

check_tree() {
	local leftover
	[[ -d $tree ]] || refuse "$tree: no such folder"
	[[ -f $tree/Kconfig && -f $tree/kernel/events/core.c ]] ||
		refuse "$tree is not a Linux source tree: it has no Kconfig or no kernel/events/core.c"
	for leftover in .config include/config "arch/${arch%_64}/include/generated"; do
		[[ ! -e $tree/$leftover ]] ||
			refuse "$tree has been built in place (it has $leftover), so Kbuild cannot build it elsewhere:" \
				"give a clean copy, such as a git worktree, or save its .config and run make mrproper there"
	done
}

check_own_config() {
	local other=CONFIG_ARM64=y
	[[ $arch == x86_64 ]] || other=CONFIG_X86=y
	[[ -e $config && ! -d $config && -r $config ]] || refuse "$config: cannot read the file"
	# It may be a pipe, or /proc/config.gz.
	own_settings=$(gzip -dcf <"$config" | tr -d '\0' | settings_in -) ||
		refuse "$config is not a kernel configuration: it sets no CONFIG_ option, or is damaged"
	! grep -qxF "$other" <<<"$own_settings" || refuse "$config is not for $arch: it has $other"
}

choose_folders() {
	source=$(realpath "$tree")
	top=$(realpath -m "${out:-$cache/tree-$arch-$(sha256sum <<<"$source $variant$mutants" | cut -c-12)}")
	objects=$top
	[[ $top/ != "$source"/* ]] || refuse "$top is inside the source tree: give --out a folder elsewhere"
	require_plain_path "$source" "move the tree"
	require_plain_path "$top" "give --out another folder"
	[[ ! -e $top || -e $top/lock || (-d $top && ! $(ls -A "$top")) ]] ||
		refuse "$top is not empty, and this script did not make it: give --out a new folder"
}

choose_fragments() {
	fragments=(base "$arch")
	[[ $config ]] || fragments+=("small-$arch" small)
	[[ $variant != debug ]] || fragments+=(debug)
}

# Make expands a variable from the environment for each object, so no Makefile has to be edited.
cover_perf() {
	local objects='kernel/events/% kernel/unwind/% kernel/trace/trace_event_perf.o arch/x86/events/% drivers/perf/%'
	make_environment+=("KCOV_INSTRUMENT=\$(if \$(filter $objects,\$@),y)")
}

# An unchanged request keeps the .config, with whatever the user has changed in it since.
configure_tree() {
	local identity option
	identity=$({ echo "$source $arch ${own_settings:-}" && wanted_config; } | sha256sum)
	if [[ -e $objects/.config ]] && is_done config "$identity"; then
		kernel_make olddefconfig >>"$top/build.log" || die_with_log "configuring failed"
	else
		say configuring
		begin_step config
		if [[ $config ]]; then
			printf '%s\n' "$own_settings" >"$top/own.config"
		fi
		merge_config ${config:+"$top/own.config"}
		end_step config "$identity"
	fi
	check_config || say "perfidy skips what needs those; \"perfidy probe\" will say what that is"
	for option in $(essential_options); do
		grep -qxF "CONFIG_$option=y" "$objects/.config" || die "a guest cannot work without CONFIG_$option=y"
	done
}

# override FILE COMMAND...: Kbuild takes a source from the object tree before the one in the source tree.
override() {
	mkdir -p "$objects/${1%/*}"
	if ! "${@:2}" >"$top/override.tmp" 2>>"$top/build.log"; then
		rm -f "$objects/$1"
		return 1
	fi
	cmp -s "$top/override.tmp" "$objects/$1" || mv "$top/override.tmp" "$objects/$1"
}

# Every kernel has the carrier.
choose_test_pmu() {
	local carrier=kernel/exec_domain.c
	if [[ $test_pmu$mutants ]]; then
		override $carrier cat <(printf '#include "%s"\n' "$source/$carrier") "$here/test-pmu.c"
	else
		rm -f "$objects/$carrier"
	fi
}

with_kcov_edits() {
	awk -v target="$1" -f "$here/plant.awk" "$here"/kcov-*.edit "$source/$1" | grep -vF '<linux/planted.h>'
}

widen_coverage() {
	local file
	for file in kernel/kcov.c kernel/exit.c; do
		override $file with_kcov_edits $file || say "$file is not as expected, so KCOV keeps some blind spots"
	done
}

choose_sources() {
	local identity=none
	[[ ! $mutants ]] ||
		identity=$(cat "$source"/kernel/events/* "$here"/mutants/*.* "$objects/.config" | sha256sum)
	is_done mutants "$identity" && return
	begin_step mutants
	rm -f "$objects"/kernel/events/*.c "$objects/mutants.json"
	if [[ $mutants ]]; then
		say "making the mutants"
		# Only a build tells how each file is compiled.
		kernel_make -j"$(nproc)" kernel/events/ >>"$top/build.log" || die_with_log "compiling failed"
		"$here/mutants/mutate.py" "$objects" || die "cannot make the mutants"
	fi
	end_step mutants "$identity"
}

build_own_kernel() {
	check_tree
	[[ ! $config ]] || check_own_config
	choose_folders
	choose_fragments
	cover_perf
	[[ ! $mutants ]] || /usr/bin/python3 -c 'import clang.cindex' 2>/dev/null || require_packages python3-clang
	require_packages
	take_lock
	: >"$top/build.log"
	configure_tree
	if [[ $configure_only ]]; then
		printf '%s\n' "$objects/.config"
		return
	fi
	grep -qxF CONFIG_DEBUG_INFO=y "$objects/.config" || add_line_tables
	choose_test_pmu
	widen_coverage
	choose_sources
	say "compiling in $objects"
	# A mistake there need not wait for the rest of a first build.
	[[ -e $objects/vmlinux ]] || kernel_make -j"$(nproc)" kernel/events/ >>"$top/build.log" ||
		die_with_log "compiling failed"
	compile
	say "built in $SECONDS s"
	printf '%s\n' "$objects/$built_image"
}
