#!/bin/bash
# The rules that make mutants, on a file that is no kernel's; and perfidy mutate, with nothing left to boot.
set -u
# shellcheck source=tests/support/campaign.sh
. "$PERFIDY_SOURCE/tests/support/campaign.sh"
# shellcheck source=tests/support/results.sh
. "$PERFIDY_SOURCE/tests/support/results.sh"
cd "$scratch" || exit

mkdir -p tree built/kernel/events built/arch/x86/boot
: >tree/core.c
cat >tree/sample.c <<'END'
#define __init
#define WARN_ON(x) ((void)(x))
#define BUMP(x) do { (x) += 100; } while (0)
#define for_each(i, n) for ((i) = 0; (i) < (n); (i)++)
#define DISABLED 0
void missing(void);
struct flags { unsigned low : 3; };

int __init boot(int a) { return a + 1; }

int sample(int a, int b)
{
	struct flags flags = { 0 };
	int i, sum = flags.low;

	WARN_ON(a < 0);
	if (DISABLED)
		missing();
	if (a < b && b)
		BUMP(sum);
	else
		sum = a | flags.low;
	for_each(i, b)
		sum += a;
	switch (a) {
	case 1 + 8:
		return -a;
	}
	return sum + 1;
}
END
cat >main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
volatile _Bool mutants_on[10000];
unsigned mutants_reached[10000];
int sample(int a, int b);
int main(int count, char **words)
{
	if (atoi(words[count - 1]) >= 0)
		mutants_on[atoi(words[count - 1])] = 1;
	return printf("%d %d %d", sample(2, 3), sample(3, 3), sample(5, 0)) < 0;
}
END
for file in core sample; do
	printf 'savedcmd_o := gcc -std=gnu11 -c %s\nsource_o := %s\n' "$file.c" "$PWD/tree/$file.c" >"built/kernel/events/.$file.o.cmd"
done

mutate() {
	exits 0 "$PERFIDY_SOURCE/kernel/mutants/mutate.py" built && cc -O2 -o sample main.c built/kernel/events/sample.c
}

each_does_what_it_says() {
	local number=0 words

	[[ $(./sample -1) == '107 13 6' ]] || return
	while read -r words; do
		echo "$words: $(./sample $number)"
		number=$((number + 1))
	done < <(jq -r '.mutants[] | "\(.line) \(.rule) \(.change)"' built/mutants.json) | diff - <(
		cat <<'END'
17 never DISABLED: 107 13 6
17 always DISABLED: 107 13 6
18 drop missing(): 107 13 6
19 never a < b && b: 9 13 6
19 always a < b && b: 107 110 101
19 operator a < b [&& becomes ||] b: 107 110 6
19 bound a [< becomes <=] b: 107 110 6
20 drop BUMP(sum): 7 13 6
22 drop sum = a | flags.low: 107 10 1
22 operator a [| becomes &] flags.low: 107 10 1
24 drop sum += a: 101 4 6
24 operator sum [+= becomes -=] a: 95 -5 6
29 operator sum [+ becomes -] 1: 105 11 4
29 constant return sum + 1 [plus 1] ;: 108 14 7
END
	)
}

names_outlast_a_change() {
	jq '[.mutants[].name]' built/mutants.json >before && sed -i '1i /* One more line. */' tree/sample.c && mutate &&
		jq -e --slurpfile before before '[.mutants[].name] == $before[0] and .mutants[0].line == 18' built/mutants.json >/dev/null
}

three_hundred_are_held_out() {
	seq -f 'int f%g(int a) { return a + 1; }' 200 >>tree/sample.c && mutate &&
		jq -e '.mutants | sort_by(.name) | map(.held_out) | . == [range(414) | . < 300]' built/mutants.json >/dev/null
}

check "the mutants of a file compile" mutate
check "each does what it says" each_does_what_it_says
check "their names do not depend on their lines" names_outlast_a_change
check "the 300 with the least hashes are held out" three_hundred_are_held_out

make_image && mv image built/arch/x86/boot/bzImage
jq -n --arg hostile "$hostile" '{version: 1, mutants: [["a", "f", false], ["b", "f", false], ["c", "g", false], ["d", "g", true]] |
	map({name: .[0], file: "core.c", function: .[1], line: 7, rule: "drop", change: $hostile, held_out: .[2]})}' >built/mutants.json
heading='{"version":1,"kernel":"686cec382b901dce","--append":"","--seed":1,"--programs":1000,"--time":10.0}'
mkdir first second all
printf '%s\n' "$heading" '{"name":"a","reached":9,"programs":3,"killer":{"oracle":"count.exact"}}' \
	'{"name":"c","reached":0,"programs":0,"killer":null}' >first/mutants.jsonl
printf '%s\n' "$heading" '{"name":"b","reached":1,"programs":70,"killer":null}' \
	'{"name":"d","reached":1,"programs":1,"killer":{"oracle":"time.order"}}' >second/mutants.jsonl
cat {first,second}/mutants.jsonl >all/mutants.jsonl
run=("$PERFIDY" mutate --kernel built)

reports_by_function() {
	exits 0 "${run[@]}" --out all && said 'f: 1 killed, 1 survived, 0 not reached' &&
		said 'killed by count.exact after 3 programs; reached 9 times' && said 'survived 70 programs' &&
		said 'all: 1 killed, 1 survived, 1 not reached' && said '\x1b[31m' && ! grep -q $'\e' output
}

drops_only_a_torn_line() {
	cp all/mutants.jsonl whole && printf '{"name":"a","rea' >>all/mutants.jsonl &&
		exits 0 "${run[@]}" --out all && cmp whole all/mutants.jsonl &&
		echo 'not JSON' >>all/mutants.jsonl && exits 2 "${run[@]}" --out all && said 'mutants.jsonl:7: damaged'
}

check "joined shards are reported by function" reports_by_function
expect "a shard has its share" 0 "all: 1 killed, 0 survived, 1 not reached" "${run[@]}" --out first --shard 1/2
expect "the benchmark is apart" 0 "all: 1 killed, 0 survived, 0 not reached" "${run[@]}" --out second --held-out
expect "a function can be named" 0 "all: 0 killed, 0 survived, 1 not reached" "${run[@]}" --out all g
expect "a name that is none is refused" 2 "h is no mutant" "${run[@]}" --out all h
expect "so are results of another run" 2 "mutants.jsonl:1: these results are for another --seed" "${run[@]}" --out all --seed 2
expect "no mutant is no pass" 3 "nothing was checked" "${run[@]}" --out all d
expect "a kernel without mutants is refused" 2 "kernel/build.sh --mutants" "$PERFIDY" mutate --kernel tree --out all
check "a line that a kill has torn is dropped, and other damage is named" drops_only_a_torn_line
