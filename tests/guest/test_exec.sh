#!/bin/bash
# What `exec` carries into a guest, and what is said when a fast path is missing.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"

kernel=$("$PERFIDY_SOURCE/kernel/build.sh")
crash=$PERFIDY_SOURCE/corpus/faults/crash-warn.txt
cd "$scratch" || exit

carries_files_to_perf() {
	mkdir -p data/empty tools
	echo words >data/file
	chmod 640 data/file
	ln data/file data/twin
	ln -s file data/link
	cp "$(command -v stat)" tools/
	printf '#!/bin/sh\necho helped\n' >tools/helper
	chmod +x tools/helper
	cat >script <<-'EOF'
		#!/usr/bin/env bash
		/opt/tools/stat -c '%n %A %h' data/{file,link}
		[[ data/file -ef data/twin && -d data/empty ]] && echo "$(<data/link) $(</etc/file) $1"
		perf stat -x , -e syscalls:sys_enter_write -o counts /opt/tools/helper
		[[ $(<counts) == *$'\n'1,,syscalls:sys_enter_write,* ]] && echo counted
		read -r _ total _ </proc/meminfo
		exit $((total > 600000 ? 7 : 0))
	EOF
	exits 7 "$PERFIDY" exec --kernel "$kernel" --memory 768M --with data --with data/file:/etc/ \
		--with tools:/opt/tools --with "$(command -v perf)" script argument &&
		has_lines output 'data/file -rw-r----- 3' 'data/link lrwxrwxrwx 1' 'words words argument' helped counted
}

# /lib64 holds only a link to the loader.
mends_what_folders_would_break() {
	mkdir -m 700 private
	exits 0 "$PERFIDY" exec --kernel "$kernel" --with /lib64/ --with private:. "$(command -v stat)" -c %a . &&
		has_lines output 1777
}

# refuses WORDS ARGUMENT...: before any QEMU starts.
refuses() {
	exits 2 "$PERFIDY" exec --kernel "$kernel" --qemu /bin/false "${@:2}" && grep -qF -- "$1" output
}

refuses_bad_cargo() {
	truncate -s 129M large
	mkfifo pipe
	printf '#!/absent/shell\n' >orphan
	chmod +x orphan
	mkdir folder
	cp /bin/false true
	refuses 'with large, the files are more than the 128 MiB' --with large /bin/true &&
		refuses 'absent: No such file' --with absent /bin/true &&
		refuses 'pipe is no file' --with pipe /bin/true &&
		refuses 'has its own /proc' --with orphan:/tmp/../proc/x /bin/true &&
		refuses 'where /tmp/orphan is no folder' --with orphan --with folder:orphan/x /bin/true &&
		refuses 'where /tmp/folder is a folder' --with folder --with orphan:folder /bin/true &&
		refuses 'would replace what --with puts at /usr/bin/true' --with /bin/true ./true &&
		refuses 'takes PATH or PATH:GUEST-PATH' --with folder: /bin/true &&
		refuses 'needs the interpreter "/absent/shell"' orphan &&
		refuses 'needs the interpreter "/absent/shell"' --with orphan /bin/true &&
		refuses 'from 512M to 8G' --memory 1024 /bin/true &&
		refuses 'from 512M to 8G' --memory 9G /bin/true
}

# says_once_without OPTION: with a QEMU that refuses it, as another version might.
says_once_without() {
	cat >qemu <<-EOF
		#!/bin/sh
		case "\$*" in *' $1 '*) echo "qemu: no $1" >&2; exit 1 ;; esac
		exec qemu-system-$(uname -m) "\$@"
	EOF
	chmod +x qemu
	exits 1 "$PERFIDY" run --kernel "$kernel" --qemu qemu --fault crash-warn "$crash" "$crash" &&
		(($(grep -c 'new: WARNING in' output) == 2 && $(grep -c 'snapshots do not work' output) == 1)) &&
		grep -qx "qemu: no $1" output
}

says_once_if_emulated() {
	local -x PERFIDY_ACCEL=
	local lacks_kvm

	lacks_kvm=$("$PERFIDY" --version | grep -m 1 ' guests: ' | grep -c emulated)
	says_once_without "$1" && (($(grep -c '^perfidy: guests are emulated.* since .*: ' output) == lacks_kvm))
}

check "a script drives perf, among files that keep their modes and links" carries_files_to_perf
check "a dangling link hides no loader, and /tmp stays open to all" mends_what_folders_would_break
check "what a guest cannot take is refused at once" refuses_bad_cargo
check "a guest that cannot be saved is spoken of, and boots" says_once_without -qmp
check "so is one that cannot be restored, and a lack of KVM" says_once_if_emulated -incoming
