# shellcheck shell=sh
# For scripts that fill a folder of the cache from Debian's packages, of any architecture.
# They need no root, and leave the system's apt state alone.

cache=${PERFIDY_CACHE:-${XDG_CACHE_HOME:-${HOME:?set HOME or PERFIDY_CACHE}/.cache}/perfidy}
case $cache in /*) ;; *) cache=$PWD/$cache ;; esac
not_found='File not found| 404 '

fail() {
	echo "perfidy: $*" >&2
	exit 1
}

# require_apt WHAT REMEDY
require_apt() {
	for tool in apt-get apt-cache dpkg-deb flock; do
		command -v "$tool" >/dev/null || fail "fetching $1 needs $tool; $2"
	done
}

# lock_folder FOLDER: waits for any other script that fills it.
lock_folder() {
	mkdir -p "$cache" || fail "cannot create the cache $cache; set PERFIDY_CACHE"
	if [ ! -w "$cache" ] || { [ -e "$1.lock" ] && [ ! -w "$1.lock" ]; }; then
		fail "cannot write to the cache $cache; set PERFIDY_CACHE"
	fi
	exec 9>"$1.lock"
	flock 9
}

# The system's sources and keys with lists of our own, since the system's may be empty or stale.
private() {
	tool=$1
	shift
	"$tool" -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" \
		-o Dir::Cache="$work/apt" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" \
		-o APT::Architecture="$apt_arch" -o APT::Architectures::="$apt_arch" \
		-o Acquire::Languages=none -o Acquire::Retries=2 -c "$work/apt.conf" "$@"
}

# begin_folder FOLDER DEBIAN-ARCH: the caller then gets the lists, and fills $work/result.
begin_folder() {
	work=$1.part
	apt_arch=$2
	trap 'rm -rf "$work"' EXIT
	trap 'exit 130' HUP INT TERM
	rm -rf "$work"
	mkdir -p "$work/lists/partial" "$work/apt/archives/partial" "$work/result"
	: >"$work/status"
	# The system's hooks would act on the system's own folders.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"
}

# One unreachable source of several does not matter, if another has the packages.
get_lists() {
	LC_ALL=C private apt-get -qq -o pkgCacheFile::Generate=false update >"$work/log" 2>&1 || true
	[ -n "$(find "$work/lists" -maxdepth 1 -name '*_Packages*')" ]
}

# The first of the system's sources that has this label.
mirror_of() {
	# shellcheck disable=SC2016 # for apt
	private apt-get indextargets --format '$(REPO_URI)' "Label: $1" | head -n 1
}

# What Debian's suites say of themselves. Other publishers have a "stable" too.
releases() {
	grep -lsx 'Origin: Debian.*' "$work"/lists/*Release | xargs -r -d '\n' grep -hE '^(Suite|Codename):'
}

# add_source MIRROR SUITE: unless there is no such mirror, or the suite is there under any name.
add_source() {
	[ -z "$1" ] || releases | grep -q ": $2\$" || echo "deb $1 $2 main" >>"$work/sources.list"
}

# So that add_source can add to them.
copy_system_sources() {
	eval "$(apt-config shell system_list Dir::Etc::SourceList/f)"
	{ cat "${system_list:-}" 2>/dev/null || true; echo; } >"$work/sources.list"
	echo "Dir::Etc::SourceList \"$work/sources.list\";" >>"$work/apt.conf"
}

# Adds Debian's other suites to the system's. Fails if one that exists could not be read.
get_all_lists() {
	mirror=$(mirror_of Debian) security=$(mirror_of Debian-Security)
	if [ -z "$mirror" ]; then
		echo "perfidy: of the sources that answered, none is a mirror of Debian" >>"$work/log"
		return 1
	fi
	copy_system_sources
	for suite in oldoldstable oldstable stable testing unstable experimental; do
		add_source "$mirror" "$suite"
	done
	get_lists
	# Only a release's codename is sure to name its other suites.
	for codename in $(releases | awk '/^Suite:/ { is = /: (old)*stable$/ } is && /^Codename:/ { print $2 }'); do
		add_source "$mirror" "$codename-backports"
		add_source "$security" "$codename-security"
	done
	get_lists && ! grep 'Failed to fetch' "$work/log" | grep -vE "$not_found" |
		grep -qF -e "${mirror##*@}" -e "${security:-$mirror}"
}

fail_for_lists() {
	tail -n 5 "$work/log" >&2
	fail "apt cannot get Debian's lists of packages: check the network, the proxy and /etc/apt"
}

# download PACKAGE: fails if the mirror lists it but no longer has it.
download() {
	echo "perfidy: downloading $1 for $apt_arch into $cache" >&2
	(cd "$work" && LC_ALL=C private apt-get -qq download "$1") >"$work/log" 2>&1 && return
	if ! grep -qE "$not_found" "$work/log"; then
		tail -n 5 "$work/log" >&2
		fail "cannot download $1"
	fi
	echo "perfidy: the mirror no longer has it" >&2
	return 1
}

# unpack_package PACKAGE PATH...: leaves those paths of it, or all, under $work.
unpack_package() {
	package=$1
	shift
	dpkg-deb --fsys-tarfile "$work/$package"_*.deb | tar -x -C "$work" "$@" ||
		fail "cannot unpack $package"
}

# end_folder FOLDER
end_folder() {
	rm -rf "$1"
	mv "$work/result" "$1"
}
