#!/bin/bash
# No code names a kernel release, but for the records of known bugs and the table in kernel/releases.
set -u
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# names_none PATH...: comments may cite a release, QEMU has its own, and the test PMU is built into any tree.
# shellcheck disable=SC2016 # Perl
names_none() {
	find "$@" -type f \( -name '*.[ch]' -o -name '*.sh' -o -name '*.mk' -o -name '*.in' -o -name '*.yml' \
		-o -name Makefile -o -name run \) ! -path 'model/bugs/*' ! -path kernel/test-pmu.c ! -name '*qemu*.sh' -print0 |
		xargs -0 perl -0777 -ne '
			if ($ARGV =~ /\.[ch]$/) {
				s{("(?:\\.|[^"\\\n])*")|/\*.*?\*/}{$1 // ""}gse;
			} else {
				s/(^|\s)# .*//gm;
			}
			for (grep { !/qemu/i } split /\n/) {
				next unless /(?<![\w.%])[5-9]\.\d+(?![\w%])|struct release\)\s*\{\s*[1-9]|KERNEL_VERSION\(/;
				print "$ARGV: $_\n";
				$found = 1;
			}
			END { $? = $found // 0 }'
}

# after_writing FILE LINE
after_writing() {
	echo "$2" >"$scratch/$1" && names_none "$scratch/$1"
}

# The unit tests are left out: the releases in them are made-up input.
expect "no release is written into code" 0 "" names_none Makefile .ci base program model generators oracles \
	executor vm replay fuzzer kernel scripts packaging bench examples tests/{guest,long,support,*.sh}
expect "one in a string is caught" 123 a.c after_writing a.c 'puts("try /* 6.12 */");'
expect "so is a comparison" 123 b.c after_writing b.c 'release_compare(own, (struct release){ 6, 2, 0 })'
expect "and a package" 123 c.sh after_writing c.sh 'apt-get install linux-source-6.12'
expect "the default is the table's" 0 "$DEFAULT_SERIES by default" "$PERFIDY" fuzz --help
