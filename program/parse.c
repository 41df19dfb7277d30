#include "program/parse.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "program/expect.h"
#include "program/raw.h"
#include "program/task_set.h"

struct parser {
	struct lines *lines;
	struct error *error;
	struct program *program;
	struct log *log; /* takes the operations in the program's place, unless it is NULL */
	size_t count;
	struct task_set task_set;
	uint32_t race, races;
	/* The options and the fields that the current operation has set. */
	uint64_t given_options;
	union event_attr given_fields;
	struct text expects; /* a line for each, after its number: they wait for the operations */
};

#define refuse(parser, ...) bad_line((parser)->lines, (parser)->error, __VA_ARGS__)

static bool check_heading(struct lines *lines, char *rest, const char *kind, int version,
			  struct error *error)
{
	const char *words[3] = { 0 };
	int64_t found;

	for (size_t i = 0; rest && i < ARRAY_SIZE(words); i++)
		words[i] = next_word(&rest);
	if (!words[2] || strcmp(words[0], "perfidy") != 0 || strcmp(words[1], kind) != 0 ||
	    !number_parse(words[2], &found) || found < 1 || next_word(&rest))
		return bad_line(lines, error, "expected the heading \"perfidy %s %d\"", kind,
				version);
	if (found > version)
		return bad_line(lines, error,
				"this %s has version %" PRId64 ": it needs a newer perfidy", kind,
				found);
	return true;
}

bool parse_heading(struct lines *lines, const char *kind, int version, struct error *error)
{
	return check_heading(lines, lines_next(lines), kind, version, error);
}

static bool parse_name(struct parser *parser, const char *word, char letter, int limit,
		       int64_t *number)
{
	if (word[0] == letter && number_parse(word + 1, number) && *number >= 0 && *number < limit)
		return true;
	return refuse(parser, "expected %s from %c0 to %c%d, not \"%.40s\"",
		      letter == 'e' ? "an event" : "an actor", letter, letter, limit - 1, word);
}

static bool refuse_choice(struct parser *parser, const struct arg_spec *spec, const char *word)
{
	AUTO(text) choices = { 0 };

	for (const struct symbol *symbol = spec->symbols; symbol->word; symbol++)
		text_add(&choices, "%s%s", choices.length ? ", " : "", symbol->word);
	return refuse(parser, "unknown %s \"%.40s\": it is one of %s", spec->key, word,
		      text_string(&choices));
}

static bool parse_argument(struct parser *parser, const struct arg_spec *spec, const char *word,
			   int64_t *value)
{
	const struct symbol *symbol = symbol_named(spec->symbols, word);

	if (symbol) {
		*value = symbol->value;
		return true;
	}
	switch (spec->type) {
	case ARG_IS_EVENT:
	case ARG_IS_NEW_EVENT:
		return parse_name(parser, word, 'e', MAX_EVENTS, value);
	case ARG_IS_ACTOR:
	case ARG_IS_NEW_ACTOR:
		return parse_name(parser, word, 't', MAX_ACTORS, value);
	case ARG_IS_BITS:
		return bits_parse(spec->symbols, word, value) || refuse_choice(parser, spec, word);
	case ARG_IS_REQUEST:
		return request_parse(word, value) ||
		       refuse(parser,
			      "\"%.40s\" is no request of perf's: write _IO('$', NUMBER), or _IOR, _IOW or _IOWR('$', NUMBER, BYTES), with at most %d bytes",
			      word, RAW_SIZE);
	case ARG_IS_CHOICE:
		return refuse_choice(parser, spec, word);
	default:
		if (number_parse(word, value) && *value >= spec->least && *value <= spec->most)
			return true;
		return refuse(parser,
			      "%s is a number from %" PRId64 " to %" PRId64 ", not \"%.40s\"",
			      spec->key, spec->least, spec->most, word);
	}
}

static bool parse_attribute(struct parser *parser, struct op *op, const struct attr_field *field,
			    const char *word)
{
	int64_t value = 1;

	if (attr_get(&parser->given_fields, field))
		return refuse(parser, "%s is given twice", field->name);
	attr_set(&parser->given_fields, field, -1);
	if (!word && field->width > 1)
		return refuse(parser, "%s needs a value", field->name);
	if (word && !(field->bits ? bits_parse(field->bits, word, &value)
				  : choice_parse(field->choices, word, &value)))
		return refuse(parser, "\"%.60s\" is no value for %s", word, field->name);
	if (!attr_fits(field, value))
		return refuse(parser, "%s does not fit in the %d bits of %s", word, field->width,
			      field->name);
	attr_set(&op->attr, field, value);
	return true;
}

/* Never a path: as libpfm4 writes an event, or at most one slash between two plain words. */
static bool parse_source_name(struct parser *parser, struct op *op, const char *name)
{
	bool is_hardware = op->arg[OPEN_SOURCE] == SOURCE_HARDWARE;
	size_t length = strspn(name, is_hardware ? NAME_LETTERS ":.=" : NAME_LETTERS);

	if (!is_hardware && length && name[length] == '/' && name[length + 1])
		length += 1 + strspn(name + length + 1, NAME_LETTERS);
	if (op->name[0])
		return refuse(parser, "name is given twice");
	if (!length || name[length] || length >= sizeof(op->name))
		return refuse(parser, "\"%.70s\" is no name of %s", name,
			      is_hardware ? "a hardware event"
					  : "a tracepoint, a PMU or a function");
	memcpy(op->name, name, length + 1);
	return true;
}

static bool parse_place(struct parser *parser, struct op *op, const char *name)
{
	if (op->name[0])
		return refuse(parser, "at is given twice");
	if (!is_place(name))
		return refuse(parser, "\"%.70s\" is no place: write CALLER/FUNCTION", name);
	memcpy(op->name, name, strlen(name) + 1);
	return true;
}

static bool parse_raw_field(struct parser *parser, struct op *op, const char *key, const char *word)
{
	struct raw_field field;
	const char *objection = raw_field_parse(key, &field);
	int64_t value;

	if (objection)
		return refuse(parser, "\"%.40s\": %s", key, objection);
	if (!number_parse(word ?: field.width == 1 ? "1" : "", &value))
		return refuse(parser, "%.40s needs a number", key);
	field.value = (uint64_t)value;
	objection = raw_field_add(op, field);
	return !objection || refuse(parser, "%.40s: %s", key, objection);
}

static bool parse_option(struct parser *parser, struct op *op, char *word)
{
	const char *key = strsep(&word, "=");

	for (int i = 0; i < MAX_ARGS; i++) {
		const struct arg_spec *spec = &op_spec(op)->args[i];

		if (!spec->is_optional || strcmp(spec->key, key) != 0)
			continue;
		if (parser->given_options & BIT(i))
			return refuse(parser, "%s is given twice", key);
		parser->given_options |= BIT(i);
		if (!word && spec->type != ARG_IS_SWITCH)
			return refuse(parser, "%s needs a value", key);
		return parse_argument(parser, spec, word ?: "1", &op->arg[i]);
	}
	if (op->kind == OP_OPEN && strcmp(key, "name") == 0)
		return parse_source_name(parser, op, word ?: "");
	if (op->kind == OP_HOLD && strcmp(key, "at") == 0)
		return parse_place(parser, op, word ?: "");
	if (op->kind == OP_OPEN && attr_field_named(key))
		return parse_attribute(parser, op, attr_field_named(key), word);
	if ((op->kind == OP_OPEN || op->kind == OP_IOCTL) && strchr(key, '@'))
		return parse_raw_field(parser, op, key, word);
	return refuse(parser, "%s takes no \"%.40s\"", op_spec(op)->name, key);
}

/* Makes one word of "sample_type = TID | TIME", as a C programmer writes it. */
static void close_up_signs(char *line)
{
	char *end = line;

	for (const char *at = line; *at; at++) {
		size_t space = strspn(at, " \t");

		if (!space)
			*end++ = *at;
		else if (end > line && !strchr("=|", end[-1]) && !strchr("=|", at[space]))
			*end++ = ' ';
		at += space ? space - 1 : 0;
	}
	*end = '\0';
}

/* Likewise of "_IOW('$', 12, __u64)". */
static void close_up_request(char *line)
{
	bool is_within = false;

	for (const char *at = line; *at; at++) {
		is_within = *at == '(' || (is_within && *at != ')');
		if (!is_within || !strchr(" \t", *at))
			*line++ = *at;
	}
	*line = '\0';
}

static const char *open_objection(const struct op *op)
{
	enum source source = (enum source)op->arg[OPEN_SOURCE];
	const struct perf_attr *attr = &op->attr.is;
	bool is_named =
		source == SOURCE_TRACEPOINT || source == SOURCE_HARDWARE || source == SOURCE_PMU;
	bool is_probe = source == SOURCE_KPROBE || source == SOURCE_UPROBE;

	if (is_named != (op->name[0] != '\0') && source != SOURCE_KPROBE)
		return "name= goes with a tracepoint, a hardware event, a pmu or a kprobe, and with nothing else";
	if (attr->type && source != SOURCE_RAW)
		return "the source sets the type: only a raw event takes type=";
	if (attr->config && (source < SOURCE_KPROBE || source == SOURCE_HARDWARE))
		return "the source sets config";
	if ((source == SOURCE_BREAKPOINT && attr->bp_addr > 7) ||
	    (is_probe && (attr->config1 || attr->config2)))
		return "a program names no address";
	if (op->arg[OPEN_FLAGS] & (int64_t)PERF_FLAG_PID_CGROUP)
		return "write in_cgroup= for PERF_FLAG_PID_CGROUP";
	if (op->arg[OPEN_CGROUP] != NONE && op->arg[OPEN_TARGET] != TARGET_SELF)
		return "an event has either target= or in_cgroup=";
	return NULL;
}

static bool keep(struct parser *parser, const struct op *op)
{
	size_t limit = parser->log ? log_limit(parser->log) : MAX_OPS;

	if ((parser->log ? parser->log->op_count : parser->count) == limit)
		return refuse(parser, "more than the limit of %zu operations%s", limit,
			      limit == MAX_OPS ? TAKEN_IN_PIECES : "");
	task_set_apply(&parser->task_set, op);
	parser->count++;
	if (parser->log)
		log_add(parser->log, op);
	else
		program_add(parser->program, op);
	return true;
}

static bool parse_op(struct parser *parser, int actor, int signal, char *rest)
{
	const char *name = next_word(&rest) ?: "";
	int kind = 0;

	while (kind < OP_KINDS && strcmp(op_specs[kind].name, name) != 0)
		kind++;
	if (kind == OP_KINDS)
		return refuse(parser, "unknown operation \"%.40s\"", name);

	struct op op = op_new((enum op_kind)kind, actor);
	op.signal = (uint8_t)signal;
	op.race = parser->race;
	if (kind == OP_IOCTL)
		close_up_request(rest);
	for (int i = 0; i < MAX_ARGS; i++) {
		const struct arg_spec *spec = &op_specs[kind].args[i];

		if (spec->type == ARG_IS_ABSENT || spec->is_optional)
			continue;

		const char *word = next_word(&rest);
		if (!word)
			return refuse(parser, "%s lacks its %s", name, spec->key);
		if (!parse_argument(parser, spec, word, &op.arg[i]))
			return false;
	}
	parser->given_options = 0;
	parser->given_fields = (union event_attr){ 0 };
	close_up_signs(rest);
	for (char *word; (word = next_word(&rest));)
		if (!parse_option(parser, &op, word))
			return false;

	const char *objection = op.kind == OP_OPEN ? open_objection(&op) : NULL;
	objection = objection ?: task_set_objection(&parser->task_set, &op);
	return objection ? refuse(parser, "%s", objection) : keep(parser, &op);
}

/* "t1: ..." or "signal 1: ..." */
static bool parse_step(struct parser *parser, char *prefix, char *rest)
{
	const char *who = next_word(&prefix) ?: "", *which = next_word(&prefix);
	int64_t number;

	if (strcmp(who, "signal") != 0) {
		if (which)
			return refuse(parser, "expected one actor before the colon");
		return parse_name(parser, who, 't', MAX_ACTORS, &number) &&
		       parse_op(parser, (int)number, 0, rest);
	}
	if (!which || next_word(&prefix) || !number_parse(which, &number) || number < 1 ||
	    number >= UINT8_MAX)
		return refuse(parser, "expected \"signal N:\", with N from 1 to 254");
	return parse_op(parser, parser->task_set.workload.actor, (int)number, rest);
}

static bool parse_directive(struct parser *parser, char *rest)
{
	const char *word = next_word(&rest) ?: "", *value = next_word(&rest);
	struct program *program = parser->program;

	if (next_word(&rest)) /* no directive has three words */
		word = "";
	if (!value && strcmp(word, "race") == 0) {
		if (parser->race)
			return refuse(parser, "a race inside a race");
		parser->race = ++parser->races;
	} else if (!value && strcmp(word, "end") == 0) {
		if (!parser->race)
			return refuse(parser, "\"end\" without \"race\"");
		parser->race = 0;
	} else if (value && strcmp(word, "waiting") == 0) {
		program->spins = strcmp(value, "spin") == 0;
		if (!program->spins && strcmp(value, "sleep") != 0)
			return refuse(parser, "waiting is spin or sleep, not \"%.40s\"", value);
	} else if (value && strcmp(word, "settings") == 0) {
		program->is_untuned = strcmp(value, settings_name(true)) == 0;
		if (strcmp(value, settings_name(program->is_untuned)) != 0)
			return refuse(parser, "settings is tuned or kernel, not \"%.40s\"", value);
	} else if (value && strcmp(word, "check") == 0) {
		if (value[strspn(value, NAME_LETTERS ".")] ||
		    strlen(value) >= sizeof(program->check))
			return refuse(parser, "\"%.40s\" is no oracle's name", value);
		snprintf(program->check, sizeof(program->check), "%s", value);
	} else {
		return refuse(parser, "expected an actor and a colon, as in \"t0: read e0\"");
	}
	return true;
}

static bool parse_steps(struct parser *parser, const char *last, char **rest)
{
	parser->task_set = task_set_new();
	while ((*rest = lines_next(parser->lines)) && !(last && starts_with(*rest, last))) {
		if (strcspn(*rest, " \t") == strlen("expect") && starts_with(*rest, "expect")) {
			next_word(rest);
			text_add(&parser->expects, "%zu %s\n", parser->lines->number, *rest);
			continue;
		}

		char *before_colon = strsep(rest, ":");
		if (!(*rest ? parse_step(parser, before_colon, *rest)
			    : parse_directive(parser, before_colon)))
			return false;
	}
	if (lines_failed(parser->lines, parser->error))
		return false;
	if (parser->race)
		return refuse(parser, "the race has no \"end\"");
	return parser->count || refuse(parser, "the program has no operations");
}

static bool add_expects(struct parser *parser, struct program *program)
{
	for_each_part(line, parser->expects.data, "\n") {
		struct lines place = { .name = parser->lines->name,
				       .number = strtoul(line, &line, 10) };
		AUTO(text) why = { 0 };

		if (place.number && !program_add_expect(program, line + strspn(line, " \t"), &why))
			return bad_line(&place, parser->error, "%s", why.data);
	}
	return true;
}

/* Up to a line that starts with `last`, which is left in `*rest`; that is NULL at the end. */
static bool parse_body(struct parser *parser, const char *last, char **rest)
{
	struct log *log = parser->log;
	bool is_parsed = parse_steps(parser, last, rest);

	if (is_parsed && log) {
		log->programs.items[log->programs.count - 1].spins = parser->program->spins;
		log->programs.items[log->programs.count - 1].is_untuned =
			parser->program->is_untuned;
		memcpy(log->check, parser->program->check, sizeof(log->check));
	}
	if (is_parsed && parser->expects.length && parser->count > MAX_OPS) {
		is_parsed =
			refuse(parser, "a program with expect lines holds %d operations", MAX_OPS);
	} else if (is_parsed && parser->expects.length && log) {
		AUTO(program) program = log_program(log, log->programs.count - 1);

		is_parsed = add_expects(parser, &program);
		log_drop_last(log);
		log_add_program(log, &program);
	} else if (is_parsed && parser->expects.length) {
		is_parsed = add_expects(parser, parser->program);
	}
	text_free(&parser->expects);
	return is_parsed;
}

bool parse_program(struct lines *lines, const char *last, struct program *program,
		   struct error *error)
{
	struct parser parser = { .lines = lines, .error = error, .program = program };
	char *rest;

	*program = (struct program){ 0 };
	if (parse_heading(lines, "program", PROGRAM_VERSION, error) &&
	    parse_body(&parser, last, &rest))
		return true;
	program_free(program);
	return false;
}

bool parse_log(struct lines *lines, struct log *log, struct error *error)
{
	char *heading = lines_next(lines);

	do {
		struct program directives = { 0 };
		struct parser parser = {
			.lines = lines, .error = error, .program = &directives, .log = log
		};

		log_begin_program(log, false);
		if (!check_heading(lines, heading, "program", PROGRAM_VERSION, error) ||
		    !parse_body(&parser, "perfidy", &heading)) {
			log_free(log);
			return false;
		}
	} while (heading);
	return true;
}

bool program_parse(struct program *program, const char *name, const struct text *text,
		   struct error *error)
{
	struct lines lines;
	bool parsed = lines_open(&lines, name, text, error) &&
		      parse_program(&lines, NULL, program, error);

	lines_close(&lines);
	return parsed;
}
