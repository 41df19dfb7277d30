/* A stored trace; and the bytes that a sick kernel may leave in the rings of a sound one. */
#include <stdlib.h>
#include <string.h>

#include "oracles/verdict.h"
#include "program/parse.h"
#include "replay/emit/emit.h"
#include "replay/show.h"
#include "tests/fuzz/harness.h"
#include "tests/support/traces.h"

#define STORED_TRACES "tests/data/traces/*"
#define WORD sizeof(uint64_t)

static bool parse(const struct text *text, struct recording *recording, struct error *error)
{
	struct lines lines;
	bool parsed = lines_open(&lines, INPUT_NAME, text, error) &&
		      parse_recording(&lines, recording, error);

	lines_close(&lines);
	return parsed;
}

/* As if the executor had sent it. */
static struct trace pass_through_decoder(const struct trace *trace, const struct program *program)
{
	struct text reply = { 0 };
	struct trace decoded;

	text_add_bytes(&reply, &trace->header, sizeof(trace->header));
	text_add_bytes(&reply, trace->results, trace->count * sizeof(*trace->results));
	text_add_bytes(&reply, trace->data.data, trace->data.length);
	require(trace_decode(&decoded, program, &reply), "a well-formed reply decodes");
	text_free(&reply);

	struct text data = tight_copy(decoded.data.data, decoded.data.length);
	text_free(&decoded.data);
	decoded.data = data;
	return decoded;
}

/* What `perfidy run` and `perfidy emit` do with a trace. */
static void judge_and_explain(const struct recording *recording, const struct trace *given)
{
	struct trace trace = pass_through_decoder(given, &recording->program);
	struct verdict verdict = judge(&recording->features, &recording->program, &trace);
	struct text out = { 0 };

	trace_show(&recording->program, &trace, &out);
	for_each(violation, &verdict.violations)
		claim_explain(&violation->claim, &trace, "", &out);
	if (verdict.violations.count)
		emit_c(&(struct reproducer){ .features = &recording->features,
					     .program = &recording->program,
					     .trace = &trace,
					     .title = verdict.violations.items[0].claim.complaint,
					     .claims = &verdict.violations.items[0].claim,
					     .claim_count = 1 },
		       &out);
	text_free(&out);
	verdict_free(&verdict);
	trace_free(&trace);
}

static bool feed_trace(const struct text *input)
{
	struct text first = { 0 }, second = { 0 };
	struct recording recording, again;
	struct error error;

	if (!parse(input, &recording, &error))
		return require_clear_refusal(&error, INPUT_NAME);
	recording_print(&recording, &first);
	require(parse(&first, &again, &error), error.message);
	recording_print(&again, &second);
	require_same(&first, &second, "a printed trace parses to the same trace");
	judge_and_explain(&recording, &recording.trace);
	recording_free(&recording);
	recording_free(&again);
	text_free(&first);
	text_free(&second);
	return true;
}

const struct harness trace_harness = {
	.name = "trace",
	.feed = feed_trace,
	.seeds = STORED_TRACES,
};

/*
 * A ring input is the name of a stored trace, padded with NULs, and then what each of its drains is
 * to yield instead: a word that counts the bytes, and the bytes.
 */
struct setting {
	char name[48];
	struct recording recording;
};

static VECTOR(struct setting) settings;

static void load_settings(void)
{
	glob_t found = source_files(STORED_TRACES);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct text content = read_input(found.gl_pathv[i]);
		struct setting setting = { 0 };
		struct error error;

		strncpy(setting.name, strrchr(found.gl_pathv[i], '/') + 1,
			sizeof(setting.name) - 1);
		require(parse(&content, &setting.recording, &error), error.message);
		if (program_has(&setting.recording.program, OP_DRAIN))
			*vector_add(&settings) = setting;
		else
			recording_free(&setting.recording);
		text_free(&content);
	}
	globfree(&found);
}

static const struct setting *setting_named(const char *name)
{
	for_each(setting, &settings)
		if (strcmp(name, setting->name) == 0)
			return setting;
	return NULL;
}

static bool feed_ring(const struct text *input)
{
	const struct setting *setting = setting_named(text_string(input));
	size_t at = sizeof(setting->name);

	if (!setting)
		return false;

	const struct program *program = &setting->recording.program;
	struct trace trace = trace_copy(&setting->recording.trace);
	for (size_t op = 0; op < program->count && at + WORD <= input->length; op++) {
		uint64_t count;

		if (program->items[op].kind != OP_DRAIN || !trace.results[op].size)
			continue;
		memcpy(&count, input->data + at, WORD);

		size_t size = WORD + MIN(count, input->length - at - WORD) / WORD * WORD;
		trace_yield(&trace, op, input->data + at, size);
		at += size;
	}
	judge_and_explain(&setting->recording, &trace);
	trace_free(&trace);
	return true;
}

static void make_ring_seed(const char *path, struct text *content)
{
	const struct setting *setting = setting_named(strrchr(path, '/') + 1);

	text_truncate(content, 0);
	if (!setting)
		return;

	const struct trace *trace = &setting->recording.trace;
	text_add_bytes(content, setting->name, sizeof(setting->name));
	for (size_t op = 0; op < trace->count; op++)
		if (setting->recording.program.items[op].kind == OP_DRAIN)
			text_add_bytes(content, trace_yielded(trace, op), trace->results[op].size);
}

const struct harness ring_harness = {
	.name = "ring",
	.prepare = load_settings,
	.feed = feed_ring,
	.seeds = STORED_TRACES,
	.make_seed = make_ring_seed,
};
