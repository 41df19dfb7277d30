# shellcheck shell=bash
# For the tests of the trial fixes in kernel/fixes/.
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

# use_kernel ARCH: a copy, since another build may replace the cache's image meanwhile.
use_kernel() {
	kernel=$scratch/kernel-$1
	cp "$("$PERFIDY_SOURCE/kernel/build.sh" "$1")" "$kernel"
}

# with_fixes FIXES COMMAND ARGUMENT...
with_fixes() {
	"$PERFIDY" "$2" --kernel "$kernel" --append "planted.fixes=$1" "${@:3}"
}

# Prints the known bugs that the last command met.
bugs_met() {
	sed -n 's/^# | known bug \([a-z-]*\), in .*/\1/p' "$scratch/output" | sort -u
}

# meets_no_fixed_bug FIXES TEST...: nothing new fails, and no bug shows that has a fix.
meets_no_fixed_bug() {
	local bug

	exits 0 with_fixes "$1" regress "${@:2}" || return
	for bug in $(bugs_met); do
		[[ ! -e $PERFIDY_SOURCE/kernel/fixes/$bug.fix ]] || ! echo "# $bug still shows" || return
	done
}
