#!/bin/bash
# kernel/build.sh on a user's tree. A few make rules stand in for Kbuild; nothing boots.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export PERFIDY_CACHE=$scratch/cache
tree=$scratch/linux
out=$scratch/out
mkdir -p "$tree/kernel/events"
touch "$tree/kernel/events/core.c"
printf 'config KCOV\nconfig VT\n' >"$tree/Kconfig"
# Its olddefconfig drops what "unmet" lists, and selects VT.
printf 'CONFIG_KCOV=y\nCONFIG_FAILSLAB=y\n' >"$tree/unmet"
cat >"$tree/Makefile" <<'END'
tinyconfig: ; echo CONFIG_TINY=y >$(O)/.config
olddefconfig: ; (grep -vxFf unmet $(O)/.config; echo CONFIG_VT=y) >$(O)/new; mv $(O)/new $(O)/.config
bzImage: kernel/events/core.o mm/slub.o ; mkdir -p $(O)/arch/x86/boot; touch $(O)/arch/x86/boot/$@
%.o: ; @echo "$@ covered=$(KCOV_INSTRUMENT) flags=$(KCFLAGS)."
END

build() {
	kernel/build.sh x86_64 --tree "$tree" "$@"
}

before=$(ls -lR --full-time "$tree")
expect "a tree is built elsewhere" 0 "$out/arch/x86/boot/bzImage" build --out "$out"
cp "$scratch/output" "$scratch/said"
expect "and is left as it was" 0 "" test "$before" = "$(ls -lR --full-time "$tree")"
expect "an option that depends on another" 0 "is off, or cannot be chosen; see Kconfig:1" grep KCOV= "$scratch/said"
expect "one that the kernel lacks" 0 "did not take effect: this kernel has no such option" grep FAILSLAB= "$scratch/said"
expect "one that stays on" 0 "another option selects it" grep 'VT is not set' "$scratch/said"
expect "perf's code is covered" 0 "kernel/events/core.o covered=y flags=-g1." cat "$out/build.log"
expect "the rest is not" 0 "mm/slub.o covered= " cat "$out/build.log"
expect "the cache is the default place" 0 "$PERFIDY_CACHE/tree-x86_64-" build --configure-only

printf '%s\r\n' CONFIG_MINE=y CONFIG_NR_CPUS=64 '# CONFIG_KASAN is not set' CONFIG_PCI=m | gzip >"$scratch/config.gz"

merged() {
	build --out="$out" --config "$scratch/config.gz" --debug --configure-only &&
		echo "[$(grep -E '(MINE|NR_CPUS|KASAN|PCI|TINY)[= ]' "$out/.config" | xargs)]"
}

expect "the fragments merge into a user's configuration" 0 \
	"[CONFIG_MINE=y CONFIG_NR_CPUS=64 CONFIG_PCI=y CONFIG_KASAN=y]" merged

echo CONFIG_ARM64=y >"$scratch/arm64"
expect "another architecture's configuration" 2 "is not for x86_64" build --config "$scratch/arm64"
expect "a file that is no configuration" 2 "not a kernel configuration" build --config "$tree/Kconfig"
expect "a missing one" 2 "cannot read" build --config "$scratch/absent"
expect "a folder in the tree" 2 "inside the source tree" build --out "$tree/build"
expect "a folder that holds something else" 2 "is not empty" build --out "$scratch"
expect "a folder with a space" 2 "cannot work in a path with a space" build --out "$scratch/a b"
cp -r "$tree" "$scratch/my linux"
expect "a tree with a space" 2 "my linux: Kbuild cannot work" build --tree "$scratch/my linux"
expect "a cache with a space" 2 "set PERFIDY_CACHE" env PERFIDY_CACHE="$scratch/a b" kernel/build.sh
expect "no HOME is needed" 0 "$out/.config" env -i PATH="$PATH" kernel/build.sh x86_64 --tree "$tree" --out "$out" --configure-only
expect "an option is set under its former name too" 0 CONFIG_PROC_SYSCTL=y cat "$out/.config"
expect "a folder that is no tree" 2 "not a Linux source tree" kernel/build.sh --tree "$scratch"
expect "--out without a tree" 2 "need --tree" kernel/build.sh --out "$out"
expect "a flag without its value" 2 "--tree needs a value" kernel/build.sh --tree
echo CONFIG_PCI=y >>"$tree/unmet"
expect "an option that a guest needs" 3 "cannot work without CONFIG_PCI=y" build --out "$out"
touch "$tree/.config"
expect "a tree that was built in place" 2 "make mrproper" build

# Nothing can be built below a file, so these end at the name of the variant.
export PERFIDY_CACHE=$tree/Kconfig
expect "a fault selects the variant that it needs" 3 "debug-x86_64" kernel/build.sh x86_64 --fault crash-kasan
expect "and no other" 3 "fault-x86_64" kernel/build.sh x86_64 --fault crash-race
