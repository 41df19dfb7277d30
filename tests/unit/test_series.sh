#!/bin/bash
# What `perfidy patch` makes of ranges, mailboxes and checkouts, up to the first build.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

export PERFIDY_CACHE=$scratch/cache GIT_CONFIG_GLOBAL=/dev/null
export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid}
tree=$scratch/linux
series=("$PERFIDY_SOURCE/kernel/series.sh" "$tree")

# commit SUBJECT FILE LINE
commit() {
	mkdir -p "$tree/${2%/*}"
	echo "$3" >>"$tree/$2"
	git -C "$tree" add -A && git -C "$tree" commit -qm "$1"
}

checkout_state() {
	find "$tree" -type f -exec sha256sum {} + | sort
}

lists() {
	exits 0 "${series[@]}" list "$@" && diff "$scratch/wanted" "$scratch/output"
}

# refuses STATUS WORDS OPERAND...
refuses() {
	exits "$1" "$PERFIDY" patch --tree "$tree" --out "$scratch/out" "${@:3}" &&
		grep -qF -- "$2" "$scratch/output" && [[ ! -e $scratch/out ]]
}

git init -q "$tree"
commit base kernel/events/core.c 'int a;' && git -C "$tree" tag base
# shellcheck disable=SC2016 # it must stay text
commit 'perf: Add $(b) <i>' kernel/events/core.c 'int b;'
commit 'perf: Add c' kernel/events/core.c 'int c;' && git -C "$tree" tag series
commit 'fs: Add d' fs/open.c 'int d;'
commit 'perf tools: Add e' tools/perf/perf.c 'int perf_event;'
git -C "$tree" log --reverse --format='%T %s' series >"$scratch/wanted"
git -C "$tree" format-patch -q --cover-letter -o "$scratch/patches" base..series
cat "$scratch"/patches/* >"$scratch/mbox"

check "a range is its base and its commits" lists base..series
check "a change elsewhere is not built" refuses 3 "touches nothing of perf's" series..HEAD
check "an unknown range is refused" refuses 2 "no commit or range" base..nothing
check "an empty range is refused" refuses 2 "holds no commit" series..base
check "a clean checkout is refused" refuses 2 "no change to test"
# shellcheck disable=SC2016
check "a patch that does not apply is named" refuses 2 'mbox: perf: Add $(b) <i> does not apply' "$scratch/mbox"
check "a file with no patch is refused" refuses 2 "wanted holds no patch" "$scratch/wanted"
check "a folder that is no checkout is refused" exits 2 "$PERFIDY" patch --tree "$scratch/patches"

git -C "$tree" checkout -q base
before=$(checkout_state)
check "patch files give the same trees" lists "$scratch"/patches/*
check "so does their folder" lists "$scratch/patches"
check "so does a mailbox" lists "$scratch/mbox"
{ printf '\357\273\277' && sed 's/$/\r/' "$scratch/mbox"; } | gzip >"$scratch/mbox.gz"
check "and one with a mark, CR LF and gzip" lists "$scratch/mbox.gz"
git -C "$tree" diff base series | head -c -1 >"$scratch/bare.diff"
exits 0 "${series[@]}" list "$scratch/bare.diff"
check "and a bare diff with no last line end" grep -q "^$(git -C "$tree" rev-parse 'series^{tree}') bare.diff" "$scratch/output"
check "none of it changes the checkout" test "$(checkout_state)" = "$before"

echo 'int f;' >"$tree/kernel/events/new.c"
before=$(checkout_state)
exits 0 "${series[@]}" list
mapfile -t trees < <(cut -d ' ' -f 1 "$scratch/output")
check "uncommitted changes take in new files" grep -qx '+int f;' <("${series[@]}" diff "${trees[@]}")
check "and leave the index and the objects alone" test "$(checkout_state)" = "$before"

# A few make rules stand in for Kbuild.
touch "$tree/Kconfig"
cat >"$tree/Makefile" <<'END'
tinyconfig olddefconfig: ; touch $(O)/.config
bzImage: ; ! grep mistake kernel/events/core.c && mkdir -p $(O)/arch/x86/boot && \
	cat kernel/events/*.c | tee $(O)/vmlinux >$(O)/arch/x86/boot/$@
END
commit 'kbuild' kernel/events/core.c 'int g;'
commit 'perf: Slip' kernel/events/core.c 'mistake'
echo 'int uncommitted;' >"$tree/kernel/events/new.c"
before=$(checkout_state)
exits 0 "${series[@]}" build "$(git -C "$tree" rev-parse 'HEAD~^{tree}')" x86_64
image=$(tail -n 1 "$scratch/output")
check "a kernel is built from its commit" has_lines "$image" 'int a;' 'int g;' 'int f;'
check "a patch that does not build is named" refuses 3 "patch 1 of 1 does not build" --arch x86_64 HEAD
exits 0 "${series[@]}" build "$(git -C "$tree" rev-parse 'HEAD~^{tree}')" x86_64
check "a kernel that was built is kept" has_lines "$scratch/output" "$image"
check "building leaves the checkout alone" test "$(checkout_state)" = "$before"
