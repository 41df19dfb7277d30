# shellcheck shell=bash
# Campaigns' folders for tests that boot nothing: copies of a stored one, changed with jq.
# shellcheck disable=SC2034 # the tests use them

stored=$PERFIDY_SOURCE/tests/data/campaign
# The names of its two findings.
number=$(basename "$stored"/findings/time.*)
crash=$(basename "$stored"/findings/kernel.*)

# Markup, a terminal's escape, a control byte, and the mark that turns text round.
hostile=$'</pre></title><script>document.title="owned"</script><img src=x.png> &amp; "q" \e[31m\a \xe2\x80\xae'

# campaign NAME [JQ-FILTER]
campaign() {
	cp -r "$stored" "$1" &&
		jq --arg hostile "$hostile" "${2:-.}" "$stored/summary.json" >"$1/summary.json"
}

# public_campaign NAME [JQ-FILTER]: its crash is a warning, and so not private.
public_campaign() {
	campaign "$@" && sed -i 's/\(BUG: kernel \)\?NULL pointer dereference/WARNING/
		s/"private": true/"private": false/' \
		"$1/summary.json" "$1/findings/$crash"/* && sed -i '/^private /,+1d' "$1/findings/$crash/report.txt"
}

# clean_campaign NAME [JQ-FILTER]: one without findings.
clean_campaign() {
	campaign "$1" ".findings = [] | ${2:-.}" && rm -r "$1/findings"
}

# hostile_campaign NAME: with that text in every string and file that is shown.
hostile_campaign() {
	local file

	# shellcheck disable=SC2016 # jq's variable
	public_campaign "$1" '.kernel = $hostile | .fault = $hostile | .append = $hostile | .only = $hostile |
		.error = $hostile | .seed = $hostile | .until = $hostile | .findings[].title = $hostile |
		.known[$hostile] = 9999 | .claims[$hostile] = 1 | .skipped[0].effect = $hostile |
		.fixed = [{name: $hostile, title: $hostile}] | .baseline = {kernel: $hostile} |
		.unconfirmed = [{name: $hostile, oracle: $hostile, title: $hostile, key: "k"}]'
	for file in "$1"/findings/*/{report.txt,repro.c}; do
		printf '%s \xff\xc0\x80\xed\xa0\x80 \0 end\n' "$hostile" >>"$file"
	done
	for file in "$1"/findings/*/finding.json; do
		jq --arg hostile "$hostile" '(.details | .. | strings) += $hostile' "$file" >"$file.new" &&
			mv "$file.new" "$file"
	done
	mkdir -p "$1/pending/<img src=x.png>"$'\xff\e'
}

# said TEXT: the last command of `exits` printed it, perhaps over several lines.
said() {
	tr -s ' \n' ' ' <output | grep -qF -- "$1" && return
	echo "# \"$1\" is not in:"
	sed 's/^/#   /' output
	return 1
}

# What an earlier perfidy stored, and the name of its campaign's finding.
old=$PERFIDY_SOURCE/tests/data/version-1
agree=$(basename "$old"/campaign/findings/*)

# resume CAMPAIGN FLAG...: a copy of that campaign, as if make_image's file were its kernel. It has
# finished, so nothing is booted.
resume() {
	sed -i 's/e1d63cbf4de284cf/686cec382b901dce/; s/f5a943feaf6fdf59/fbf79d1a9893bc95/' \
		"$1"/{state.json,corpus.jsonl} &&
		"$PERFIDY" fuzz --kernel image --seed 1 --programs 1 --out "$@"
}

# In the current folder, a file that passes for an x86 kernel.
make_image() {
	{ head -c 514 /dev/zero && printf HdrS && head -c 4096 /dev/zero; } >image
}
