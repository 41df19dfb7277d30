/* A program, or a log of many. */
#include "program/parse.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/logs.h"
#include "tests/support/emitted.h"

static bool parse(const struct text *text, struct log *log, struct error *error)
{
	struct lines lines;

	*log = (struct log){ 0 };

	bool parsed = lines_open(&lines, INPUT_NAME, text, error) && parse_log(&lines, log, error);
	lines_close(&lines);
	return parsed;
}

void require_round_trip(const struct log *log)
{
	struct text first = { 0 }, second = { 0 };
	struct error error;
	struct log again;

	log_print(log, &first);
	require(parse(&first, &again, &error), error.message);
	log_print(&again, &second);
	require_same(&first, &second, "a printed log parses to the same log");
	require(again.op_count == log->op_count, "a printed log keeps every operation");
	log_free(&again);
	text_free(&first);
	text_free(&second);
}

/* The reader of one program, and what `perfidy emit` does with it. */
static void feed_as_one_program(const struct text *input, const struct log *log)
{
	struct text direct = { 0 }, unpacked = { 0 }, code = { 0 };
	struct program program;
	struct error error;

	if (!program_parse(&program, INPUT_NAME, input, &error)) {
		require_clear_refusal(&error, INPUT_NAME);
		return;
	}
	require(log != NULL, "a program is a log too");
	program_print(&program, &direct);
	log_print(log, &unpacked);
	require_same(&direct, &unpacked, "a log packs a program without loss");

	size_t count = program.count;
	program_repair(&program);
	require(program.count == count, "a program that parses needs no repair");
	emit_program(&program, &code);
	program_free(&program);
	text_free(&direct);
	text_free(&unpacked);
	text_free(&code);
}

static bool feed(const struct text *input)
{
	struct error error;
	struct log log;
	bool parsed = parse(input, &log, &error);

	feed_as_one_program(input, parsed ? &log : NULL);
	if (!parsed)
		return require_clear_refusal(&error, INPUT_NAME);
	require_round_trip(&log);
	log_free(&log);
	return true;
}

const struct harness program_harness = {
	.name = "program",
	.feed = feed,
	.seeds = "{corpus/*,tests/data/programs}/*.txt",
};
