/* syzkaller's programs, alone or in an execution log among console output. */
#include <ctype.h>
#include <stdlib.h>

#include "replay/import/formats.h"
#include "replay/import/syscalls.h"

#define CALL_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACE " \t"

enum {
	MAX_RESOURCES = 1024,
	OWN_PID = FIRST_MADE_UP - 1,
	MOST_REPEATS = 64,
};

struct reader {
	struct builder *builder;
	int aliases[MAX_RESOURCES]; /* what a resource is known to equal; or 0 */
	struct terms terms;
};

/* "r1 = name$variant(arguments) (properties)" */
struct statement {
	long resource; /* or NONE */
	size_t name, arguments;
};

static bool split(const char *line, struct statement *statement)
{
	const char *at = line;

	statement->resource = NONE;
	if (at[0] == 'r' && isdigit((unsigned char)at[1])) {
		char *end;

		statement->resource = strtol(at + 1, &end, 10) % MADE_UP_RANGE;
		at = end + strspn(end, SPACE);
		if (*at != '=')
			return false;
		at += 1 + strspn(at + 1, SPACE);
	}
	statement->name = (size_t)(at - line);
	statement->arguments = statement->name + strspn(at, CALL_LETTERS "$") + 1;
	return islower((unsigned char)*at) && line[statement->arguments - 1] == '(';
}

bool is_syzkaller_line(const char *line)
{
	struct statement statement;

	if (!split(line, &statement) || !ends_with(line, ")") || is_strace_line(line))
		return false;

	const char *first = line + statement.arguments;
	return statement.resource != NONE || starts_with(first, "&(0x") ||
	       starts_with(first, "&AUTO") || starts_with(first, "0x") ||
	       (first[0] == 'r' && isdigit((unsigned char)first[1]));
}

/* Cuts off a comment, which starts outside any string. False if parentheses are left open. */
static bool find_properties(char *arguments, const char **properties)
{
	int depth = 1;
	char quote = 0;

	for (char *at = arguments; *at; at++) {
		if (quote && *at == '\\' && at[1])
			at++;
		else if (quote || *at == '\'' || *at == '"')
			quote = (char)(!quote ? *at : *at == quote ? 0 : quote);
		else
			depth += (*at == '(') - (*at == ')');
		if (!depth) {
			at[1 + strcspn(at + 1, "#")] = '\0';
			*properties = at + 1;
			return true;
		}
	}
	return false;
}

static void read_properties(struct builder *builder, const char *properties)
{
	const char *rerun = strstr(properties, "rerun:");
	long repeats = rerun ? strtol(rerun + strlen("rerun:"), NULL, 10) : 0;

	builder->call.is_async = strstr(properties, "async");
	builder->call.repeats = (int)MIN(MAX(repeats, 0), MOST_REPEATS);
	if (repeats > MOST_REPEATS)
		call_changed(builder, "it is repeated 64 times at most");
	if (strstr(properties, "fail_nth"))
		call_changed(builder, "no failure is injected");
}

static int *alias_of(struct reader *reader, int64_t resource)
{
	uint64_t index = (uint64_t)resource - FIRST_MADE_UP;

	return index < MAX_RESOURCES ? &reader->aliases[index] : NULL;
}

static void set_alias(struct reader *reader, int64_t resource, int64_t value)
{
	int *alias = alias_of(reader, resource);

	if (alias)
		*alias = (int)value;
}

static const struct term *parse_arguments(struct reader *reader, char *text)
{
	const struct term *arguments = terms_parse(&reader->terms, text, DIALECT_SYZKALLER);

	for (size_t i = 0; i < reader->terms.count; i++) {
		struct term *term = &reader->terms.items[i];
		const int *alias = term->is_resource ? alias_of(reader, term->number) : NULL;

		if (alias && *alias)
			term->number = *alias;
		/* As in poll's list, where the kernel leaves a descriptor as it was. */
		if (term->is_resource)
			set_alias(reader, term->defines, term->number);
	}
	return arguments;
}

static void build_call(struct reader *reader, const char *name, const struct syscall *syscall,
		       char *text)
{
	struct builder *builder = reader->builder;
	const struct term *arguments = parse_arguments(reader, text);
	int64_t alias = 0;

	if (is_named(name, "getpid") || is_named(name, "gettid"))
		alias = OWN_PID;
	if (arguments && (is_named(name, "dup2") || is_named(name, "dup3")) &&
	    term_at(arguments, 0)->is_resource)
		alias = term_at(arguments, 1)->number;
	set_alias(reader, builder->call.result, alias);
	build_syscall(builder, syscall, arguments, DIALECT_SYZKALLER);
}

static void read_call(struct reader *reader, char *line, const struct statement *statement)
{
	struct builder *builder = reader->builder;
	char *name = line + statement->name, *arguments = line + statement->arguments;
	const char *properties;

	name[strspn(name, CALL_LETTERS)] = '\0';
	call_begin(builder, name);
	if (statement->resource != NONE)
		builder->call.result = FIRST_MADE_UP + statement->resource;

	const struct syscall *syscall = syscall_named(name);
	if (!find_properties(arguments, &properties)) {
		call_left_out(builder, UNREADABLE);
		if (builder->lines->is_cut)
			builder->import->account.cut_line = builder_line(builder);
	} else if (syscall) {
		read_properties(builder, properties);
		build_call(reader, name, syscall, arguments);
	} else {
		call_left_out(builder, NO_OPERATION);
	}
	call_end(builder);
}

static void begin_program(struct reader *reader)
{
	builder_next_program(reader->builder);
	reader->builder->scene.pids[0] = OWN_PID;
	memset(reader->aliases, 0, sizeof(reader->aliases));
}

/* A reproducer's options are in a comment, as JSON or as Go prints a struct. */
static void read_comment(struct builder *builder, const char *comment)
{
	if (!strcasestr(comment, "repeat\":true") && !strcasestr(comment, "repeat:true") &&
	    !strcasestr(comment, "collide\":true") && !strcasestr(comment, "collide:true"))
		return;
	call_begin(builder, "(options)");
	call_left_out(builder, "the program is made once, without `repeat` or `collide`");
	call_end(builder);
}

void read_syzkaller(struct builder *builder)
{
	AUTO_FREE struct reader *reader = allocate(sizeof(*reader));
	struct statement statement;

	reader->builder = builder;
	begin_program(reader);
	for (char *line; (line = builder_next_line(builder));) {
		if (split(line, &statement)) {
			read_call(reader, line, &statement);
		} else if (*line == '#') {
			read_comment(builder, line);
		} else if (strstr(line, "executing program")) {
			begin_program(reader);
		} else {
			builder_skip_line(builder);
			if (builder->lines->is_cut)
				builder->import->account.cut_line = builder_line(builder);
		}
	}
}
