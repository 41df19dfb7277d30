#!/bin/bash
# The patches for upstream pass checkpatch and `perfidy patch`, and their selftests tell.
set -u
# shellcheck source=tests/support/git-tree.sh
. "$PERFIDY_SOURCE/tests/support/git-tree.sh"
patches=("$PERFIDY_SOURCE"/upstream/linux/*.patch)
selftests=$TREE/tools/testing/selftests

check "checkpatch has nothing against them" \
	"$TREE/scripts/checkpatch.pl" --quiet --root "$TREE" --no-signoff --ignore FILE_PATH_CHANGES "${patches[@]}"
check "perfidy patch finds nothing new" exits 0 "$PERFIDY" patch --tree "$TREE" --seed 1 --out out "${patches[@]}"
sed 's/^/# /' out/reply.txt
bugs=(cpu-context-asleep child-detaches-bpf second-mmap-leaks-mlock cgroup-clock-{starts-stale,left-running})
for ((nth = 1; nth <= ${#patches[@]}; nth++)); do
	check "it credits patch $nth with ${bugs[nth - 1]}" \
		jq -e "any(.fixed[]; .title == \"${bugs[nth - 1]}\" and .first_patch == $nth)" out/patch.json
done

# The base, and the tree after each patch.
mapfile -t trees < <("$PERFIDY_SOURCE/kernel/series.sh" "$TREE" list "${patches[@]}" | cut -d ' ' -f 1)
before=$("$PERFIDY_SOURCE/kernel/series.sh" "$TREE" build "${trees[0]}" x86_64)
for ((nth = 1; nth < ${#trees[@]}; nth++)); do
	after=$("$PERFIDY_SOURCE/kernel/series.sh" "$TREE" build "${trees[nth]}" x86_64)
	git apply --directory "$nth" --include '*/selftests/*.c' "${patches[nth - 1]}"
	source=$(find "$nth" -name '*.c')
	name=$(basename "$source" .c)
	cc -Wall -Werror -static -pthread -I "$selftests/perf_events" -o "$name" "$source"
	expect "$name fails before patch $nth" 1 "" "$PERFIDY" exec --kernel "$before" "./$name"
	expect "and passes after it" 0 "pass:1 fail:0" "$PERFIDY" exec --kernel "$after" "./$name"
	before=$after
done
