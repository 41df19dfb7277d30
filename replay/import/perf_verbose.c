/* The dumps of `perf -vv`: attributes, and then each open that used them. */
#include <stdio.h>

#include "base/stamp.h"
#include "replay/import/formats.h"
#include "replay/import/term.h"

#define HEADING "perf_event_attr:"
#define OPEN "sys_perf_event_open: pid "
#define FAILURE "sys_perf_event_open failed"
#define LONGEST_DUMP 16384

struct reader {
	struct builder *builder;
	struct text stamp, dump;
	bool is_in_dump;
	struct text open; /* its line, until the next one has told whether it failed */
	struct file_line open_line;
	struct terms terms;
};

bool is_perf_verbose_line(const char *line)
{
	return ends_with(line, HEADING) || strstr(line, OPEN);
}

static void add_field(struct text *fields, const char *key, const char *value)
{
	const char *prefix = is_named(key, "sample_type")	   ? "PERF_SAMPLE_"
			     : is_named(key, "branch_sample_type") ? "PERF_SAMPLE_BRANCH_"
			     : is_named(key, "read_format")	   ? "PERF_FORMAT_"
								   : "";
	const char *separator = "=";

	text_add(fields, "%.*s", (int)strcspn(key, ","), key);
	for_each_part(part, value, "|") {
		text_add(fields, "%s%s%s", separator, *part > '9' ? prefix : "", part);
		separator = "|";
	}
	text_add(fields, ", ");
}

/* Newer ones say "4 (cpu)" and "0x13b (sched:sched_switch)". */
static void take_label(struct builder *builder, const char *key, const char *value, char *word)
{
	char *name = word + 1, *event = strchr(name, ':');

	name[strcspn(name, ")")] = '\0';
	if (event)
		*event++ = '\0';
	if (!is_plain_name(name) || (event && !is_plain_name(event)))
		return;

	AUTO_FREE char *label = format("%s%s%s", name, event ? "/" : "", event ?: "");
	if (event ? is_named(key, "config") && strlen(label) < NAME_SIZE : is_named(key, "type"))
		label_add(builder, event ? FILE_TRACEPOINT_ID : FILE_PMU_TYPE,
			  strtoull(value, NULL, 0), label);
}

/* As strace would print them. Words count and lines do not, which a mailer may have wrapped. */
static struct text fields_of(struct reader *reader)
{
	AUTO_FREE char *copy = format("%s", text_string(&reader->dump));
	const char *key = "", *value = "";
	struct text fields = { 0 };

	text_add(&fields, "{type=0, wakeup_events=0, ");
	for (char *rest = copy, *word; (word = next_word(&rest));) {
		if (*word == '(') {
			if (!strchr(word, ')'))
				rest += strcspn(rest, ")") + (strchr(rest, ')') != NULL);
			take_label(reader->builder, key, value, word);
			continue;
		}
		key = *word == '{' ? next_word(&rest) ?: "" : word;
		if (*word == '{')
			rest += strcspn(rest, "}") + (strchr(rest, '}') != NULL);
		value = next_word(&rest) ?: "";
		add_field(&fields, key, value);
	}
	text_add(&fields, "})");
	return fields;
}

static int64_t number_after(const char *line, const char *word, int64_t otherwise)
{
	const char *at = strstr(line, word);

	return at ? strtoll(at + strlen(word), NULL, 0) : otherwise;
}

static void end_open(struct reader *reader, bool has_failed)
{
	struct builder *builder = reader->builder;
	const char *line = text_string(&reader->open);

	if (!*line)
		return;

	AUTO(text) fields = fields_of(reader);
	const struct term *arguments = terms_parse(&reader->terms, fields.data, DIALECT_STRACE);
	struct foreign_open open = { .pid = (int)number_after(line, " pid ", 0),
				     .cpu = (int)number_after(line, " cpu ", -1),
				     .group_fd = (int)number_after(line, " group_fd ", -1),
				     .flags = (uint64_t)number_after(line, " flags ", 0) };

	call_begin(builder, "perf_event_open");
	builder->call.line = reader->open_line;
	builder->call.outcome = has_failed ? OUTCOME_FAILURE : OUTCOME_SUCCESS;
	builder->call.result = number_after(line, " = ", builder->call.result);
	if (!reader->dump.length)
		call_left_out(builder, "no dump of its attributes comes before it");
	else if (!arguments || !strstr(line, " flags "))
		call_left_out(builder, UNREADABLE);
	else if (attr_from_term(builder, term_at(arguments, 0), DIALECT_STRACE, &open))
		build_open(builder, &open);
	call_end(builder);
	text_truncate(&reader->open, 0);
}

static void read_line(struct reader *reader, const char *line)
{
	struct stamp_match match = stamp_match(text_string(&reader->stamp), line);
	const char *rest = match.is_whole ? match.rest : line;

	if (reader->open.length &&
	    (!strstr(reader->open.data, " flags 0") || *rest == '=' ||
	     ends_with(reader->open.data, "=")) &&
	    !is_perf_verbose_line(line)) {
		text_add(&reader->open, " %s", rest);
		if (reader->open.length > LONGEST_DUMP)
			end_open(reader, false);
		return;
	}
	end_open(reader, strstr(line, FAILURE));
	if (ends_with(line, HEADING)) {
		text_truncate(&reader->stamp, 0);
		text_add_bytes(&reader->stamp, line, strlen(line) - strlen(HEADING));
		text_truncate(&reader->dump, 0);
		reader->is_in_dump = true;
	} else if (strstr(line, OPEN)) {
		text_add(&reader->open, "%s", strstr(line, OPEN));
		reader->open_line = builder_line(reader->builder);
		reader->is_in_dump = false;
	} else if (strstr(line, "----------")) {
		reader->is_in_dump = false;
	} else if (reader->is_in_dump && reader->dump.length < LONGEST_DUMP) {
		text_add(&reader->dump, "%s ", rest);
	} else if (!strstr(line, FAILURE)) {
		builder_skip_line(reader->builder);
	}
}

void read_perf_verbose(struct builder *builder)
{
	AUTO_FREE struct reader *reader = allocate(sizeof(*reader));

	reader->builder = builder;
	for (const char *line; (line = builder_next_line(builder));)
		read_line(reader, line);
	/* A dump alone is often all that was pasted. */
	if (!reader->open_line.number && reader->dump.length) {
		text_add(&reader->open, OPEN "0 flags 0");
		reader->open_line = builder_line(builder);
	}
	end_open(reader, false);
	builder->import->account.remark =
		"this shows opens alone; for the other calls use strace -f -v -s 2048";
	text_free(&reader->stamp);
	text_free(&reader->dump);
	text_free(&reader->open);
}
