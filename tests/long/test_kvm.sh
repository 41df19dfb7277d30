#!/bin/bash
# KVM and an arm64 host, nested in an emulated guest. tests/support/nested.sh runs there, and
# prints the results.
set -u
cd "$PERFIDY_SOURCE" || exit
# shellcheck source=kernel/releases
. kernel/releases
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# shellcheck source=/dev/null
suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
read -ra build_packages < <(sed -n 's/^build="\(.*\)"$/\1/p' scripts/setup.sh)
root=$(tests/support/debian-root.sh host arm64 "$suite" "${build_packages[@]}" qemu-system-arm bash dash \
	coreutils grep sed jq) || exit
image=$(kernel/build.sh arm64) || exit
build=$PERFIDY_BUILD/arm64-host
make -s -j"$(nproc)" BUILD="$build" NATIVE=arm64 CFLAGS=-O1 CC="aarch64-linux-gnu-gcc --sysroot=$root" \
	"$build/perfidy" >/dev/null || exit

# With -icount the guest's clock counts instructions, so that nothing inside it runs out of
# time, however busy this machine is. On a Cortex-A57, KVM's workaround for erratum 834220 can refault for ever
# when a restored guest first reads its page tables.
cat >"$scratch/qemu" <<'END'
#!/bin/sh
exec qemu-system-aarch64 "$@" -machine virtualization=on,gic-version=3 -cpu cortex-a72 -icount shift=3,sleep=off
END
chmod +x "$scratch/qemu"

PERFIDY_ACCEL=tcg,thread=single "$PERFIDY" exec --arch arm64 --kernel "$NEWEST_SERIES" --qemu "$scratch/qemu" --memory 3G \
	--with "$root/usr:/usr" --with "$root/usr/bin/gcc:/bin/cc" --with "$build/perfidy:/bin/" \
	--with "$image:Image" --with corpus --with kernel/releases --with tests/tap.sh \
	--with tests/support/campaign.sh tests/support/nested.sh "$@"
