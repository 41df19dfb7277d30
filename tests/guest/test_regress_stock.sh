#!/bin/bash
# The built-in corpus finds nothing new on the stock kernels, and tests what it says.
set -u
# shellcheck source=tests/support/regress.sh
. "$PERFIDY_SOURCE/tests/support/regress.sh"
cd "$scratch" || exit

MOST_MENDED=5 # by an update of Debian's that the records have not caught up with

"$PERFIDY" oracles >records && "$PERFIDY" regress --list >tests || exit
mapfile -t ordinary < <(awk '!/^known\// { print $1 }' tests)

# sort_witnesses RELEASE: sets $tried to the records' latest release up to that one, $bugs to those
# that it has, and $due to their steady witnesses. To search for the other bugs takes many runs and
# guests, which tests/long/test_soak.sh spends. Here their witnesses are ordinary tests, in other/.
sort_witnesses() {
	local name rest

	# A release that few records name was tried for those alone.
	tried=$({
		grep 'Seen on: ' records | grep -owE "${1%.*}\.[0-9]+" | sort | uniq -c |
			awk -v few=$MOST_MENDED '$1 > few { print $2 }'
		echo "$1+"
	} | sort -V | grep -B 1 '+$' | head -n 1)
	bugs=$(awk -v release=" $tried " '/^[a-z-]+$/ { bug = $1 }
		/Seen on: / && index($0 " ", release) { print "known/" bug }' records)
	due=()
	rm -rf other && mkdir other
	while read -r name rest; do
		if [[ $rest != *erratic* ]] && grep -qF "${bugs:-none}" <<<"$name"; then
			due+=("$name")
		else
			cp "$PERFIDY_SOURCE/corpus/$name.txt" other
		fi
	done < <(grep '^known/' tests)
}

# The name of each of a bug's witnesses begins with its own. One that shows it is enough.
due_bugs_show() {
	local bug missed=0

	for bug in $bugs; do
		if grep -q "^pass $bug" parsed && ! grep -q "^xfail $bug" parsed; then
			echo "# $bug does not show on $release"
			((++missed))
		fi
	done
	grep -q '^xfail known/' parsed && ((missed <= MOST_MENDED)) && [[ $missed == 0 || $release != "$tried" ]]
}

# Only an oracle's own program must pass. Another may meet a known bug on every kernel.
each_program_tells() {
	local name

	for name in "${ordinary[@]}"; do
		[[ $name != sound/pmu-goes-away ]] || continue # the fault kernel is too old to replug
		[[ $name != sound/hold-takes-no-fault ]] || continue # needs parallel CPUs, as in the soak
		grep -qxF "pass $name" all || { [[ $name != oracles/* ]] && grep -qxF "xfail $name" all; } ||
			! echo "# $name never passed" || return
	done
	[[ $(grep -c '^oracles/' tests) == $(find "$PERFIDY_SOURCE/corpus/oracles" -type f | wc -l) ]]
}

for kernel in {"$OLDEST_SERIES","$DEFAULT_SERIES"}" x86_64" "$NEWEST_SERIES "{x86_64,arm64}; do
	series=${kernel% *} arch=${kernel#* }
	if ! has_stock_kernel "$series" "$arch"; then
		printf 'pass %s\n' oracles/ring.callchain sound/fdinfo-follows-modify >>all # no older one can
		continue
	fi
	release=$(grep -m 1 -owE "$series\.[0-9]+" "${fetched%/*}/config")
	sort_witnesses "$release"
	check "nothing is new on $kernel" \
		regress 0 junit --kernel "$series" --arch "$arch" "${ordinary[@]}" "${due[@]}" other || continue
	check "each bug shows that $tried has" due_bugs_show
	cat parsed >>all
done
mapfile -t left < <(printf '%s\n' "${ordinary[@]}" | grep -vxFf <(sed -nE 's/^(pass|xfail) //p' all))
check "nothing is new with the test PMU" regress 0 junit --fault none "${left[@]}" && cat parsed >>all
check "each program makes its claims on some kernel" each_program_tells
