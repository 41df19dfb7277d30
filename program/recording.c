/* Traces as text. */
#include <inttypes.h>
#include <string.h>

#include "program/parse.h"

#define LOWERED_RATE "lowered_rate"

static void print_result(const struct trace *trace, size_t op, struct text *out)
{
	const struct result *result = &trace->results[op];
	const int64_t *words = trace_yielded(trace, op);

	text_add(out, "%zu %" PRId64 " %" PRIu64 " %" PRIu64 " %" PRIu32, op, result->value,
		 result->begin, result->end, result->progress);
	for (size_t i = 0; i < result->size / 8; i++) {
		text_add(out, " ");
		number_print(out, words[i]);
	}
	text_add(out, "\n");
}

/* In the order of their first use. Of two entries with one name, only the newer counts. */
static void print_hardware_events(const struct recording *recording, struct text *out)
{
	AUTO_FREE VECTOR(const struct catalog *) printed = { 0 };

	for_each(op, &recording->program) {
		const struct catalog *entry =
			op->name[0] ? catalog_find(recording->features.catalog, op->name) : NULL;

		for_each(earlier, &printed)
			if (*earlier == entry)
				entry = NULL;
		if (entry) {
			catalog_print_entry(entry, out);
			*vector_add(&printed) = entry;
		}
	}
}

void recording_print(const struct recording *recording, struct text *out)
{
	const struct trace *trace = &recording->trace;

	text_add(out, "perfidy trace %d\n", TRACE_VERSION);
	features_print(&recording->features, "", out);
	print_hardware_events(recording, out);
	text_add(out, "program\n");
	program_print(&recording->program, out);
	text_add(out, "results\n# operation, result, begin, end, progress, what it yielded\n");
	for (size_t op = 0; op < trace->count; op++)
		if (trace->results[op].is_done)
			print_result(trace, op, out);
	if (trace->header.lowered_rate)
		text_add(out, LOWERED_RATE " %" PRIu64 "\n", trace->header.lowered_rate);
	text_add(out, "tids");
	for_each_in_array(tid, trace->header.tids)
		text_add(out, " %d", *tid);
	text_add(out, "\nending %s\n", ending_names[trace->header.ending]);
}

static bool parse_numbers(char **rest, int64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!number_parse(next_word(rest) ?: "", &numbers[i]))
			return false;
	return true;
}

static bool parse_result(struct trace *trace, char *rest)
{
	int64_t numbers[5], word;

	if (!parse_numbers(&rest, numbers, ARRAY_SIZE(numbers)) ||
	    (uint64_t)numbers[0] >= trace->count)
		return false;

	struct result *result = &trace->results[numbers[0]];
	*result = (struct result){
		.value = numbers[1],
		.begin = (uint64_t)numbers[2],
		.end = (uint64_t)numbers[3],
		.progress = (uint32_t)numbers[4],
		.offset = (uint32_t)trace->data.length,
		.is_done = true,
	};
	for (; *rest; result->size += sizeof(word)) {
		if (!parse_numbers(&rest, &word, 1))
			return false;
		text_add_bytes(&trace->data, &word, sizeof(word));
	}
	return true;
}

static bool parse_line(struct trace *trace, char *line)
{
	int64_t tids[MAX_ACTORS], rate;

	if (starts_with(line, "tids")) {
		line += strlen("tids");
		if (!parse_numbers(&line, tids, MAX_ACTORS))
			return false;
		for (int actor = 0; actor < MAX_ACTORS; actor++)
			trace->header.tids[actor] = (int32_t)tids[actor];
		return true;
	}
	if (!starts_with(line, LOWERED_RATE))
		return parse_result(trace, line);
	line += strlen(LOWERED_RATE);
	if (!parse_numbers(&line, &rate, 1) || rate < 1 || rate > INT32_MAX)
		return false;
	trace->header.lowered_rate = (uint64_t)rate;
	return true;
}

static bool parse_results(struct lines *lines, struct trace *trace, struct error *error)
{
	for (char *line; (line = lines_next(lines));) {
		if (starts_with(line, "ending")) {
			next_word(&line);

			const char *name = next_word(&line) ?: "";
			for (trace->header.ending = 0; trace->header.ending < ENDINGS;
			     trace->header.ending++)
				if (strcmp(name, ending_names[trace->header.ending]) == 0)
					return !lines_next(lines) ||
					       bad_line(lines, error, "text after the ending");
			return bad_line(lines, error, "unknown ending \"%.40s\"", name);
		}
		if (!parse_line(trace, line))
			return bad_line(lines, error, "malformed result");
	}
	return bad_line(lines, error, "the trace is cut short: it has no ending");
}

static bool parse_parts(struct lines *lines, struct recording *recording, struct error *error)
{
	if (!parse_heading(lines, "trace", TRACE_VERSION, error))
		return false;
	for (char *line; (line = lines_next(lines)) && strcmp(line, "program") != 0;)
		if (!features_parse_line(&recording->features, line))
			return bad_line(lines, error, "malformed description of the kernel");
	if (!recording->features.page_size || !recording->features.cpus)
		return bad_line(lines, error, "the kernel's page_size or cpus is missing, or is 0");
	if (!parse_program(lines, "results", &recording->program, error))
		return false;
	recording->trace = trace_new(recording->program.count);
	return parse_results(lines, &recording->trace, error);
}

bool parse_recording(struct lines *lines, struct recording *recording, struct error *error)
{
	*recording = (struct recording){ 0 };

	bool parsed = parse_parts(lines, recording, error);
	if (!lines_failed(lines, error) && parsed)
		return true;
	recording_free(recording);
	return false;
}

bool recording_parse(struct recording *recording, const char *name, const struct text *text,
		     struct error *error)
{
	struct lines lines;

	*recording = (struct recording){ 0 };

	bool parsed =
		lines_open(&lines, name, text, error) && parse_recording(&lines, recording, error);
	lines_close(&lines);
	return parsed;
}

bool looks_like_recording(struct lines *lines)
{
	struct error ignored;

	lines_look_ahead(lines);

	bool is_trace = parse_heading(lines, "trace", INT32_MAX, &ignored);
	lines_go_back(lines);
	return is_trace;
}

void recording_free(struct recording *recording)
{
	program_free(&recording->program);
	trace_free(&recording->trace);
}
