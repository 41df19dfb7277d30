#!/bin/bash
# The docs show what perfidy really prints and knows, and every link in them leads somewhere.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

has_real_reproducer() {
	local program

	program=$(grep -om1 'corpus/known/[a-z-]*\.txt' README.md)
	# shellcheck disable=SC2016 # Markdown
	diff <(sed -n '/^```c$/,/^```$/{/^```/d;p}' README.md | grep '' || echo none) \
		<("$PERFIDY" emit "$program" | sed -n '/^int main/,$p')
}

unlisted_pages() {
	local page

	for page in docs/*.md; do
		grep -qE "^\| \[[^]]+\]\($page\)" README.md || echo "$page"
	done | grep .
}

# broken_links PAGE...
broken_links() {
	local page link file

	for page; do
		grep -oP '\]\(\K(?!https?:)[^)]+' "$page" | while read -r link; do
			file=$(dirname "$page")/${link%#*}
			[[ $link != \#* ]] || file=$page
			[[ -e $file ]] && { [[ $link != *\#* ]] ||
				sed -n 's/^#\+ //;T;s/[^[:alnum:] _-]//g;y/ /-/;s/.*/\L&/p' "$file" |
				grep -qxF -- "${link#*\#}"; } || echo "$page: $link"
		done
	done | grep .
}

missing_pages() {
	grep -rIho --exclude-dir={.git,build,logs} 'docs/[a-z-]*\.md' . | sort -u | xargs ls >/dev/null
}

bugs=(model/bugs/*.c)
expect "the README's reproducer is what emit prints" 0 "" has_real_reproducer
expect "its table has every page" 1 "" unlisted_pages
expect "it counts the known bugs" 0 "[${#bugs[@]} bugs]" cat README.md
for page in docs/{commands,programs,oracles,findings,faults,campaigns}.md; do
	expect "$page is what \"make docs\" writes" 0 "" diff "$page" "${PERFIDY%/*}/$page"
done
expect "that restores a table which was changed" 0 "" diff docs/oracles.md \
	<(sed '/^| .time\./d' docs/oracles.md | "${PERFIDY%/*}/objects/describe" today)
expect "every link and anchor resolves" 1 "" broken_links ./*.md {docs,corpus,logs}/*.md
printf '# A b.c\n[](#a-bc) [](#b) [](gone.md)\n' >"$scratch/page.md"
expect "those that do not are caught" 0 "" \
	diff <(broken_links "$scratch/page.md") <(printf '%s\n' "$scratch/page.md: "{'#b',gone.md})
expect "every page that the source names is there" 0 "" missing_pages
