# shellcheck shell=bash
# Wraps an arm64 Image as the kernel's Makefile.zboot does, without the code that would unpack it.

le32() {
	printf '%b' "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"
}

# zboot IMAGE COMPRESSOR [FLAG...]
zboot() {
	local payload
	payload=$(mktemp) && "${@:2}" <"$1" >"$payload" || return
	{
		printf 'MZ\0\0zimg' && le32 4096 && le32 "$(stat -c %s "$payload")" && le32 0 && le32 0
		printf %s "$2" && cat /dev/zero
	} | head -c 4096
	cat "$payload"
	[[ $2 == gzip ]] || le32 "$(stat -L -c %s "$1")"
	echo "the stub's data, and a signature"
	rm "$payload"
}
