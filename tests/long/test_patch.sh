#!/bin/bash
# `perfidy patch` on Debian's newest source.
set -u
# shellcheck source=tests/support/git-tree.sh
. "$PERFIDY_SOURCE/tests/support/git-tree.sh"

# write_patch FILE SED-SCRIPT: of kernel/events/core.c, on top of the patches before it.
write_patch() {
	mkdir -p "${1%/*}"
	[[ -e ${1%/*}.c ]] || cp "$TREE/kernel/events/core.c" "${1%/*}.c"
	sed "$2" "${1%/*}.c" >after.c
	diff -u --label {a,--label=b}/kernel/events/core.c "${1%/*}.c" after.c >"$1"
	mv after.c "${1%/*}.c"
}

# answers STATUS SERIES JQ-EXPRESSION
answers() {
	exits "$1" "$PERFIDY" patch --tree "$TREE" --time 30s --seed 1 --out "$2.out" "$2" &&
		sed 's/^/# /' "$2.out/reply.txt" && jq -e "$3" "$2.out/patch.json" >/dev/null
}

write_patch mixed/1.patch '/^static .*perf_promote_sibling_to_leader/,/^}/s/^\tsibling->group_leader = sibling;/\tperf_event_update_time(sibling);\n&/'
write_patch mixed/2.patch "/^static long _perf_ioctl/,/^}/s/^\tcase PERF_EVENT_IOC_RESET:/\tcase _IO('\$', 12):\n\t\treturn WARN_ON(event->attr.inherit);\n&/"
check "a fix and a new ioctl that warns are each put down to their patch" answers 1 mixed '
	any(.fixed[]; .title == "orphan-gains-time" and .last_patch == 1) and
	any(.new[]; (.title | contains("WARNING in _perf_ioctl")) and .first_patch == 2)'

write_patch dead/1.patch '/^perf_reboot(/,/^}/s/NOTIFY_OK/NOTIFY_DONE/
	/^static long _perf_ioctl/,/^}/s/^\tswitch (cmd) {/\t\/* A comment. *\/\n&/'
check "a patch whose lines did not run is neither a pass nor an alarm" answers 3 dead '
	(.lines | length > 0 and all(.state == "not reached")) and .new == []'

write_patch once/1.patch '/^static void account_event(/,/^}/s/^\tif (event->parent)/\tWARN_ON_ONCE(!event->parent);\n&/'
check "a warning that comes once, and already while the kernel is probed, is found" answers 1 once '
	any(.new[]; .title | contains("WARNING in"))'

write_patch fatal/1.patch '/^static void put_ctx(/,/^}/s/ctx->task &&/ctx->task ||/'
check "a patch that crashes most tests does not get them all" answers 1 fatal '
	any(.new[]; .title | contains("put_ctx")) and .tests < .skipped_tests'
