#!/bin/bash
# Builds a kernel unless it is up to date, and prints the path of its image.
# Progress goes to standard error. See docs/kernels.md.
set -euo pipefail
export LC_ALL=C

usage() {
	cat <<END
usage: $0 [--debug | --fault NAME] [x86_64|arm64]
       $0 --tree DIR [--out DIR] [--config FILE] [--debug] [--test-pmu] [--mutants] [x86_64|arm64]

The first builds the kernel with planted faults, and the second a kernel from your own source.

  --debug           with KASAN, UBSAN and lockdep
  --fault NAME      the variant that has this fault
  --tree DIR        a Linux source tree; nothing is written there
  --out DIR         where to build; by default in the cache, which PERFIDY_CACHE moves
  --config FILE     start from this configuration, not from tinyconfig
  --test-pmu        with the fault kernel's PMUs, which count exactly and have AUX areas
  --mutants         with those, and with mutants of kernel/events/, for perfidy mutate
  --configure-only  stop before compiling, and print the path of the .config
END
}

refuse() {
	say "$@"
	exit 2
}

# require_plain_path PATH ADVICE
require_plain_path() {
	[[ $1 != *[[:space:]:]* ]] || refuse "$1: Kbuild cannot work in a path with a space or a colon: $2"
}

read_arguments() {
	while (($#)); do
		case $1 in
		--tree=* | --out=* | --config=* | --fault=*)
			set -- "${1%%=*}" "${1#*=}" "${@:2}"
			continue
			;;
		--tree | --out | --config | --fault)
			[[ ${2:-} ]] || refuse "$1 needs a value"
			printf -v "${1#--}" %s "$2"
			shift
			;;
		--debug) variant=debug ;;
		--test-pmu) test_pmu=yes ;;
		--mutants) mutants=yes ;;
		--configure-only) configure_only=yes ;;
		x86_64 | arm64) arch=$1 ;;
		-h | --help) usage && exit ;;
		*) usage >&2 && refuse "unknown argument \"$1\"" ;;
		esac
		shift
	done
	[[ $tree || ! $out$config$mutants$test_pmu ]] || refuse "--out, --config, --test-pmu and --mutants need --tree"
	[[ ! $tree || ! $fault ]] || refuse "no fault is planted in a tree of your own: leave out --fault"
	[[ $arch =~ ^(x86_64|arm64)$ ]] || refuse "this machine is $arch: name x86_64 or arm64"
}

has_fault() {
	! tr , '\n' <<<"$fault" | grep -vxFf <("$here/faults.sh" "$arch" "$1") >/dev/null
}

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=kernel/releases
. "$here/releases"
# shellcheck source=kernel/kbuild.sh
. "$here/kbuild.sh"
# shellcheck source=kernel/fault-kernel.sh
. "$here/fault-kernel.sh"
# shellcheck source=kernel/own-kernel.sh
. "$here/own-kernel.sh"

label=kernel variant=fault tree='' out='' config='' fault='' configure_only='' mutants='' test_pmu=''
arch=$(uname -m | sed s/aarch64/arm64/)
# A system service gets no HOME. With none, the shell takes ~ from the account.
[[ ${HOME:-} ]] || unset HOME
home=~
cache=$(realpath -m "${PERFIDY_CACHE:-${XDG_CACHE_HOME:-$home/.cache}/perfidy}")
read_arguments "$@"
choose_architecture
# An unknown name is left to the kernel, which lists those that it has.
if [[ $fault ]] && ! has_fault fault && has_fault debug; then
	variant=debug
fi
if [[ $tree ]]; then
	build_own_kernel
else
	build_fault_kernel
fi
