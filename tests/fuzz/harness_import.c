/* Other tools' traces. Each reader gets every input, whatever format it seems to have. */
#include <stdlib.h>

#include "replay/import/import.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/logs.h"

static void print_account(const struct import_account *account)
{
	char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);

	import_account_print(account, out);
	fclose(out);
	free(printed);
}

static bool feed_as(const struct text *input, enum foreign_format format)
{
	AUTO(recorded) recorded = { 0 };
	AUTO(import) import = { .recorded = &recorded };
	struct lines lines;
	struct error error;
	bool is_read = lines_open(&lines, INPUT_NAME, input, &error);

	if (is_read) {
		import_format_of(&lines);
		is_read = import_read(&import, &lines, format, &error);
	}
	if (is_read) {
		require(import.account.operations == import.log.op_count,
			"the account counts every operation");
		print_account(&import.account);
		require_round_trip(&import.log);
	} else {
		require_clear_refusal(&error, INPUT_NAME);
	}
	lines_close(&lines);
	return is_read;
}

static bool feed_perf_fuzzer(const struct text *input)
{
	return feed_as(input, FOREIGN_PERF_FUZZER);
}

static bool feed_syzkaller(const struct text *input)
{
	return feed_as(input, FOREIGN_SYZKALLER);
}

static bool feed_strace(const struct text *input)
{
	return feed_as(input, FOREIGN_STRACE);
}

static bool feed_perf_verbose(const struct text *input)
{
	return feed_as(input, FOREIGN_PERF_VERBOSE);
}

const struct harness perf_fuzzer_harness = {
	.name = "perf_fuzzer",
	.feed = feed_perf_fuzzer,
	.seeds = "tests/data/foreign/*.log",
};

const struct harness syzkaller_harness = {
	.name = "syzkaller",
	.feed = feed_syzkaller,
	.seeds = "tests/data/foreign/*.syz",
};

const struct harness strace_harness = {
	.name = "strace",
	.feed = feed_strace,
	.seeds = "tests/data/foreign/*.strace",
};

const struct harness perf_verbose_harness = {
	.name = "perf_verbose",
	.feed = feed_perf_verbose,
	.seeds = "tests/data/foreign/*.vv",
};
