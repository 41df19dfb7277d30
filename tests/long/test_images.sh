#!/bin/bash
# Debian's arm64 kernel boots in the forms in which other distributions ship theirs.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/support/zboot.sh
. tests/support/zboot.sh

image=$(scripts/stock-kernel.sh "$DEFAULT_SERIES" arm64) || exit
boot=$scratch/tree/arch/arm64/boot
mkdir -p "$boot"
gzip -1 <"$image" >"$scratch/Image.gz"
zboot "$image" gzip -1 >"$scratch/gzip.efi"
zboot "$image" zstd -1 >"$boot/vmlinuz.efi"

expect "Image.gz" 0 "$DEFAULT_SERIES." "$PERFIDY" probe --kernel "$scratch/Image.gz"
expect "EFI zboot with gzip" 0 "$DEFAULT_SERIES." "$PERFIDY" probe --kernel "$scratch/gzip.efi"
expect "a tree that has only vmlinuz.efi, with zstd, runs a campaign from snapshots" 0 ", arm64" \
	"$PERFIDY" fuzz --kernel "$scratch/tree" --seed 1 --jobs 2 --programs 20 --out "$scratch/campaign"
expect "whose copy boots too" 0 "$DEFAULT_SERIES." "$PERFIDY" probe --kernel "$scratch/campaign/kernel/image"
