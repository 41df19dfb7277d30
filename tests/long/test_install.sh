#!/bin/bash
# An ordinary user with a fresh HOME clones the committed source, builds it and its package, and
# fuzzes with each, outside the checkout. It needs the machine's apt sources. As root, the user is
# nobody, and the package is installed for a while; otherwise it is unpacked.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
scripts/setup.sh fuzz cross deb deb-test || exit

user=$(id -un) become=()
if ((UID == 0)); then
	user=nobody become=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
chmod 755 "$scratch"

is_installed=
remove_package() {
	[[ ! $is_installed ]] || dpkg --purge perfidy
	is_installed=
}
trap 'status=$?; remove_package >/dev/null; (exit "$status"); finish' EXIT
trap 'exit 130' INT TERM

# new_home NAME
new_home() {
	home=$scratch/$1
	install -d -o "$user" "$home" "$home/empty"
}

# as_user FOLDER COMMAND...
as_user() {
	local proxies
	mapfile -t proxies < <(env | grep -iE '^(https?|no)_proxy=')
	"${become[@]}" env -i -C "$1" HOME="$home" PATH=/usr/bin:/bin PERFIDY_FORBID_HOST=1 \
		"${proxies[@]}" "${@:2}"
}

# says STATUS TEXT COMMAND...: run by the user, in a folder that holds nothing of ours.
says() {
	exits "$1" as_user "$home/empty" "${@:3}" || return
	grep -qF -- "$2" "$scratch/output" && return
	tail -n 20 "$scratch/output" | sed 's/^/#   /'
	return 1
}

does_its_job() {
	local from=$1 perfidy=$2

	check "$from: fuzz downloads the kernel" \
		says 0 "downloading linux-image-$DEFAULT_SERIES" "$perfidy" fuzz --programs 20 --seed 1 --jobs 1
	check "$from: into the user's cache" test -s "$(echo "$home"/.cache/perfidy/stock-"$DEFAULT_SERIES"-*/vmlinuz)"
	check "$from: and checks claims" summary_has "$home/empty/logs/latest" \
		'.programs == 20 and (.claims | add) > 0'
	check "$from: report" says 0 report.html "$perfidy" report
	check "$from: regress" says 0 "KTAP version 1" "$perfidy" regress --jobs 1 oracles/count.exact
}

state_of() {
	find "$1" -printf '%p %u %T@ %C@\n' | sort
}

# clone FOLDER
clone() {
	exits 0 as_user "$home" git clone -q "file://$scratch/origin.git" "$1"
}

git clone -q --bare --no-local --single-branch . "$scratch/origin.git"
chown -R "$user" "$scratch/origin.git"
new_home builder
tree=$home/perfidy
check "git clone" clone "$tree" || exit
check "make" exits 0 as_user "$tree" make -j"$(nproc)" || exit
does_its_job "the clone" "$tree/build/perfidy"

if ((UID == 0)); then
	state_of "$tree" >"$scratch/before"
	check "root installs the user's build" exits 0 make -C "$tree" install PREFIX="$scratch/local"
	check "with no warning" test "$(grep -c Warning "$scratch/output")" = 0
	check "and changes nothing in the tree" diff "$scratch/before" <(state_of "$tree")
	touch "$tree/base/text.c"
	check "root does not build what is stale" exits 0 make -C "$tree" install PREFIX="$scratch/local"
	check "but says so" grep -q "sources are newer" "$scratch/output"
	check "and it is the same program" cmp "$tree/build/perfidy" "$scratch/local/bin/perfidy"
fi

check "make deb" exits 0 as_user "$tree" make deb || exit
check "leaves the checkout clean" test -z "$(as_user "$tree" git status --porcelain 2>&1)"
deb=$scratch/perfidy.deb
cp "$tree"/build/perfidy_*.deb "$deb"
# The source names no copyright holder.
check "lintian" exits 0 as_user "$home" lintian --fail-on error,warning \
	--suppress-tags copyright-without-copyright-notice "$deb"
rm -rf "$tree"
clone "$home/elsewhere"
check "make deb in another folder" exits 0 as_user "$home/elsewhere" make deb
check "gives the same bytes" cmp "$deb" "$home"/elsewhere/build/perfidy_*.deb
rm -rf "$home/elsewhere"

if ((UID == 0)) && ! dpkg-query -s perfidy &>/dev/null; then
	is_installed=yes perfidy=perfidy
	check "dpkg installs it" exits 0 dpkg -i "$deb" || exit
else
	dpkg-deb -x "$deb" "$scratch/unpacked"
	perfidy=$scratch/unpacked/usr/bin/perfidy
fi
new_home "a new user"
does_its_job "the package" "$perfidy"
check "the package: it boots arm64" says 0 "aarch64" "$perfidy" probe --arch arm64

# The fault kernel takes minutes to build, and the package's script must see that this one is current.
image=$(kernel/build.sh)
folder=$home/.cache/perfidy/$(basename "${image%/*}")
install -d -o "$user" "$folder"
install -o "$user" -t "$folder" "$image" "${image%/*}/image.stamp"
install -o "$user" tests/data/programs/tasks.txt "$home/empty"
check "the package: it catches a planted fault" \
	says 1 ", new: " timeout 300 "$perfidy" run --fault stopped-task-time tasks.txt

if [[ $is_installed ]]; then
	check "dpkg removes it" exits 0 remove_package
	check "whole" test ! -e /usr/bin/perfidy -a ! -e /usr/share/perfidy -a ! -e /usr/share/doc/perfidy
fi
