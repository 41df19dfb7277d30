# shellcheck shell=bash
# Configures and compiles a kernel out of its tree. Part of build.sh.
#
# The caller sets $source, $objects, $top (for the log, the lock and the stamps) and $fragments.
# shellcheck disable=SC2154

make_variables=()
make_environment=()

say() {
	printf '%s: %s\n' "$label" "$*" >&2
}

die() {
	say "$@"
	exit 3
}

die_with_log() {
	tail -n 30 "$top/build.log" >&2
	die "$1; the whole log is $top/build.log"
}

choose_architecture() {
	local machine=x86_64
	built_image=arch/x86/boot/bzImage
	if [[ $arch == arm64 ]]; then
		machine=aarch64
		built_image=arch/arm64/boot/Image
	fi
	make_variables+=("ARCH=$arch")
	compiler=gcc:gcc
	if [[ $machine != "$(uname -m)" ]]; then
		make_variables+=("CROSS_COMPILE=$machine-linux-gnu-")
		compiler=$machine-linux-gnu-gcc:gcc-${machine/_/-}-linux-gnu
	fi
}

# The arguments are further packages that are known to be missing.
require_packages() {
	local missing=("$@") need
	for need in "$compiler" make:make flex:flex bison:bison bc:bc xz:xz-utils awk:mawk flock:util-linux; do
		command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
	done
	[[ -e /usr/include/gelf.h ]] || missing+=(libelf-dev)
	((${#missing[@]} == 0)) || die "packages are missing; on Debian: apt-get install ${missing[*]}"
}

take_lock() {
	mkdir -p "$top" || die "cannot create $top"
	exec 9>"$top/lock"
	if ! flock -n 9; then
		say "waiting for another build in $top"
		flock 9
	fi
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

# The caller's CFLAGS, MAKEFLAGS and the like are not meant for the kernel.
kernel_make() {
	env -i PATH="$PATH" KBUILD_BUILD_USER=perfidy KBUILD_BUILD_HOST=perfidy "${make_environment[@]}" \
		make -C "$source" O="$objects" "${make_variables[@]}" "$@" 2>&1
}

# Enough for addr2line, at a fraction of the cost of CONFIG_DEBUG_INFO.
add_line_tables() {
	make_variables+=(KCFLAGS=-g1 KAFLAGS=-g)
}

# The settings in the files; of those that name one option, the last.
settings_in() {
	cat "$@" | tr -d '\r' | grep -E '^(CONFIG_[A-Za-z0-9_]+=|# CONFIG_.* is not set$)' | tac |
		awk '{ match($0, /CONFIG_[A-Za-z0-9_]+/) } !seen[substr($0, RSTART, RLENGTH)]++' | tac
}

wanted_config() {
	local paths=("${fragments[@]/#/$here/config/}")
	settings_in "${paths[@]/%/.config}"
}

# Writes the fragments over the given configuration, or else over tinyconfig.
merge_config() {
	local base=${1:-$objects/.config}
	{
		mkdir -p "$objects" && { [[ ${1:-} ]] || kernel_make tinyconfig; } &&
			settings_in "$base" <(echo && cat "$here/config/former-names.config" && wanted_config) \
				>"$top/config.tmp" &&
			mv "$top/config.tmp" "$objects/.config" && kernel_make olddefconfig
	} >>"$top/build.log" || die_with_log "configuring failed"
}

explain_setting() {
	local setting=$1 option=$2 place
	place=$(cd "$source" && grep -rnE -m1 --include='Kconfig*' "^(menu)?config $option\$" . |
		awk -F: -v own="./arch/${arch%_64}/" '!/^\.\/arch\// || index($0, own) == 1 {
			if (!found++) print substr($1, 3) ":" $2 }') || true
	if [[ ! $place ]]; then
		echo "this kernel has no such option on $arch"
	elif [[ $setting == '#'* ]]; then
		echo "another option selects it, or it cannot be turned off; see $place"
	else
		echo "it depends on something that is off, or cannot be chosen; see $place"
	fi
}

# Kconfig drops a line silently when its dependencies are not met.
check_config() {
	local setting option status=0
	while read -r setting; do
		option=${setting#*CONFIG_}
		option=${option%%[= ]*}
		if [[ $setting == '#'* ]]; then
			grep -q "^CONFIG_$option=" "$objects/.config" || continue
		elif grep -qxF "$setting" "$objects/.config"; then
			continue
		fi
		say "\"$setting\" did not take effect: $(explain_setting "$setting" "$option")"
		status=1
	done < <(wanted_config)
	return "$status"
}

# Kbuild writes .NAME.cmd once NAME is complete, so a newer NAME was cut short.
remove_unfinished_outputs() {
	local record name
	while read -r record; do
		name=${record##*/.}
		name=${record%/*}/${name%.cmd}
		[[ ! $name -nt $record ]] || rm -f "$name"
	done < <(find "$objects" -name '.*.cmd')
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
	begin_step compile
	kernel_make -j"$(nproc)" "${built_image##*/}" | tee -a "$top/build.log" | show_progress ||
		die_with_log "compiling failed"
	end_step compile finished
}
