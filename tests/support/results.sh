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

# clean_campaign NAME [JQ-FILTER]: one without findings.
clean_campaign() {
	campaign "$1" ".findings = [] | ${2:-.}" && rm -r "$1/findings"
}

# hostile_campaign NAME: with that text in every string and file that is shown.
hostile_campaign() {
	local file

	# shellcheck disable=SC2016 # jq's variable
	campaign "$1" '.kernel = $hostile | .fault = $hostile | .append = $hostile | .only = $hostile |
		.error = $hostile | .seed = $hostile | .until = $hostile | .findings[].title = $hostile |
		.known[$hostile] = 9999 | .claims[$hostile] = 1 | .skipped[0].effect = $hostile |
		.fixed = [{name: $hostile, title: $hostile}] | .baseline = {kernel: $hostile} |
		.unconfirmed = [{name: $hostile, oracle: $hostile, title: $hostile, key: "k"}]'
	for file in "$1"/findings/*/{report.txt,repro.c}; do
		printf '%s \xff\xc0\x80\xed\xa0\x80 \0 end\n' "$hostile" >>"$file"
	done
	sed -i $'s/^seen  */&<img src=x.png>\e\xff /' "$1"/findings/*/report.txt
	mkdir -p "$1/pending/<img src=x.png>"$'\xff\e'
}

# said TEXT: the last command of `exits` printed it, perhaps over several lines.
said() {
	tr -s ' \n' ' ' <output | grep -qF -- "$1" && return
	echo "# \"$1\" is not in:"
	sed 's/^/#   /' output
	return 1
}
